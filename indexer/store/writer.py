"""A run's one transaction.

Requests are carried out in order, but for those that `unhurried` leaves to idle time. One that
returns nothing returns at once, and its failure is raised by a later request.

Table names are those of `schema/`. They and the conditions never come from a user.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any, Self

import numpy as np
from psycopg.copy import QueuedLibpqWriter

from indexer.ragged import Array
from indexer.store import binary, indexes
from indexer.store.binary import Columns, Rows
from indexer.store.database import Connection
from indexer.store.reader import Reader


class Writer(Reader):
    """`before` is a second connection, which sees the index as this transaction found it.

    Its queries wait for no write. Without one, they are asked of this connection, so they must
    be about rows that the transaction has not changed.
    """

    def __init__(
        self, connection: Connection, before: Reader | None = None, own_thread: bool = True
    ) -> None:
        super().__init__(connection, own_thread)
        self.before = before or self
        self.growth: Counter[str] = Counter()  # Rows inserted less rows deleted, by table.
        self._can_wait = False
        self._held: list[Callable[[], Any]] | None = None

    def __enter__(self) -> Self:
        """Unless it is committed, closing the connection rolls the transaction back."""
        self.execute("BEGIN ISOLATION LEVEL READ COMMITTED")
        return self

    def commit(self) -> None:
        self.wait()
        self._connection.execute("COMMIT")

    def wait(self, leaving: int = 0) -> None:
        """Block until at most `leaving` requests are still to do."""
        self._queue.wait(leaving)

    @contextmanager
    def unhurried(self) -> Iterator[None]:
        """The writes in this block are done, in order, while nothing else is waiting.

        Outside such blocks, nothing may touch their tables before `wait`.
        """
        outer, self._can_wait = self._can_wait, True
        try:
            yield
        finally:
            self._can_wait = outer

    @contextmanager
    def staged(self, like: str, rows: Rows) -> Iterator[None]:
        """The statements in this block find the rows in the temporary table `staged`."""
        jobs = self._held = [partial(self._stage, like, rows)]
        try:
            yield
        finally:
            self._held = None
        self._submit(lambda: [job() for job in jobs])

    def execute(self, statement: str, *parameters: Any) -> None:
        self._submit(self._execute, statement, *parameters)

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

    def index(self, *tables: str) -> None:
        """Build the indexes of tables that have just been given their first rows."""
        for table in tables:
            self._submit(self._index, table)

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> None:
        if self._held is None:
            self._queue.add(partial(function, *arguments), self._can_wait)
        else:
            self._held.append(partial(function, *arguments))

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

    def _index(self, table: str) -> None:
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
