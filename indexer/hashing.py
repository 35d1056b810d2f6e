"""Strings as 64-bit hashes, and hashes as dense numbers.

A term's id is the hash of its base form, so shards and nights agree on it without a shared
dictionary. The ids are stored: changing the function changes the storage format.
"""

import numpy as np
from numba import njit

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


def number(hashes: Array) -> tuple[Array, Array]:
    """Number equal hashes alike, from 0 in order of appearance.

    Returns each hash's number, and for each number the position where it first appears.
    """
    hashes = read_only(hashes)
    numbers = np.empty(len(hashes), np.int32)
    firsts = np.empty(len(hashes), np.int64)
    distinct = np.empty(len(hashes), np.int64)
    done = count = 0
    slots = 1 << max(10, (len(hashes) // 4).bit_length())
    while done < len(hashes):
        table = np.full(slots, -1, np.int32)
        done, count = _number(hashes, done, count, table, numbers, firsts, distinct)
        slots *= 4
    return numbers, firsts[:count].copy()


def find(wanted: Array, known: Array) -> Array:
    """The position of each wanted hash among the known ones, which are distinct, or -1."""
    numbers = number(np.concatenate([known, wanted], dtype=np.int64))[0][len(known) :]
    return np.where(numbers < len(known), numbers, -1)


@njit(cache=True, nogil=True)
def _hash_spans(data: Array, starts: Array, ends: Array, hashes: Array) -> None:
    for span in range(len(starts)):
        state = _FNV_BASIS
        for position in range(np.uint64(starts[span]), np.uint64(ends[span])):
            state = (state ^ np.uint64(data[position])) * _FNV_PRIME
        state = (state ^ (state >> _SHIFT)) * _MIXER
        hashes[span] = state ^ (state >> _SHIFT)


@njit(cache=True, nogil=True)
def _number(
    hashes: Array,
    done: int,
    count: int,
    table: Array,
    numbers: Array,
    firsts: Array,
    distinct: Array,
) -> tuple[int, int]:
    """Go on from `done` hashes and `count` numbers until the table is half full."""
    mask = len(table) - 1
    for known in range(count):
        slot = distinct[known] & mask
        while table[slot] >= 0:
            slot = (slot + 1) & mask
        table[slot] = known
    while done < len(hashes) and 2 * count < len(table):
        value = hashes[done]
        slot = value & mask
        while table[slot] >= 0 and distinct[table[slot]] != value:
            slot = (slot + 1) & mask
        if table[slot] < 0:
            table[slot] = count
            distinct[count] = value
            firsts[count] = done
            count += 1
        numbers[done] = table[slot]
        done += 1
    return done, count
