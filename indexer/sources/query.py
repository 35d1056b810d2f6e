"""The rows of a query on the user's own tables."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import psycopg

from indexer.errors import SourceError
from indexer.sources.fields import Layout
from indexer.sources.options import Options
from indexer.sources.records import (
    MAX_DOCUMENT_BYTES,
    TOO_DEEP,
    TOO_LARGE,
    Document,
    Fingerprints,
    Record,
)

_PLACE = "the query"
_WHOLE_ROWS, _SHORT_ROWS = 200, 10_000  # Fetched at a time.

# Values must come out the same in every session. Every row is read, so the plan should suit that.
_SETUP = """
    SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
    SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'iso_8601';
    SET LOCAL extra_float_digits = 1; SET LOCAL bytea_output = 'hex';
    SET LOCAL cursor_tuple_fraction = 1
"""
_COMMENT = r"--[^\n]*+|/\*(?>.*?\*/)"
_QUOTED = r"""\b[eE]'(?:[^'\\]|\\.|'')*+'|'[^']*'|"[^"]*"|(?<!\w)(\$\w*\$).*?\2"""
_LAST_SEMICOLON = re.compile(rf"(?s)({_QUOTED}|{_COMMENT})|;(?=(?:[\s;]|{_COMMENT})*+\Z)")
_DECODER = json.JSONDecoder(parse_float=Decimal)


def read(
    connection: psycopg.Connection[Any], options: Options, fingerprints: Fingerprints
) -> Iterator[Record]:
    """Needs an idle autocommit connection. The driver's errors are left to the caller."""
    query = "(\n" + _LAST_SEMICOLON.sub(r"\1", options.query or "") + "\n) AS q"
    with connection.transaction():
        connection.execute(_SETUP)
        names, layout, changed = _columns(connection, query, options)
        # Columns go by position from here on, since their names may repeat.
        rows = f"{query} ({', '.join(f'c{at}' for at in range(len(names)))})"
        key = f"c{layout.positions['id']}"
        salt = fingerprints.of(repr(names).encode())
        # A row's stamp stands for its content. It is null where the changed column is.
        stamp = (
            "NULL" if changed is None else f"coalesce({key}::text, '') || ' ' || c{changed}::text"
        )
        whole = f"SELECT {stamp}, {key}::text, row_to_json(q.*)::text FROM {rows}"
        parameters = []
        if changed is not None and fingerprints.keys:
            unknown = []
            listing = f"SELECT {stamp}, {key}::text FROM {rows}"
            for mark, name in _stream(connection, listing, _SHORT_ROWS):
                fingerprint = fingerprints.of((mark or "").encode()) ^ salt
                if mark and fingerprint in fingerprints.keys:
                    yield Record(fingerprints.keys[fingerprint], fingerprint, None, _place(name))
                else:
                    unknown.append(name)
            if not unknown:
                return
            whole += f" WHERE {key} = ANY($1)" + f" OR {key} IS NULL" * (None in unknown)
            parameters = [unknown]
        for mark, name, row in _stream(connection, whole, _WHOLE_ROWS, *parameters):
            fingerprint = fingerprints.of((mark or row).encode()) ^ salt
            if fingerprint in fingerprints.keys:
                yield Record(fingerprints.keys[fingerprint], fingerprint, None, _place(name))
                continue
            try:
                document = _document(row, layout)
            except (ValueError, RecursionError) as error:
                cause = TOO_DEEP if isinstance(error, RecursionError) else error
                raise SourceError(f"{_place(name)}: {cause}") from None
            yield Record(document.key, fingerprint, document, _place(name))


def _columns(
    connection: psycopg.Connection[Any], query: str, options: Options
) -> tuple[list[str], Layout, int | None]:
    """The columns' names, their meaning, and the position of the changed column."""
    with psycopg.RawServerCursor(connection, "indexer_source") as cursor:
        columns = cursor.execute(f"SELECT * FROM {query}").description or []
    names = [column.name for column in columns]
    try:
        layout = Layout(names, options)
    except ValueError as error:
        raise SourceError(f"{_PLACE}: {error}") from None
    if layout.absent:
        raise SourceError(f"{_PLACE}: {min(layout.absent.values())}")
    if (text := columns[layout.positions["text"]]).type_display == "bytea":
        raise SourceError(f"{_PLACE}: the text is binary; use convert_from({text.name}, 'UTF8')")
    if not (wanted := options.changed_column):
        return names, layout, None
    matches = [at for at, name in enumerate(names) if name.lower() == wanted.lower()]
    if len(matches) != 1:
        raise SourceError(
            f"{_PLACE}: must return the --changed-column {wanted!r} once "
            f"(it returns: {', '.join(names)})"
        )
    return names, layout, matches[0]


def _stream(
    connection: psycopg.Connection[Any], statement: str, batch: int, *parameters: Any
) -> Iterator[Any]:
    """A raw cursor takes $1 for a parameter, and so leaves the user's % alone."""
    with psycopg.RawServerCursor(connection, "indexer_source") as cursor:
        cursor.itersize = batch
        yield from cursor.execute(statement, parameters or None)


def _place(key: str | None) -> str:
    return f"{_PLACE}, row {key[:80]!r}" if key else _PLACE


def _document(row: str, layout: Layout) -> Document:
    if len(row) > MAX_DOCUMENT_BYTES:
        raise ValueError(TOO_LARGE)
    values = list(_DECODER.decode(row).values())
    if isinstance(key := values[at := layout.positions["id"]], str):
        values[at] = key.rstrip(" ")  # char(n) is padded.
    return layout.document(values)
