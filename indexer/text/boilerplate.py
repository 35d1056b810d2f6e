"""Boilerplate: runs of passages that many documents repeat."""

import re
from dataclasses import dataclass

import numpy as np

from indexer.hashing import find
from indexer.ragged import Array, Ragged, gather, keep_values, owners
from indexer.text.words import PASSAGE_LENGTH_MASK, Words

# A repeated heading or tag says something about a document. A run of this many words does not.
MIN_RUN_WORDS = 6

_FILTER_BITS = 18
_NUMBER = re.compile(r"(?<!\S)[0-9]\S*")


@dataclass(frozen=True)
class Boilerplate:
    frequent: Array  # The hashes of the passages that enough documents have.
    families: Array  # Per document a hash of all that is ignored in it, or 0 for nothing.
    ignored: Array  # The hashes of the passages that are ignored somewhere,
    documents: Array  # and in how many documents.


def body_passages(words: Words) -> Ragged:
    """For words whose texts are titles and bodies in turn."""
    return words.passages.take(np.arange(1, len(words.passages), 2))


def find_boilerplate(passages: Ragged, min_documents: int) -> Boilerplate:
    """`passages` has a row per document. A `min_documents` of 0 finds nothing."""
    rows = owners(passages.offsets)
    ordered = np.sort(passages.values) if min_documents else passages.values[:0]
    reach = max(len(ordered) - min_documents + 1, 0)
    repeated = np.unique(ordered[:reach][ordered[:reach] == ordered[len(ordered) - reach :]])
    held = _positions(passages, repeated)
    hashes, counts = _holders(passages.values[held], rows[held])
    frequent = hashes[counts >= min_documents]

    ignored = _ignored(passages, frequent)
    families = np.zeros(len(passages), np.int64)
    np.add.at(families, rows[ignored], passages.values[ignored])
    return Boilerplate(frequent, families, *_holders(passages.values[ignored], rows[ignored]))


def without_boilerplate(words: Words, values: Array, frequent: Array) -> Ragged:
    """Of `values`, which has one per word, those outside the bodies' boilerplate."""
    ignored = _ignored(words.passages, frequent)
    ignored = ignored[owners(words.passages.offsets)[ignored] % 2 == 1]
    if not len(ignored):
        return Ragged(words.offsets, values)
    keep = np.ones(len(words.passages.values), bool)
    keep[ignored] = False
    offsets, kept = keep_values(words.offsets, np.repeat(keep, np.diff(words.passage_offsets)))
    return Ragged(offsets, values[kept])


def passage_texts(words: Words, wanted: Array) -> dict[int, str]:
    """The wanted passages that occur here, by hash: their words, with # for each number."""
    held = _positions(words.passages, wanted)
    held = held[np.unique(words.passages.values[held], return_index=True)[1]]
    offsets, numbers = gather(
        words.numbers, words.passage_offsets[held], words.passage_offsets[held + 1]
    )
    lines = words.spellings.take(numbers)
    lines.values[np.delete(lines.offsets[1:], offsets[1:] - 1) - 1] = ord(" ")
    texts = _NUMBER.sub("#", lines.text()).split("\n")[:-1]
    return dict(zip(words.passages.values[held].tolist(), texts, strict=True))


def _positions(passages: Ragged, hashes: Array) -> Array:
    """Where the passages with these hashes are."""
    # A table of the hashes' top bits rules out most passages at one look.
    table = np.zeros(1 << _FILTER_BITS, bool)
    table[hashes >> 64 - _FILTER_BITS] = True
    likely = np.flatnonzero(table[passages.values >> 64 - _FILTER_BITS])
    return likely[find(passages.values[likely], hashes) >= 0]


def _holders(hashes: Array, rows: Array) -> tuple[Array, Array]:
    """The distinct hashes, and in how many rows each stands."""
    distinct, numbers = np.unique(hashes, return_inverse=True)
    pairs = np.sort(numbers << 32 | rows)
    return distinct, np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] >> 32).astype(np.int32)


def _ignored(passages: Ragged, frequent: Array) -> Array:
    """The positions of the frequent passages that stand in a long enough run of such."""
    held = _positions(passages, frequent)
    rows = np.searchsorted(passages.offsets, held, side="right")
    runs = np.cumsum((np.diff(held, prepend=-2) > 1) | (np.diff(rows, prepend=0) > 0))
    lengths = np.bincount(runs, passages.values[held] & PASSAGE_LENGTH_MASK)
    return held[lengths[runs] >= MIN_RUN_WORDS]
