"""Rows of unequal length in flat arrays: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from indexer.kernel import kernel

Array = NDArray[Any]


def offsets_of(lengths: Array | Sequence[int]) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:], dtype=np.int64)
    return offsets


def owners(offsets: Array) -> Array:
    """The row of each value."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def read_only(values: Array) -> Array:
    """Numba compiles a kernel once for writable arrays and again for others. This spares one."""
    view = values.view()
    view.flags.writeable = False
    return view


def copy_spans(values: Array, starts: Array, lengths: Array, out: Array, targets: Array) -> None:
    """Copy each span of `values` to its target position in `out`, which has the same type."""
    size, source = values.itemsize, read_only(np.ascontiguousarray(values).view(np.uint8))
    _copy_bytes(source, starts * size, lengths * size, out.view(np.uint8), targets * size)


def gather(values: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Lay spans of `values` end to end. Returns their offsets and the new values."""
    offsets = offsets_of(ends - starts)
    out = np.empty(offsets[-1], values.dtype)
    copy_spans(values, starts, ends - starts, out, offsets[:-1])
    return offsets, out


def keep_values(offsets: Array, keep: Array) -> tuple[Array, Array]:
    """The offsets and value positions left when only the values marked in `keep` stay."""
    positions = np.flatnonzero(keep)
    return np.searchsorted(positions, offsets), positions


def row_sums(offsets: Array, values: Array) -> Array:
    """Each row's sum in double precision. It depends on that row's values alone."""
    sums = np.zeros(len(offsets) - 1)
    filled = offsets[1:] > offsets[:-1]
    sums[filled] = np.add.reduceat(values, offsets[:-1][filled], dtype=np.float64)
    return sums


def joined(parts: Sequence[Array], dtype: Any) -> Array:
    """Concatenate, also when there are no parts."""
    return np.concatenate([np.empty(0, dtype), *parts], dtype=dtype)


@dataclass(frozen=True)
class Ragged:
    offsets: Array
    values: Array

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Array:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def take(self, rows: Array) -> Self:
        return type(self)(*gather(self.values, self.offsets[rows], self.offsets[rows + 1]))

    def slice(self, start: int, end: int) -> Self:
        offsets = self.offsets[start : end + 1]
        return type(self)(offsets - offsets[0], self.values[offsets[0] : offsets[-1]])

    @classmethod
    def join(cls, parts: Sequence[Self], dtype: Any = np.uint8) -> Self:
        lengths = joined([np.diff(part.offsets) for part in parts], np.int64)
        return cls(offsets_of(lengths), joined([part.values for part in parts], dtype))


class Lines(Ragged):
    """UTF-8 strings, each followed by a line feed, so that one `str` call treats them all."""

    @classmethod
    def parse(cls, text: str) -> Self:
        values = np.frombuffer(text.encode(), np.uint8)
        return cls(np.append(0, np.flatnonzero(values == ord("\n")) + 1), values)

    @classmethod
    def of(cls, strings: Sequence[str]) -> Self:
        return cls.parse("\n".join(strings) + "\n" if strings else "")

    def text(self) -> str:
        return self.values.tobytes().decode()

    def tolist(self) -> list[str]:
        return self.text().split("\n")[:-1]


@kernel
def _copy_bytes(values: Array, starts: Array, lengths: Array, out: Array, targets: Array) -> None:
    for span in range(len(starts)):
        source, target = np.uint64(starts[span]), np.uint64(targets[span])
        for step in range(np.uint64(lengths[span])):
            out[target + step] = values[source + step]
