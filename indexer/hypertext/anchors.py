"""Choosing among the places in a text that could carry a link."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from indexer.hashing import find
from indexer.hypertext.names import Name
from indexer.hypertext.prose import Prose
from indexer.ragged import Array, gather, offsets_of

# A text may have this many links, and one more for every so many words.
FREE_LINKS = 3
WORDS_PER_LINK = 8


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

    def plus(self, other: Self) -> Self:
        names = (field.name for field in fields(self))
        return type(self)(*(np.append(getattr(self, n), getattr(other, n)) for n in names))

    def surest(self) -> Self:
        """One at each place, in text order."""
        return self.take(firsts(self.starts, -self.scores, self.targets, self.reasons))

    def overlap(self, starts: Array, ends: Array) -> Array:
        """Whether each span overlaps one of these anchors, which are apart and in text order."""
        return np.asarray(
            np.searchsorted(self.ends, starts, "right") < np.searchsorted(self.starts, ends)
        )


@dataclass(frozen=True)
class Phrases:
    """Phrases in any of their forms, each known by the sum of its words' term ids."""

    sums: Array
    symbols: list[tuple[bytes, ...]]

    def match(self, prose: Prose, starts: Array, ends: Array) -> Array:
        """Whether each span is one of the phrases."""
        if not len(self.sums):
            return np.zeros(len(starts), bool)
        offsets, spellings = gather(prose.spellings, *np.searchsorted(prose.starts, [starts, ends]))
        sums = term_sums(offsets, prose.vocabulary.word_hashes[0][spellings])
        is_match = find(sums, np.unique(self.sums)) >= 0
        phrases = set(zip(self.sums.tolist(), self.symbols, strict=True))
        for row in np.flatnonzero(is_match).tolist():
            name = Name.of(prose.raw[starts[row] : ends[row]].decode())
            is_match[row] = (sums[row], name.symbols) in phrases
        return np.asarray(is_match)


def term_sums(offsets: Array, term_ids: Array) -> Array:
    """Of each row, wrapping round."""
    return np.diff(offsets_of(term_ids)[offsets])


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


def thinned(anchors: Anchors, prose: Prose) -> Anchors:
    """Each target at its first place in a body, and of those the surest that the body can bear."""
    bodies = prose.bodies_of(anchors.starts)
    rows = firsts(bodies << 32 | anchors.targets, anchors.starts)
    rows = rows[np.lexsort((anchors.starts[rows], -anchors.scores[rows], bodies[rows]))]
    places = np.arange(len(rows)) - np.searchsorted(bodies[rows], bodies[rows])
    rows = rows[places < FREE_LINKS + np.diff(prose.word_offsets)[bodies[rows]] // WORDS_PER_LINK]
    return anchors.take(rows[np.argsort(anchors.starts[rows])])


NO_ANCHORS = Anchors(*(np.empty(0, np.int64) for _ in fields(Anchors)))
