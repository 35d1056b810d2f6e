"""Columns of arrays to and from PostgreSQL's binary format, with no Python object per value."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numba import njit

from indexer.ragged import Array, Lines, Ragged, offsets_of

# The Python type picks the SQL type, and they must agree: a NumPy array is a number of its width,
# `Lines` is text, a `Ragged` of uint8 is bytea, any other `Ragged` is an array, and a `str` is the
# same text in every row. The first column is not a `str`.
Column = Array | Ragged | str
Columns = Mapping[str, Column]

CHUNK_BYTES = 1 << 20
_SIGNATURE = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_TRAILER = b"\xff\xff"
_ELEMENT_OIDS = {"int32": 23, "int64": 20, "float32": 700}


def row_count(columns: Columns) -> int:
    return len(next(iter(columns.values())))


def encode(columns: Columns) -> Iterator[memoryview | bytes]:
    """The stream for COPY FROM in binary format."""
    rows = row_count(columns)
    ragged = [column for column in columns.values() if isinstance(column, Ragged)]
    size = 8 * len(columns) * rows + sum(column.values.nbytes for column in ragged)
    borders = np.unique(np.linspace(0, rows, size // CHUNK_BYTES + 2).astype(int))
    yield _SIGNATURE
    for start, end in pairwise(borders.tolist()):
        pieces = [_constant(len(columns).to_bytes(2), end - start)]
        for column in columns.values():
            pieces += _cells(column, start, end)
        offsets = sum(piece.offsets for piece in pieces)
        assert isinstance(offsets, np.ndarray)
        chunk = np.empty(offsets[-1], np.uint8)
        for piece in pieces:
            _append(chunk, offsets, piece.offsets, piece.values)
        yield chunk.data
    yield _TRAILER


def elements(expression: str) -> str:
    """SQL for an array's elements in binary format, without the header. See `decode`."""
    return f"substring(array_send({expression}) FROM 21)"


def decode(cells: Sequence[bytes], dtype: Any) -> Ragged:
    """Rows of bytea (for uint8), or of what `elements` selects."""
    layout = np.dtype(np.uint8) if dtype is np.uint8 else _sized_layout(np.dtype(dtype))
    offsets = offsets_of(np.fromiter(map(len, cells), np.int64, len(cells))) // layout.itemsize
    values = np.frombuffer(b"".join(cells), layout)
    return Ragged(offsets, values if dtype is np.uint8 else values["value"].astype(dtype))


def _cells(column: Column, start: int, end: int) -> list[Ragged]:
    """Pieces of bytes, one row each per table row, that together spell the column's cells."""
    if isinstance(column, str):
        return [_constant(len(column.encode()).to_bytes(4) + column.encode(), end - start)]
    if not isinstance(column, Ragged):
        return [_equal(_sized(column[start:end]), end - start)]
    rows = column.slice(start, end)
    if isinstance(rows, Lines):
        rows = Ragged(rows.offsets - np.arange(len(rows) + 1), rows.values[rows.values != 10])
    lengths = np.diff(rows.offsets)
    if rows.values.dtype == np.uint8:
        return [_equal(lengths.astype(">i4"), len(rows)), Ragged(rows.offsets, rows.values.copy())]
    values = _sized(rows.values)
    # The cell's size, then: one dimension, no nulls, the element type, the length, counted from 1.
    header = np.tile(
        np.array([0, 1, 0, _ELEMENT_OIDS[rows.values.dtype.name], 0, 1]), (len(rows), 1)
    )
    header[:, 0], header[:, 4] = 20 + lengths * values.itemsize, lengths
    return [
        _equal(header.astype(">i4"), len(rows)),
        Ragged(rows.offsets * values.itemsize, values.view(np.uint8)),
    ]


def _sized_layout(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype([("size", ">i4"), ("value", dtype.newbyteorder(">"))])


def _sized(values: Array) -> Array:
    sized = np.empty(len(values), _sized_layout(values.dtype))
    sized["size"], sized["value"] = values.itemsize, values
    return sized


def _equal(values: Array, rows: int) -> Ragged:
    return Ragged(np.arange(rows + 1) * (values.nbytes // rows), values.ravel().view(np.uint8))


def _constant(cell: bytes, rows: int) -> Ragged:
    return _equal(np.frombuffer(bytearray(cell) * rows, np.uint8), rows)


@njit(cache=True, nogil=True)
def _append(chunk: Array, cursors: Array, offsets: Array, values: Array) -> None:
    """Copy each row of a piece to that row's cursor in the chunk, and advance the cursor."""
    for row in range(len(offsets) - 1):
        source, target = np.uint64(offsets[row]), np.uint64(cursors[row])
        for step in range(np.uint64(offsets[row + 1] - offsets[row])):
            chunk[target + step] = values[source + step]
        cursors[row] += offsets[row + 1] - offsets[row]
