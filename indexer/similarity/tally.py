"""Count the distinct numbers in each row of a ragged array."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from indexer.ragged import Array


@dataclass(frozen=True)
class Tally:
    """Per row its distinct numbers in order of appearance, and how often each occurs."""

    offsets: Array
    numbers: Array
    counts: Array
    head_counts: Array  # occurrences before the row's `head_ends`


def tally(offsets: Array, numbers: Array, head_ends: Array) -> Tally:
    offsets, head_ends = np.ascontiguousarray(offsets), np.ascontiguousarray(head_ends)
    latest = np.full(numbers.max(initial=0) + 1, -1, np.int32)
    row_offsets = np.zeros(len(offsets), np.int64)
    distinct, counts, head_counts = np.zeros((3, len(numbers)), np.int32)
    _tally(offsets, numbers, head_ends, latest, row_offsets, distinct, counts, head_counts)
    total = row_offsets[-1]
    return Tally(row_offsets, distinct[:total], counts[:total], head_counts[:total])


@njit(cache=True, nogil=True)
def _tally(
    offsets: Array,
    numbers: Array,
    head_ends: Array,
    latest: Array,
    row_offsets: Array,
    distinct: Array,
    counts: Array,
    head_counts: Array,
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
            head_counts[entry] += position < head_ends[row]
        row_offsets[row + 1] = total
