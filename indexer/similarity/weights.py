"""Term weights for the ranking: `(1 + ln tf) * sqrt(class * idf)`, scaled to unit length."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from indexer.ragged import Array, gather
from indexer.similarity.descriptors import MAX_COUNT, MIN_VECTOR_CLASS
from indexer.similarity.vectors import CLASS_MASK, IN_TEMPLATE, Vectors

_BY_COUNT = (1 + np.log(np.arange(MAX_COUNT + 1).clip(1))).astype(np.float32)
_CLASSES = np.arange(256) & CLASS_MASK
_RANKED = (_CLASSES >= MIN_VECTOR_CLASS) & (np.arange(256) & IN_TEMPLATE == 0)
_BY_MARK = np.sqrt(_CLASSES * _RANKED).astype(np.float32)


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

    def take(self, rows: Array) -> "Weighted":
        starts, ends = self.offsets[rows], self.offsets[rows + 1]
        offsets, terms = gather(self.terms, starts, ends)
        weights = gather(self.weights, starts, ends)[1]
        return Weighted(offsets, terms, weights, self.norms[rows], self.term_count)


def document_frequencies(vectors: Vectors, term_count: int) -> Array:
    """Per term number: in how many documents it takes part in the ranking."""
    frequencies = np.zeros(term_count, np.int32)
    _count(vectors.terms, vectors.marks, _BY_MARK, frequencies)
    return frequencies


def idf(frequencies: Array, documents: int) -> Array:
    """Smoothed, so that a term of every document still counts."""
    return np.log((documents + 1) / (frequencies + 0.5)).astype(np.float32)


def weigh(vectors: Vectors, idfs: Array) -> Weighted:
    offsets, norms = np.zeros(len(vectors) + 1, np.int64), np.empty(len(vectors), np.float32)
    terms, weights = (
        np.empty(len(vectors.terms), np.uint32),
        np.empty(len(vectors.terms), np.float32),
    )
    entries = vectors.offsets, vectors.terms, vectors.counts, vectors.marks
    _weigh(entries, (np.sqrt(idfs), _BY_COUNT, _BY_MARK), offsets, terms, weights, norms)
    return Weighted(offsets, terms[: offsets[-1]], weights[: offsets[-1]], norms, len(idfs))


@njit(cache=True, nogil=True)
def _count(terms: Array, marks: Array, by_mark: Array, frequencies: Array) -> None:
    for entry in range(len(terms)):
        frequencies[terms[entry]] += by_mark[marks[entry]] > 0


@njit(cache=True, nogil=True)
def _weigh(
    entries: tuple[Array, Array, Array, Array],
    factors: tuple[Array, Array, Array],
    kept_offsets: Array,
    kept_terms: Array,
    weights: Array,
    norms: Array,
) -> None:
    offsets, terms, counts, marks = entries
    by_term, by_count, by_mark = factors
    kept = 0
    for row in range(len(offsets) - 1):
        squares = 0.0
        for entry in range(offsets[row], offsets[row + 1]):
            weight = by_term[terms[entry]] * by_count[counts[entry]] * by_mark[marks[entry]]
            squares += weight * weight
            kept_terms[kept], weights[kept] = terms[entry], weight
            kept += weight > 0
        norm = norms[row] = np.float32(np.sqrt(squares))
        for entry in range(kept_offsets[row], kept):
            weights[entry] /= norm
        kept_offsets[row + 1] = kept
