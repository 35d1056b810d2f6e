"""Results on stdout. What users wrote stays text in a terminal and in a spreadsheet."""

import csv
import json
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import asdict
from datetime import date, datetime, time
from decimal import Decimal
from enum import StrEnum
from typing import Any

lazy from rich.cells import cell_len, set_cell_size

from indexer.request import Summary

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_RAW_IN_JSON = re.compile(r"[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_GAP = "  "
_MAX_PADDING = 80  # One long text must not widen every row.
_MIN_WIDTH = 12


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def print_rows(rows: Sequence[dict[str, Any]], form: Format) -> None:
    if form is Format.JSON:
        print_json(rows)
    elif rows and form is Format.CSV:
        write_utf8()
        writer = csv.writer(sys.stdout)
        writer.writerow(map(_csv_cell, rows[0]))
        writer.writerows(map(_csv_cell, row.values()) for row in rows)
    elif rows:
        _print_table(rows)


def print_documents(rows: Sequence[dict[str, Any]], form: Format, columns: str) -> None:
    """A table has only these columns, less the empty ones, and collections if they differ."""
    if form is Format.TABLE:
        shown = [name for name in columns.split() if any(r[name] not in (None, "") for r in rows)]
        if len({row["collection"] for row in rows} - {None}) > 1:
            shown.insert(shown.index("key"), "collection")
        rows = [{name: row[name] for name in shown} for row in rows]
    print_rows(rows, form)


def print_summary(summary: Summary, form: Format) -> None:
    if form is Format.JSON:
        return print_json(asdict(summary))
    if form is Format.CSV:
        return print_rows([asdict(summary)], form)
    totals = {name: getattr(summary, name) for name in ("documents", "edges", "clusters", "links")}
    print(
        f"Run {summary.id} finished in {sum(summary.seconds.values()):.1f} s: "
        f"{summary.added:,} added, {summary.changed:,} changed, {summary.removed:,} removed."
    )
    print(f"The index holds {', '.join(_count(*total) for total in totals.items())}.")
    if summary.problems:
        problems = f"{_count('problems', summary.problems)} ({summary.new_problems:,} new)"
        print(f"{problems}; to list them: indexer problems")
    return print(f"Database: {printable(summary.database)}")


def _count(plural: str, count: int) -> str:
    return f"{count:,} {plural.removesuffix('s') if count == 1 else plural}"


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    if isinstance(value, date | time):
        return value.isoformat()
    return "\\x" + value.hex() if isinstance(value, bytes) else str(value)


def _finite(value: Any) -> Any:
    """JSON has no NaN and no infinity. They become strings, as in PostgreSQL's own JSON."""
    if isinstance(value, dict):
        return {name: _finite(one) for name, one in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    if isinstance(value, float | Decimal) and not Decimal(value).is_finite():
        return str(Decimal(value))
    return value


def _json(value: Any, indent: int | None = None) -> str:
    text = json.dumps(_finite(value), ensure_ascii=False, default=_plain, indent=indent)
    return _RAW_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def write_utf8() -> None:
    """Data must not depend on the locale, which may lack most letters."""
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]


def print_json(value: Any) -> None:
    write_utf8()
    print(_json(value, indent=2 if sys.stdout.isatty() else None))


def _csv_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return _json(value)
    if not isinstance(value, str):
        return _plain(value) if isinstance(value, bytes) else value
    value = printable(value) if sys.stdout.isatty() else value
    return f"'{value}" if value.startswith(_FORMULA_STARTS) else value


def _table_cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_table_cell, value))
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) >= 0.01 else f"{value:.3g}"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if isinstance(value, dict):
        return _json(value)
    return "" if value is None else printable(str(_plain(value) if type(value) is bytes else value))


def _print_table(rows: Sequence[dict[str, Any]]) -> None:
    """On a terminal the widest columns are cut to fit. In a pipe nothing is cut."""
    lines = [list(map(printable, rows[0])), *([*map(_table_cell, row.values())] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    is_terminal = sys.stdout.isatty()
    limit = _MAX_PADDING
    if is_terminal:
        limit = room = shutil.get_terminal_size().columns - len(_GAP) * (len(widths) - 1)
        while limit > _MIN_WIDTH and sum(min(width, limit) for width in widths) > room:
            limit -= 1
    widths = [min(width, max(limit, _MIN_WIDTH)) for width in widths]
    numeric = [
        all(isinstance(row[n], int | float | Decimal | None) for row in rows) for n in rows[0]
    ]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        cells = []
        for cell, width, is_number in zip(line, widths, numeric, strict=True):
            if is_terminal and cell_len(cell) > width:
                cell = set_cell_size(cell, width - 1) + "…"
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if is_number else cell + padding)
        print(_GAP.join(cells).rstrip())
