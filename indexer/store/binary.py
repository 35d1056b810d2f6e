"""Columns of arrays to and from PostgreSQL's binary format, with no Python object per value."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from indexer.ragged import Array, Lines, Ragged, copy_spans, offsets_of

# The Python type picks the SQL type, and they must agree: a NumPy array is a number of its width,
# `Lines` is text, a `Ragged` of uint8 is bytea, any other `Ragged` is an array, and a `str` is the
# same text in every row. The first column is not a `str`.
Column = Array | Ragged | str
Columns = Mapping[str, Column]
# Many rows come as one or more batches, which are made only when their turn has come.
Rows = Columns | Iterator[Columns]

CHUNK_BYTES = 1 << 20
_BATCH_ROWS = 4096
SIGNATURE = b"PGCOPY\n\xff\r\n\0" + bytes(8)
TRAILER = b"\xff\xff"
_ELEMENT_OIDS = {"int32": 23, "int64": 20, "float32": 700}


def row_count(columns: Columns) -> int:
    return len(next(iter(columns.values())))


def in_batches(
    columns: Callable[[Array], Columns], rows: Array, size: int = _BATCH_ROWS
) -> Iterator[Columns]:
    return map(columns, np.array_split(rows, len(rows) // size + 1))


def encode(columns: Columns) -> Iterator[memoryview]:
    """What COPY FROM takes in binary format, between `SIGNATURE` and `TRAILER`."""
    rows = row_count(columns)
    ragged = [column for column in columns.values() if isinstance(column, Ragged)]
    size = 8 * len(columns) * rows + sum(column.values.nbytes for column in ragged)
    borders = np.unique(np.linspace(0, rows, size // CHUNK_BYTES + 2).astype(int))
    for start, end in pairwise(borders.tolist()):
        pieces = [_constant(len(columns).to_bytes(2), end - start)]
        for column in columns.values():
            pieces += _cells(column, start, end)
        cursors = np.sum([piece.offsets for piece in pieces], axis=0)
        chunk = np.empty(cursors[-1], np.uint8)
        for piece in pieces:
            lengths = np.diff(piece.offsets)
            copy_spans(piece.values, piece.offsets[:-1], lengths, chunk, cursors[:-1])
            cursors[:-1] += lengths
        yield chunk.data


def elements(expression: str) -> str:
    """SQL for an array's elements in binary format, without the header. See `decode`."""
    return f"substring(array_send({expression}) FROM 21)"


def decode(cells: Sequence[bytes], dtype: Any) -> Ragged:
    """Rows of what `elements` selects."""
    sized = unpacked(cells, _sized_layout(np.dtype(dtype)))
    return Ragged(sized.offsets, sized.values["value"].astype(dtype))


def packed(rows: Ragged) -> Ragged:
    """Rows of numbers as bytea, big-endian, which costs the server far less than an array."""
    values = rows.values.astype(rows.values.dtype.newbyteorder(">"))
    return Ragged(rows.offsets * values.itemsize, values.view(np.uint8))


def unpacked(cells: Sequence[bytes], layout: Any) -> Ragged:
    values = np.frombuffer(b"".join(cells), layout)
    sizes = np.fromiter(map(len, cells), np.int64, len(cells))
    return Ragged(offsets_of(sizes) // values.itemsize, values)


def _cells(column: Column, start: int, end: int) -> list[Ragged]:
    """Pieces of bytes, one row each per table row, that together spell the column's cells."""
    if isinstance(column, str):
        return [_constant(len(column.encode()).to_bytes(4) + column.encode(), end - start)]
    if not isinstance(column, Ragged):
        return [_equal(_sized(column[start:end]), end - start)]
    rows = column.slice(start, end)
    if isinstance(rows, Lines):
        rows = Ragged(
            rows.offsets - np.arange(len(rows) + 1), rows.values[rows.values != ord("\n")]
        )
    lengths = np.diff(rows.offsets)
    if rows.values.dtype == np.uint8:
        return [_equal(lengths.astype(">i4"), len(rows)), rows]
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
    return _equal(np.frombuffer(cell * rows, np.uint8), rows)
