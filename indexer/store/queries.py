"""Queries whose rows become arrays, batch by batch.

Table names are those of `schema/`, and never come from a user.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from indexer.ragged import Array, Ragged, joined
from indexer.store import binary

Batches = Iterator[list[Any]]


@dataclass(frozen=True)
class Query[T]:
    sql: str
    convert: Callable[[Batches], T]


def rows_query(sql: str) -> Query[list[Any]]:
    return Query(sql, lambda batches: list(chain.from_iterable(batches)))


def array_query(table: str, **dtypes: Any) -> Query[list[Array]]:
    """Selects whole columns of numbers, each as one value."""

    def convert(batches: Batches) -> list[Array]:
        [[cells]] = batches
        pairs = zip(cells, dtypes.values(), strict=True)
        return [binary.decode([cell or b""], dtype).values for cell, dtype in pairs]

    selected = ", ".join(binary.elements(f"array_agg({column})") for column in dtypes)
    return Query(f"SELECT {selected} FROM {table}", convert)


def list_query(table: str, ids: str, values: str) -> Query[tuple[Array, Ragged, Array]]:
    """Selects a table's lists: each one's document, the listed ids, and a number per listed id."""

    def convert(batches: Batches) -> tuple[Array, Ragged, Array]:
        documents, listed, numbers = [], [], []
        for rows in batches:
            columns = list(zip(*rows, strict=True))
            documents.append(np.array(columns[0], np.int32))
            listed.append(binary.decode(columns[1], np.int32))
            numbers.append(binary.decode(columns[2], np.float32).values)
        return (
            joined(documents, np.int32),
            Ragged.join(listed, np.int32),
            joined(numbers, np.float32),
        )

    selected = f"document_id, {binary.elements(ids)}, {binary.elements(values)}"
    return Query(f"SELECT {selected} FROM {table}", convert)
