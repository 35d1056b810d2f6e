"""CSV and TSV. The header tells the separator, whatever the file is called."""

import csv
import io
import logging
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from indexer.errors import SourceError
from indexer.sources import streams, tables
from indexer.sources.formats.content import UnreadableError, encoding_of
from indexer.sources.options import Options
from indexer.sources.records import MAX_DOCUMENT_BYTES, TOO_LARGE, Fingerprints, Record

SEPARATORS = ",;\t|"

_SAMPLE_BYTES = 8_000_000  # These tell the encoding.
_HEADER_BYTES = 100_000
# A code page's "ß…" happens to be valid UTF-8, but hardly an accented letter, a dash or a word.
_SURELY_UTF8 = re.compile(r"[\xa0-\u017f\u2000-\u20ff]|(?:[^\0-\x7f].*?){3}")

log = logging.getLogger("indexer")


def read(path: Path, options: Options, fingerprints: Fingerprints) -> Iterator[Record]:
    name = streams.name(path)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))
    with streams.unpacked(path, _SAMPLE_BYTES) as file:
        sample = file.peek()
        try:
            encoding = encoding_of(sample)
        except UnreadableError as error:
            raise SourceError(f"{name}: {error}; is it a spreadsheet?") from None
        if sample.isascii() and not encoding.lower().startswith("utf"):
            encoding = "utf-8"  # The rest may hold more than the sample.
        separator, above = _header(sample[:_HEADER_BYTES].decode(encoding, "ignore"), options)
        text = io.TextIOWrapper(file, encoding, "surrogateescape")
        rows = _rows(text, name, separator, above)
        yield from tables.records(rows, lambda line: f"{name}, line {line}", options, fingerprints)


def _header(start: str, options: Options) -> tuple[str, int]:
    """The separator, and the number of lines above the header."""
    declared = re.match(r'(?i)"?sep=([^"\r\n ])', start)
    scores = {}
    for separator in declared[1] if declared else SEPARATORS:
        lines = io.StringIO(start, newline=None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        above = 0
        for row in islice(reader, tables.HEADER_ROWS):
            scores[separator, above] = tables.header_score(row, options)
            above = reader.line_num
    return max(scores, key=scores.__getitem__, default=(",", 0))


def _rows(
    file: io.TextIOWrapper, name: str, separator: str, above: int
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it begins."""
    line, number, size, has_warned = "", above + 1, 0, False
    is_legacy = not file.encoding.lower().startswith("utf")

    def lines() -> Iterator[str]:
        nonlocal line, size
        while line := file.readline(MAX_DOCUMENT_BYTES + 1):
            if (size := size + len(line)) > MAX_DOCUMENT_BYTES:
                raise SourceError(f"{name}, line {number}: {TOO_LARGE}; is a quote left open?")
            if is_legacy and not line.isascii() and _is_utf8(line, file.encoding):
                raise SourceError(
                    f"{name}, line {number}: this row is in UTF-8 and others are not; "
                    "save all parts of the file as UTF-8"
                )
            yield line.replace("\0", "").lstrip("\ufeff\x1a")

    reader = csv.reader(
        islice(lines(), above, None), delimiter=separator, skipinitialspace=True, strict=True
    )
    while True:
        try:
            row = next(reader, None)
        except csv.Error:
            last = above + reader.line_num
            if separator != "\t" or last > number or not line:
                cause = f"has a stray quote on line {last}" if line else "is never closed"
                raise SourceError(
                    f"{name}, line {number}: a quoted cell in this row {cause}; "
                    'end it with a quote, and write quotes within it as ""'
                ) from None
            row = line.split("\t")  # Many programs write TSV with no quoting at all.
        if row is None:
            return
        following = above + reader.line_num + 1
        if not has_warned and following > number + 1 and _looks_like_rows(row, separator):
            has_warned = True
            log.warning(
                "%s, lines %d to %d: read as one row, though each would make a row of its own; "
                "check the quotes",
                *(name, number, following - 1),
            )
        yield number, row
        number, size = following, 0


def _is_utf8(line: str, encoding: str) -> bool:
    try:
        return bool(_SURELY_UTF8.search(line.encode(encoding, "surrogateescape").decode()))
    except UnicodeError:
        return False


def _looks_like_rows(row: list[str], separator: str) -> bool:
    """Two stray quotes make valid CSV, in which one cell holds all the rows between them."""
    # In prose, a space or a quote follows a comma, or it stands within a number.
    border = re.compile(rf"{re.escape(separator)}(?![ '\"“”’«»]|(?<=\d,)\d)")
    lines = [line for line in separator.join(row).split("\n") if line]
    return len(lines) > 1 and all(len(border.findall(line)) >= len(row) - 1 for line in lines)
