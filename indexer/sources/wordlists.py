"""Word lists with counts, and tables of base forms."""

import re
from collections.abc import Iterator
from pathlib import Path

from indexer.errors import SourceError
from indexer.sources import streams
from indexer.sources.formats.content import decode

MAX_LIST_BYTES = 1_000_000_000
_HEADER_LINES = 5

_COUNT = r'"?(?P<count>\d{1,18})(?:\.0)?"?'
_LAYOUTS = [
    re.compile(rf"\d+\t(?P<word>[^\t]*)\t(?:[^\t]*\t)?{_COUNT}"),  # Leipzig Corpora Collection
    re.compile(rf'"?(?P<word>[^\t]*?)"? *\t *{_COUNT}'),
    re.compile(rf"{_COUNT} *\t *(?P<word>[^\t]*)"),
    re.compile(rf'"?(?P<word>[^\t]+?)"? *; *{_COUNT}'),
    re.compile(rf'"?(?P<word>[^\t ]+?)"? +{_COUNT}'),
    re.compile(rf'(?:"(?=.*")|(?![^,]*,.*,))(?P<word>[^\t]+?)"? *, *{_COUNT}'),
    re.compile(rf'{_COUNT}[ ;,]+"?(?P<word>[^\t]+?)"?'),
]
_PAIR = re.compile(r'"?([^\t;, ]+?)"?[\t;, ]+"?([^\t;, ]+?)"?(?:[\t;,].*)?')


def read_counts(path: Path) -> tuple[list[str], list[int]]:
    """The entries and their counts. Lines above the first entry are taken for a header."""
    lines = list(_lines(path))
    sample = [line for _, line in lines[:: len(lines) // 200 + 1]]
    layout = max(_LAYOUTS, key=lambda layout: sum(bool(layout.fullmatch(line)) for line in sample))
    entries: list[str] = []
    counts: list[int] = []
    for place, (number, line) in enumerate(lines):
        if match := layout.fullmatch(line):
            entries.append(match["word"])
            counts.append(int(match["count"]))
        elif entries or place >= _HEADER_LINES:
            raise SourceError(
                f"{path}, line {number}: expected a word and its count in plain digits, "
                f"not {line[:60]!r}"
            )
    if not entries:
        raise SourceError(f"{path}: holds no words with counts")
    return entries, counts


def read_base_forms(path: Path) -> tuple[list[str], list[str]]:
    """Forms and their base forms, from lines that hold one of each. Phrases are left out."""
    forms, bases = [], []
    for number, line in _lines(path):
        if "\t" in line and " " in "".join(cell.strip() for cell in line.split("\t")[:2]):
            continue
        if not (match := _PAIR.fullmatch(line)):
            raise SourceError(
                f"{path}, line {number}: expected a form and its base form, not {line[:60]!r}"
            )
        forms.append(match[1])
        bases.append(match[2])
    return forms, bases


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with streams.unpacked(path) as file:
        data = file.read(MAX_LIST_BYTES + 1)
    if len(data) > MAX_LIST_BYTES:
        raise SourceError(f"{path}: larger than the limit of {MAX_LIST_BYTES // 10**9} GB")
    for number, line in enumerate(re.split("\r\n?|\n", decode(data).replace("\0", "")), 1):
        if line.strip(" \t;,\ufeff"):
            yield number, line.strip(" \t\ufeff")
