"""Rows of text cells below a header, whichever file they came from."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from indexer.errors import SourceError
from indexer.sources.fields import Layout, candidates
from indexer.sources.options import Options
from indexer.sources.records import MAX_DOCUMENT_BYTES, TOO_LARGE, Fingerprints, Record

HEADER_ROWS = 50  # The header is one of the first so many rows.
MAX_COLUMNS = 16_384  # As in Excel.
# How a spreadsheet labels its row of sums.
TOTAL = re.compile(r"(?i)(grand |sub|gesamt|zwischen)?(totals?|sum|summe|gesamt|ergebnis):?")

_WHOLE_NUMBER = re.compile(r"^(\d+)\.0$")


def header_score(row: Sequence[str], options: Options) -> tuple[bool, int, int]:
    """The first row with the highest score is the header. What stands above it is a title."""
    names = [cell.strip() for cell in row[:MAX_COLUMNS]]
    found = candidates(names, options)
    if "id" in found and "text" in found:
        return True, len(found), 0
    return False, len(found), min(sum(map(bool, names)), 2)


def records(
    rows: Iterable[tuple[int, list[str]]],
    place: Callable[[int], str],
    options: Options,
    fingerprints: Fingerprints,
) -> Iterator[Record]:
    """`rows` are numbered for `place`, and begin with the header."""
    layout = None
    header: list[str] = []
    width = salt = 0
    for number, row in rows:
        cells = [cell.strip() for cell in row]
        if cells == header or not any(cells):
            continue
        try:
            data = "\0".join(cells).encode(errors="surrogatepass")
            if len(data) > MAX_DOCUMENT_BYTES:
                raise ValueError(TOO_LARGE)
            if layout is None:
                layout, header = Layout(cells, options), cells
                if layout.absent:
                    raise ValueError(min(layout.absent.values()))
                salt = fingerprints.of(data)
                continue
            width = width or max(len(header), len(cells))  # Rows may all end in a separator.
            if len(cells) != len(header) or len(cells) != width:
                cells = _fitted(cells, len(header), width, layout)
            fingerprint = fingerprints.of(data) ^ salt
            if (key := fingerprints.keys.get(fingerprint)) is not None:
                yield Record(key, fingerprint, None, place(number))
                continue
            at = layout.positions["id"]
            cells[at] = _WHOLE_NUMBER.sub(r"\1", cells[at])
            document = layout.document(cells, skip_empty=True)
        except ValueError as error:
            raise SourceError(f"{place(number)}: {error}") from None
        if document.body or document.title or not TOTAL.fullmatch(document.key):
            yield Record(document.key, fingerprint, document, place(number))


def _fitted(cells: list[str], columns: int, width: int, layout: Layout) -> list[str]:
    """A row may leave out cells at its end, but neither the id nor the text."""
    needed = max(layout.positions["id"], layout.positions["text"]) + 1
    if not needed <= len(cells) <= width or any(cells[columns:]):
        raise ValueError(
            f"the header has {columns} cells and this row {len(cells)}; "
            "put a cell that holds a separator or a line break in double quotes"
        )
    return cells + [""] * (columns - len(cells))
