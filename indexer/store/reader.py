"""A connection with its own thread, so that PostgreSQL works while kernels compute."""

from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, Self

import numpy as np
import psycopg

from indexer.ragged import Array
from indexer.store.database import Connection
from indexer.store.queries import Query
from indexer.store.queue import AtOnce, Queue

_BATCH_ROWS = 4096


class Reader:
    def __init__(self, connection: Connection, own_thread: bool = True) -> None:
        self._connection = connection
        self._queue = (Queue if own_thread else AtOnce)(f"indexer-{type(self).__name__.lower()}")
        self._prefetched: dict[Query[Any], Future[Any]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        """Requests that are still to do are abandoned."""
        self._queue.abandon(self._interrupt)

    def fetch(self, query: str, *parameters: Any) -> list[Any]:
        return self._queue.result(self._queue.add(partial(self._fetch, query, *parameters)))

    def read[T](self, query: Query[T]) -> T:
        asked = self._prefetched.pop(query, None) or self._queue.add(partial(self._read, query))
        return self._queue.result(asked)

    def prefetch(self, *queries: Query[Any]) -> None:
        """Query in idle time, for a later `read`. The tables must not change in between."""
        for query in queries:
            self._prefetched[query] = self._queue.add(partial(self._read, query), can_wait=True)

    def discard(self, *queries: Query[Any]) -> None:
        """Free what was prefetched in vain."""
        for query in queries:
            self._prefetched.pop(query, None)

    def _interrupt(self) -> None:
        with suppress(psycopg.Error):
            self._connection.cancel_safe(timeout=5)

    def _execute(self, statement: str, *parameters: Any, rows: bool = False) -> psycopg.Cursor[Any]:
        """A NumPy parameter goes as an array literal, which the statement casts."""
        values = [_literal(one) if isinstance(one, np.ndarray) else one for one in parameters]
        return self._connection.execute(statement, values or None, prepare=False, binary=rows)

    def _fetch(self, query: str, *parameters: Any) -> list[Any]:
        return self._execute(query, *parameters, rows=True).fetchall()

    def _read[T](self, query: Query[T]) -> T:
        connection = self._connection
        with connection.transaction(), connection.cursor("batches", binary=True) as cursor:
            cursor.execute(query.sql)
            return query.convert(iter(partial(cursor.fetchmany, _BATCH_ROWS), []))


def _literal(values: Array) -> str:
    return "{" + str(values.tolist())[1:-1] + "}"
