"""A run's one transaction. It has its own thread, so PostgreSQL writes while kernels compute.

Requests are carried out in order, but for those that `unhurried` and `prefetch` leave to idle time.
One that returns nothing returns at once, and its failure is raised by a later request.

Table names are those of `schema/`; they and the conditions come from
this package, never from a user.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, Self

import numpy as np
import psycopg
from psycopg.copy import QueuedLibpqWriter

from indexer.ragged import Array, Ragged
from indexer.store import binary, indexes
from indexer.store.binary import Columns, Rows
from indexer.store.database import Connection
from indexer.store.queue import Queue

_SCANNED_ROWS = 4096


class ArrayQuery:
    """Selects whole columns of numbers, each as one value."""

    def __init__(self, table: str, **dtypes: Any) -> None:
        selected = ", ".join(binary.elements(f"array_agg({column})") for column in dtypes)
        self.sql, self.dtypes = f"SELECT {selected} FROM {table}", list(dtypes.values())


class ListQuery:
    """Selects a table's lists: per document, other documents' ids and a number for each."""

    def __init__(self, table: str, ids: str, values: str) -> None:
        selected = f"document_id, {binary.elements(ids)}, {binary.elements(values)}"
        self.sql = f"SELECT {selected} FROM {table}"


@dataclass(frozen=True)
class Scan:
    """A query whose rows are too many to hold. It gives what `convert` makes of each batch."""

    sql: str
    convert: Callable[[list[Any]], Any]


class Writer:
    def __init__(self, connection: Connection) -> None:
        self.growth: Counter[str] = Counter()  # Rows inserted less rows deleted, by table.
        self._connection = connection
        self._queue = Queue("indexer-writer")
        self._postponed: list[Callable[[], Any]] | None = None
        self._prefetched: dict[str | Scan, Future[list[Any]]] = {}

    def __enter__(self) -> Self:
        self.execute("BEGIN ISOLATION LEVEL READ COMMITTED")
        return self

    def __exit__(self, *failure: object) -> None:
        """Whatever was not committed is abandoned. Closing the connection rolls it back."""
        self._queue.abandon(self._interrupt)

    def commit(self) -> None:
        self.wait()
        self._connection.execute("COMMIT")

    def wait(self, leaving: int = 0) -> None:
        """Block until at most `leaving` requests are still to do."""
        self._queue.wait(leaving)

    @contextmanager
    def unhurried(self) -> Iterator[None]:
        """The writes in this block are done together, once nothing else is waiting.

        Such blocks keep their order. Outside them, nothing may touch their tables before `wait`.
        """
        jobs = self._postponed = []
        try:
            yield
        finally:
            self._postponed = None
        self._queue.add(lambda: [job() for job in jobs], can_wait=True)

    def execute(self, statement: str, *parameters: Any) -> None:
        self._submit(self._execute, statement, *parameters)

    def prefetch(self, *queries: str | Scan) -> None:
        """Query in idle time, for a later `fetch`. The tables must not change in between."""
        for query in queries:
            self._prefetched[query] = self._queue.add(partial(self._fetch, query), can_wait=True)

    def fetch(self, query: str | Scan, *parameters: Any) -> list[Any]:
        asked = self._prefetched.pop(query, None)
        return self._queue.result(
            asked or self._queue.add(partial(self._fetch, query, *parameters))
        )

    def fetch_arrays(self, query: ArrayQuery) -> list[Array]:
        [cells] = self.fetch(query.sql)
        pairs = zip(cells, query.dtypes, strict=True)
        return [binary.decode([cell or b""], dtype).values for cell, dtype in pairs]

    def fetch_lists(self, query: ListQuery) -> tuple[Array, Ragged, Array]:
        """Each list's document, the listed ids, and a number per listed id."""
        rows = self.fetch(query.sql)
        documents, ids, values = zip(*rows, strict=True) if rows else [()] * 3
        numbers = binary.decode(values, np.float32).values
        return np.array(documents, np.int32), binary.decode(ids, np.int32), numbers

    def insert(self, table: str, rows: Rows) -> None:
        self._submit(self._insert, table, rows)

    def insert_rows(self, table: str, types: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """Whole rows of Python values, of the given SQL types."""

        def copy_rows() -> None:
            cursor = self._connection.cursor()
            with cursor.copy(f"COPY {table} FROM STDIN (FORMAT binary)") as copy:
                copy.set_types(types)
                for row in rows:
                    copy.write_row(row)
            self.growth[table] += cursor.rowcount

        self._submit(copy_rows)

    def delete(self, table: str, where: str, *parameters: Any) -> None:
        self._submit(self._delete, table, where, *parameters)

    def delete_ids(self, table: str, ids: Array | list[int], column: str = "document_id") -> None:
        if len(ids):
            self.delete(table, f"{column} = ANY(%s::integer[])", np.asarray(ids))

    def replace(self, table: str, rows: Rows, where: str = "true", *parameters: Any) -> None:
        """Make the rows that meet the condition equal `rows`, writing only those that differ."""

        def by_difference() -> None:
            query = f"SELECT FROM {table} WHERE {where} LIMIT 1"
            if not self._execute(query, *parameters).rowcount:
                return self._insert(table, rows)
            names = self._stage(table, rows)
            same = " AND ".join(f"staged.{name} = {table}.{name}" for name in names)
            unwanted = f"({where}) AND NOT EXISTS (SELECT FROM staged WHERE {same})"
            self._delete(table, unwanted, *parameters)
            missing = f"NOT EXISTS (SELECT FROM {table} WHERE ({where}) AND {same})"
            statement = (
                f"INSERT INTO {table} ({', '.join(names)}) SELECT * FROM staged WHERE {missing}"
            )
            self.growth[table] += self._execute(statement, *parameters).rowcount
            return None

        self._submit(by_difference)

    def replace_ids(
        self, table: str, rows: Rows, ids: Array | None, column: str = "document_id"
    ) -> None:
        """`replace` the rows of these documents, or with None all rows."""
        if ids is None:
            self.replace(table, rows)
        else:
            self.replace(table, rows, f"{column} = ANY(%s::integer[])", ids)

    def stage(self, like: str, rows: Rows) -> None:
        """Put rows in the temporary table `staged`, for the statements that follow."""
        self._submit(self._stage, like, rows)

    def index(self, *tables: str) -> None:
        """Build the indexes of tables that have just been given their first rows."""
        self._submit(self._index, tables)

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> None:
        if self._postponed is None:
            self._queue.add(partial(function, *arguments))
        else:
            self._postponed.append(partial(function, *arguments))

    def _interrupt(self) -> None:
        with suppress(psycopg.Error):
            self._connection.cancel_safe(timeout=5)

    def _execute(self, statement: str, *parameters: Any, rows: bool = False) -> psycopg.Cursor[Any]:
        """A NumPy parameter goes as an array literal, which the statement casts."""
        values = [_literal(one) if isinstance(one, np.ndarray) else one for one in parameters]
        return self._connection.execute(statement, values or None, prepare=False, binary=rows)

    def _fetch(self, query: str | Scan, *parameters: Any) -> list[Any]:
        if isinstance(query, str):
            return self._execute(query, *parameters, rows=True).fetchall()
        with self._connection.cursor("scan", binary=True) as cursor:
            cursor.execute(query.sql)
            return list(map(query.convert, iter(partial(cursor.fetchmany, _SCANNED_ROWS), [])))

    def _insert(self, table: str, rows: Rows) -> None:
        names, batches = _peeked(rows)
        statement = f"COPY {table} ({', '.join(names)}) FROM STDIN (FORMAT binary)"
        cursor = self._connection.cursor()
        with cursor.copy(statement, writer=QueuedLibpqWriter(cursor)) as copy:
            copy.write(binary.SIGNATURE)
            for chunk in chain.from_iterable(map(binary.encode, batches)):
                copy.write(chunk)
            copy.write(binary.TRAILER)
        self.growth[table] += cursor.rowcount

    def _delete(self, table: str, where: str, *parameters: Any) -> None:
        statement = f"DELETE FROM {table} WHERE {where}"
        self.growth[table] -= self._execute(statement, *parameters).rowcount

    def _stage(self, like: str, rows: Rows) -> list[str]:
        names, batches = _peeked(rows)
        self._execute(
            "DROP TABLE IF EXISTS pg_temp.staged; CREATE TEMPORARY TABLE staged ON COMMIT DROP "
            f"AS SELECT {', '.join(names)} FROM {like} WITH NO DATA"
        )
        self._insert("staged", batches)
        self._execute(f"ANALYZE staged ({names[0]})")
        return names

    def _index(self, tables: Sequence[str]) -> None:
        for table in tables:
            query = "SELECT FROM pg_index WHERE indrelid = %s::regclass"
            is_indexed = self._execute(query, table).rowcount
            if not is_indexed and self._execute(f"SELECT FROM {table} LIMIT 1").rowcount:
                for statement in indexes.statements(table).values():
                    self._execute(statement)


def _peeked(rows: Rows) -> tuple[list[str], Iterator[Columns]]:
    """The names of the columns, and the batches."""
    batches = iter([rows]) if isinstance(rows, Mapping) else rows
    first = next(batches)
    return list(first), chain([first], batches)


def _literal(values: Array) -> str:
    return "{" + str(values.tolist())[1:-1] + "}"
