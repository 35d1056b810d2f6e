"""Term weights for the ranking: strength times rarity, scaled to unit length.

The constants were chosen on the benchmark corpora. `store/sql/scores.sql` has the same formulas.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indexer.kernel import kernel
from indexer.ragged import Array, gather
from indexer.similarity.descriptors import MAX_COUNT
from indexer.similarity.vectors import CLASS_MASK, IN_TEMPLATE, Vectors


def _strengths() -> Array:
    """By mark and count. Repeating a word says the more, the rarer the word is."""
    marks, counts = np.ogrid[:256, : MAX_COUNT + 1]
    classes = marks & CLASS_MASK
    is_ranked = marks & IN_TEMPLATE == 0
    repeats = 0.75 * np.sqrt(classes) * (np.cbrt(counts.clip(1)) - 1)
    return (is_ranked * classes**0.4 * (1 + repeats)).astype(np.float32)


_STRENGTHS = _strengths()


@dataclass(frozen=True)
class Weighted:
    """Unit vectors, and their lengths before scaling."""

    offsets: Array
    terms: Array
    weights: Array
    norms: Array
    term_count: int

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def holders(self) -> Array:
        """Per term: how many of these vectors have it."""
        counts = np.zeros(self.term_count, np.int32)
        np.add.at(counts, self.terms, np.int32(1))  # `bincount` would copy the terms into int64.
        return counts

    def take(self, rows: Array) -> Weighted:
        starts, ends = self.offsets[rows], self.offsets[rows + 1]
        offsets, terms = gather(self.terms, starts, ends)
        weights = gather(self.weights, starts, ends)[1]
        return Weighted(offsets, terms, weights, self.norms[rows], self.term_count)


def document_frequencies(vectors: Vectors, term_count: int) -> Array:
    """Per term number: in how many documents it takes part in the ranking."""
    frequencies = np.zeros(term_count, np.int32)
    _count(vectors.terms, vectors.marks, _STRENGTHS[:, 1].copy(), frequencies)
    return frequencies


def weigh(vectors: Vectors, frequencies: Array, documents: int) -> Weighted:
    """With each term's frequency in an archive of so many documents."""
    # An idf that is never zero, damped for a term that has few documents to join.
    frequencies = frequencies.clip(1)
    idfs = np.log((max(documents, 1) + 1) / (frequencies + 0.5))
    by_term = (idfs**0.45 * (1 - 0.8 / frequencies)).astype(np.float32)
    offsets, norms = np.zeros(len(vectors) + 1, np.int64), np.empty(len(vectors), np.float32)
    terms, weights = (
        np.empty(len(vectors.terms), np.uint32),
        np.empty(len(vectors.terms), np.float32),
    )
    entries = vectors.offsets, vectors.terms, vectors.counts, vectors.marks
    _weigh(entries, (by_term, _STRENGTHS), offsets, terms, weights, norms)
    return Weighted(offsets, terms[: offsets[-1]], weights[: offsets[-1]], norms, len(by_term))


def weigh_afresh(vectors: Vectors, term_count: int) -> Weighted:
    """For vectors that are the whole archive."""
    return weigh(vectors, document_frequencies(vectors, term_count), len(vectors))


@kernel
def _count(terms: Array, marks: Array, by_mark: Array, frequencies: Array) -> None:
    for entry in range(len(terms)):
        frequencies[terms[entry]] += by_mark[marks[entry]] > 0


@kernel
def _weigh(
    entries: tuple[Array, Array, Array, Array],
    factors: tuple[Array, Array],
    kept_offsets: Array,
    kept_terms: Array,
    weights: Array,
    norms: Array,
) -> None:
    offsets, terms, counts, marks = entries
    by_term, strengths = factors
    kept = 0
    for row in range(len(offsets) - 1):
        squares = 0.0
        for entry in range(offsets[row], offsets[row + 1]):
            weight = by_term[terms[entry]] * strengths[marks[entry], counts[entry]]
            squares += weight * weight
            kept_terms[kept], weights[kept] = terms[entry], weight
            kept += weight > 0
        norm = norms[row] = np.float32(np.sqrt(squares))
        for entry in range(kept_offsets[row], kept):
            weights[entry] /= norm
        kept_offsets[row + 1] = kept
