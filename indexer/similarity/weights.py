"""Term weights for the ranking: `(1 + ln tf) * sqrt(class * idf)`, scaled to unit length."""

from dataclasses import dataclass

import numpy as np

from indexer.ragged import Array, keep_values, row_sums
from indexer.similarity.descriptors import MAX_COUNT, MIN_VECTOR_CLASS
from indexer.similarity.vectors import DESCRIBES, Vectors


@dataclass(frozen=True)
class Weighted:
    """Unit vectors, less the terms that no other document has."""

    offsets: Array
    terms: Array
    weights: Array
    term_count: int

    def __len__(self) -> int:
        return len(self.offsets) - 1


def document_frequencies(vectors: Vectors, term_count: int) -> Array:
    """Per term number: in how many documents it takes part in the ranking."""
    ranked = vectors.classes >= MIN_VECTOR_CLASS
    return np.bincount(vectors.terms if ranked.all() else vectors.terms[ranked], None, term_count)


def idf(frequencies: Array, documents: int) -> Array:
    """Smoothed, so that a term of every document still counts."""
    return np.log((documents + 1) / (frequencies + 0.5)).astype(np.float32)


def weigh(vectors: Vectors, frequencies: Array, idfs: Array) -> Weighted:
    """`frequencies` are today's, while `idfs` may date from the last refresh."""
    by_count = 1 + np.log(np.arange(MAX_COUNT + 1).clip(1), dtype=np.float32)
    classes = np.arange(2 * DESCRIBES) % DESCRIBES
    by_mark = np.sqrt(classes * (classes >= MIN_VECTOR_CLASS), dtype=np.float32)
    weights = np.sqrt(idfs)[vectors.terms]
    weights *= by_count[vectors.counts]
    weights *= by_mark[vectors.marks]
    norms = np.sqrt(row_sums(vectors.offsets, weights * weights)).astype(np.float32)
    offsets, kept = keep_values(vectors.offsets, (frequencies > 1)[vectors.terms] & (weights > 0))
    unit = weights[kept] / np.repeat(norms, np.diff(offsets))
    return Weighted(offsets, vectors.terms[kept].view(np.uint32), unit, len(frequencies))
