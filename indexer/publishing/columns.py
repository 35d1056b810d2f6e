"""Columns of numbers from the public views, as arrays and without loading Numba."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexer.store.database import Connection

Array = NDArray[Any]

_BLOCK_DOCUMENTS = 8192


def columns(connection: Connection, source: str, *parameters: Any, **dtypes: Any) -> list[Array]:
    """The named columns of `source`, which is what follows FROM. They must hold no null."""
    sends = {"int32": "int4send", "int64": "int8send", "float32": "float4send"}
    types = {name: np.dtype(dtype) for name, dtype in dtypes.items()}
    selected = ", ".join(f"string_agg({sends[t.name]}({name}), '')" for name, t in types.items())
    query = f"SELECT {selected} FROM {source}"
    [cells] = connection.execute(query, parameters, binary=True, prepare=False)
    return [
        np.frombuffer(cell or b"", dtype.newbyteorder(">")).astype(dtype)
        for cell, dtype in zip(cells, types.values(), strict=True)
    ]


def blocks(
    connection: Connection, view: str, by: str, ids: Array, **dtypes: Any
) -> Iterator[list[Array]]:
    """The same for a view that is too large to hold, in ranges of the sorted document `ids`."""
    for start in range(0, len(ids), _BLOCK_DOCUMENTS):
        first, last = ids[start : start + _BLOCK_DOCUMENTS][[0, -1]].tolist()
        yield columns(connection, f"{view} WHERE {by} BETWEEN %s AND %s", first, last, **dtypes)
