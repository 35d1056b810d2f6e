"""Word lists with counts, and tables of base forms."""

import logging
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from indexer.errors import SourceError
from indexer.sources import streams
from indexer.sources.formats.content import UnreadableError, decode
from indexer.sources.tables import TOTAL

MAX_LIST_BYTES = 1_000_000_000
_HEADER_LINES = 5
_SAMPLE_LINES = 200

_GROUPING = ".,' \xa0\u202f"
_UNGROUPED = str.maketrans("", "", _GROUPING + '"')
_NUMERIC_END = re.compile(r'[\t;,] *"?[-+]?\d[\d.,eE+ ]*"?[\t;, ]*$')
_PAIR = re.compile(r'"?([^\t;, ]+?)"?[\t;, ]+"?([^\t;, ]+?)"?(?:[\t;,].*)?')

log = logging.getLogger("indexer")


def _layouts(separator: str) -> list[re.Pattern[str]]:
    """Of two that fit a file equally well the first is meant."""

    def count(marks: str) -> str:
        grouped = rf"[1-9]\d{{0,2}}(?:[{marks}]\d{{3}}){{1,5}}"
        point = "[.,]" if "," in marks else r"\."
        return rf"\d{{1,18}}(?:\.0)?|{grouped}|\d(?:{point}\d+)?[eE]\+?(?:0?\d|1[0-7])"

    number = rf'(?P<count>"(?:{count(_GROUPING)})"|{count(_GROUPING.replace(separator, ""))})'
    if separator == " ":
        shapes = [rf"(?P<word>[^\t]*[^\t\d ]|\S+) +{number}", rf"{number} +(?P<word>[^\t]+)"]
        return [re.compile(shape) for shape in shapes]
    cell = rf'"[^"\t]+"|[^{separator}\t]*'
    word, gap = rf"(?P<word>{cell})", rf" *{separator} *"
    # A second column of numbers could be the count as well, so only other columns may follow.
    rest = rf' *(?:{separator}(?! *"?\d)[^{separator}]*)*'
    leipzig = rf'"?\d+(?:\.0)?"?{gap}{word}{gap}(?:(?:{cell}){gap})?{number}'
    shapes = [leipzig, word + gap + number, number + gap + word]
    return [re.compile(shape + rest) for shape in shapes]


def read_counts(path: Path) -> tuple[list[str], list[int]]:
    """The entries and their counts. A few lines above the first entry may be a header."""
    lines = list(_lines(path))
    sample = [line for _, line in lines[:: len(lines) // _SAMPLE_LINES + 1]]
    layout = max(
        (layout for separator in "\t;, " for layout in _layouts(separator)),
        key=lambda layout: sum(bool(layout.fullmatch(line)) for line in sample),
    )
    entries: list[str] = []
    counts: list[int] = []
    for place, (number, line) in enumerate(lines):
        if (match := layout.fullmatch(line)) and (count := _whole(match["count"])) is not None:
            word = match["word"].strip()
            entries.append(word[1:-1] if len(word) > 2 and word[0] == word[-1] == '"' else word)
            counts.append(count)
        elif match or entries or place >= _HEADER_LINES or _NUMERIC_END.search(line):
            raise SourceError(
                f"{path}, line {number}: expected a word and its count as a whole number, "
                f"not {line[:60]!r}"
            )
    if not entries:
        raise SourceError(f"{path}: holds no words with counts")
    for number, line in lines[: len(lines) - len(entries)]:  # It may be an entry with a bad count.
        log.info("%s, line %d: has no count, so %r is skipped as a header", path, number, line[:60])
    if TOTAL.match(entries[-1]) and 2 * counts[-1] == sum(counts):
        return entries[:-1], counts[:-1]
    return entries, counts


def _whole(count: str) -> int | None:
    """None for a fraction. Spreadsheets and R write the likes of 4.321E+03 and 1e+05."""
    count = count.strip('"')
    if "e" not in count.lower():
        return int(count.removesuffix(".0").translate(_UNGROUPED))
    number = Decimal(count.replace(",", "."))
    return int(number) if number == int(number) else None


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
    try:
        text = decode(data)
    except UnreadableError as error:
        raise SourceError(f"{path}: {error}; give the list itself, as text") from None
    for number, line in enumerate(re.split("\r\n?|\n", text.replace("\0", "")), 1):
        if line.strip(' \t;,"\ufeff'):
            yield number, line.strip(" \t\ufeff")
