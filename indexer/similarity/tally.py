"""Count the distinct numbers in each row of a ragged array."""

from dataclasses import dataclass

import numpy as np

from indexer.kernel import kernel
from indexer.ragged import Array


@dataclass(frozen=True)
class Tally:
    """Per row its distinct numbers in order of appearance, and how often each occurs."""

    offsets: Array
    numbers: Array
    counts: Array


def tally(offsets: Array, numbers: Array) -> Tally:
    latest = np.full(numbers.max(initial=0) + 1, -1, np.int32)
    row_offsets = np.zeros(len(offsets), np.int64)
    distinct, counts = np.zeros((2, len(numbers)), np.int32)
    _tally(np.ascontiguousarray(offsets), numbers, latest, row_offsets, distinct, counts)
    return Tally(row_offsets, distinct[: row_offsets[-1]], counts[: row_offsets[-1]])


@kernel
def _tally(
    offsets: Array,
    numbers: Array,
    latest: Array,
    row_offsets: Array,
    distinct: Array,
    counts: Array,
) -> None:
    total = 0
    for row in range(len(offsets) - 1):
        row_start = total
        for position in range(offsets[row], offsets[row + 1]):
            number = numbers[position]
            is_new = latest[number] < row_start
            entry = total if is_new else latest[number]
            total += is_new
            latest[number] = entry
            distinct[entry] = number
            counts[entry] += 1
        row_offsets[row + 1] = total
