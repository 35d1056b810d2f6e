"""Spreadsheets. A cell counts as its text, so that a sheet reads like its CSV export."""

import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

lazy from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from indexer.errors import SourceError
from indexer.sources import streams, tables
from indexer.sources.options import Options
from indexer.sources.records import Fingerprints, Record, one_line

MAX_UNPACKED_BYTES = 1_000_000_000  # A sheet cannot be streamed.


def read(path: Path, options: Options, fingerprints: Fingerprints) -> Iterator[Record]:
    name = streams.name(path)
    try:
        with CalamineWorkbook.from_filelike(_content(path)) as workbook:
            sheet, above = _choose(workbook, name, options)
    except PasswordError:
        raise SourceError(f"{name}: is encrypted; save a copy without a password") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        cause = one_line(str(error))
        raise SourceError(f"{name}: cannot be read as a spreadsheet: {cause}") from None
    rows = islice(enumerate(_rows(sheet), 1), above, None)
    place = f"{name}, sheet {sheet.name!r}, row "
    yield from tables.records(rows, lambda row: f"{place}{row}", options, fingerprints)


def _content(path: Path) -> io.BytesIO:
    content = io.BytesIO()
    with streams.unpacked(path) as file:
        while content.tell() <= MAX_UNPACKED_BYTES and content.write(file.read1()):
            pass
    size = content.tell()
    if size <= MAX_UNPACKED_BYTES and zipfile.is_zipfile(content):
        size = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
    if size > MAX_UNPACKED_BYTES:
        raise SourceError(
            f"{streams.name(path)}: unpacks to more than the limit of "
            f"{MAX_UNPACKED_BYTES // 10**6:,} MB for a spreadsheet; save it as CSV"
        )
    content.seek(0)
    return content


def _choose(workbook: Any, name: str, options: Options) -> tuple[Any, int]:
    """The named sheet or the only visible one with documents, and the rows above its header."""
    visible = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    titles = visible
    if options.sheet:
        wanted = one_line(options.sheet).casefold()
        titles = [title for title in workbook.sheet_names if one_line(title).casefold() == wanted]
    if not titles:
        known = ", ".join(map(repr, workbook.sheet_names))
        raise SourceError(f"{name}: has no such sheet; pass --sheet with one of {known}")
    found = []
    for title in titles:
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
        rows = islice(_rows(sheet), tables.HEADER_ROWS)
        scores = [tables.header_score(row, options) for row in rows] or [(False, 0, 0)]
        found.append((max(scores), sheet, scores.index(max(scores))))
    usable = [repr(sheet.name) for (is_usable, *_), sheet, _ in found if is_usable]
    if len(usable) > 1:
        raise SourceError(f"{name}: {', '.join(usable)} all hold records; choose with --sheet")
    return max(found, key=lambda one: one[0])[1:]


def _rows(sheet: Any) -> Iterator[list[str]]:
    return ([_text(cell) for cell in row] for row in (sheet.iter_rows() if sheet.end else ()))


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n")
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
