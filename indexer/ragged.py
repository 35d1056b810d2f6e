"""Rows of unequal length in flat arrays: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def offsets_of(lengths: Array | Sequence[int]) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:], dtype=np.int64)
    return offsets


def owners(offsets: Array) -> Array:
    """The row of each value."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def spans(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Lay spans end to end: their new offsets, and the old position of each value."""
    lengths = ends - starts
    offsets = offsets_of(lengths)
    positions = np.repeat(starts - offsets[:-1], lengths)
    positions += np.arange(offsets[-1])
    return offsets, positions


def take_rows(offsets: Array, rows: Array) -> tuple[Array, Array]:
    """The offsets and value positions of the given rows, in the given order."""
    return spans(offsets[rows], offsets[rows + 1])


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

    def take(self, rows: Array) -> Self:
        offsets, positions = take_rows(self.offsets, rows)
        return type(self)(offsets, self.values[positions])

    def slice(self, start: int, end: int) -> Self:
        offsets = self.offsets[start : end + 1]
        return type(self)(offsets - offsets[0], self.values[offsets[0] : offsets[-1]])


class Lines(Ragged):
    """UTF-8 strings, each followed by a line feed, so that one `str` call treats them all."""

    @classmethod
    def parse(cls, text: str) -> Self:
        values = np.frombuffer(text.encode(), np.uint8)
        return cls(np.append(0, np.flatnonzero(values == ord("\n")) + 1), values)

    @classmethod
    def of(cls, strings: Sequence[str]) -> Self:
        return cls.parse("\n".join(strings) + "\n" if strings else "")

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        lengths = joined([np.diff(part.offsets) for part in parts], np.int64)
        return cls(offsets_of(lengths), joined([part.values for part in parts], np.uint8))

    def text(self) -> str:
        return self.values.tobytes().decode()

    def tolist(self) -> list[str]:
        return self.text().split("\n")[:-1]
