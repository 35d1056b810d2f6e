"""Strings as 64-bit hashes, and hashes as dense numbers.

A term's id is the hash of its base form, so shards and nights agree on it without a shared
dictionary. The ids are stored: changing the function changes the storage format.
"""

import numpy as np

from indexer.kernel import kernel
from indexer.ragged import Array, Lines, read_only

# FNV-1a, then one round of MurmurHash3's finaliser so that the low bits can address a table.
_FNV_BASIS = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)
_MIXER = np.uint64(0xFF51AFD7ED558CCD)
_SHIFT = np.uint64(33)


def hash_spans(data: Array, starts: Array, ends: Array) -> Array:
    hashes = np.empty(len(starts), np.int64)
    _hash_spans(read_only(data), starts, ends, hashes)
    return hashes


def hash_lines(lines: Lines) -> Array:
    return hash_spans(lines.values, lines.offsets[:-1], lines.offsets[1:] - 1)


class Numbering:
    """Numbers equal hashes alike, from 0 in order of appearance, over any number of calls."""

    def __init__(self, expected: int = 0) -> None:
        self._table = np.full(1 << max(10, expected.bit_length()), -1, np.int32)
        self._distinct = np.empty(len(self._table) // 2, np.int64)
        self._count = 0

    @property
    def hashes(self) -> Array:
        """By number."""
        return self._distinct[: self._count]

    def add(self, hashes: Array) -> tuple[Array, Array]:
        """Each hash's number, and for each new number the position where it first appears."""
        hashes, known = read_only(hashes), self._count
        numbers, firsts = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int64)
        done = 0
        while True:
            free = firsts[self._count - known :]
            done, self._count = _number(
                hashes, done, self._count, self._table, self._distinct, numbers, free, True
            )
            if done == len(hashes):
                return numbers, firsts[: self._count - known].copy()
            held = self.hashes
            self._table = np.full(len(self._table) * 4, -1, np.int32)
            self._distinct, self._count = np.empty(len(self._table) // 2, np.int64), 0
            self.add(held)

    def find(self, hashes: Array) -> Array:
        """Each hash's number, or -1."""
        numbers, unused = np.empty(len(hashes), np.int32), np.empty(0, np.int64)
        _number(read_only(hashes), 0, 0, self._table, self._distinct, numbers, unused, False)
        return numbers


def number(hashes: Array) -> tuple[Array, Array]:
    """See `Numbering.add`."""
    return Numbering(len(hashes) // 3).add(hashes)


def find(wanted: Array, known: Array) -> Array:
    """The position of each wanted hash among the known ones, which are distinct, or -1."""
    wanted, known = wanted.astype(np.int64, copy=False), known.astype(np.int64, copy=False)
    table = Numbering(3 * min(len(wanted), len(known)))
    if len(known) <= len(wanted):
        table.add(known)
        return table.find(wanted)
    # A table of the fewer hashes is quicker to fill and stays in the processor's cache.
    numbers, firsts = table.add(wanted)
    found = table.find(known)
    positions, hits = np.full(len(firsts), -1, np.int32), np.flatnonzero(found >= 0)
    positions[found[hits]] = hits
    return positions[numbers]


@kernel
def _hash_spans(data: Array, starts: Array, ends: Array, hashes: Array) -> None:
    for span in range(len(starts)):
        state = _FNV_BASIS
        for position in range(np.uint64(starts[span]), np.uint64(ends[span])):
            state = (state ^ np.uint64(data[position])) * _FNV_PRIME
        state = (state ^ (state >> _SHIFT)) * _MIXER
        hashes[span] = state ^ (state >> _SHIFT)


@kernel
def _number(
    hashes: Array,
    done: int,
    count: int,
    table: Array,
    distinct: Array,
    numbers: Array,
    firsts: Array,
    adds: bool,
) -> tuple[int, int]:
    """Go on from `done` hashes and `count` numbers until `distinct` is full."""
    mask, known = np.uint64(len(table) - 1), count
    while done < len(hashes) and count < len(distinct):
        value = hashes[np.uint64(done)]
        slot = np.uint64(value) & mask
        while table[slot] >= 0 and distinct[np.uint32(table[slot])] != value:
            slot = (slot + np.uint64(1)) & mask
        if table[slot] < 0 and adds:
            table[slot] = count
            distinct[count] = value
            firsts[count - known] = done
            count += 1
        numbers[np.uint64(done)] = table[slot]
        done += 1
    return done, count
