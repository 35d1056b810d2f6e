"""Choosing among the places in a text that could carry a link."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from indexer.hypertext.prose import Prose
from indexer.ragged import Array

# A text may have this many links, and one more for every so many words.
FREE_LINKS = 3
WORDS_PER_LINK = 10


@dataclass(frozen=True)
class Anchors:
    """Parallel arrays: bytes of a `Prose`, where they lead, and how sure that is, from 0 to 1."""

    starts: Array
    ends: Array
    targets: Array  # Rows of the archive.
    scores: Array
    reasons: Array  # The id of the term, or the hash of the target's name.

    def take(self, rows: Array) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


def longest(starts: Array, ends: Array) -> Array:
    """Which spans overlap no longer one, and no earlier one as long. Equal spans fare alike."""
    spans, numbers = np.unique(starts << 32 | ends - starts ^ 0xFFFFFFFF, return_inverse=True)
    starts, lengths = spans >> 32, ~spans & 0xFFFFFFFF
    ends = starts + lengths
    left = np.flatnonzero(np.diff(np.maximum.accumulate(ends), prepend=0) > 0)
    while len(clashes := np.flatnonzero(ends[left[:-1]] > starts[left[1:]])):
        left = np.delete(left, clashes + (lengths[left[clashes]] >= lengths[left[clashes + 1]]))
    return np.isin(numbers, left, kind="table")


def firsts(groups: Array, *preferences: Array) -> Array:
    """For each group the row with the lowest preferences, in order of group."""
    order = np.lexsort((*preferences[::-1], groups))
    return order[np.diff(groups[order], prepend=-1) != 0]


def chosen(anchors: Anchors, prose: Prose) -> Anchors:
    """Each target once in a body, and no more than it can bear: the surest, in text order."""
    bodies = prose.bodies_of(anchors.starts)
    rows = firsts(bodies << 32 | anchors.targets, -anchors.scores, anchors.starts)
    rows = rows[np.lexsort((anchors.starts[rows], -anchors.scores[rows], bodies[rows]))]
    places = np.arange(len(rows)) - np.searchsorted(bodies[rows], bodies[rows])
    rows = rows[places < FREE_LINKS + np.diff(prose.word_offsets)[bodies[rows]] // WORDS_PER_LINK]
    return anchors.take(rows[np.argsort(anchors.starts[rows])])
