"""Relevance classes and descriptors (Quasthoff and Wolff, §2 and §4)."""

import numpy as np

from indexer.ragged import Array, keep_values
from indexer.settings import Settings
from indexer.similarity.tally import tally
from indexer.similarity.vectors import DESCRIBES, Vectors
from indexer.text.lexicon import CORPUS_WORDS, UNKNOWN_PROBABILITY

# Neighbours also use terms that are too common to be descriptors, down to this class.
MIN_VECTOR_CLASS = 2
TITLE_WEIGHT = 3
MAX_COUNT = 255


def describe(
    offsets: Array, terms: Array, term_ids: Array, probabilities: Array, settings: Settings
) -> Vectors:
    """The vectors of some documents.

    `terms` is their running text as positions in `term_ids` and `probabilities`. Rows `2i` and
    `2i + 1` of `offsets` are the title and the body of document `i`.
    """
    counted = tally(offsets[::2], terms, head_ends=offsets[1::2])
    lengths = np.repeat(np.diff(offsets[::2]), np.diff(counted.offsets))
    listed = probabilities[counted.numbers]
    expected = lengths * np.where(listed > 0, listed, UNKNOWN_PROBABILITY)
    classes = np.frexp(counted.counts / expected)[1] - 1  # floor(log2(x)), exactly

    kept_offsets, kept = keep_values(
        counted.offsets, classes >= min(MIN_VECTOR_CLASS, settings.min_class)
    )
    classes = classes[kept]
    seen_enough = listed[kept] * CORPUS_WORDS >= settings.min_count
    describes = (classes >= settings.min_class) & seen_enough
    counts = counted.counts[kept] + (TITLE_WEIGHT - 1) * counted.head_counts[kept]
    return Vectors(
        kept_offsets,
        term_ids[counted.numbers[kept]],
        np.minimum(counts, MAX_COUNT).astype(np.uint8),
        classes.astype(np.uint8) | describes * np.uint8(DESCRIBES),
    )


def descriptors_of(vectors: Vectors) -> Vectors:
    return vectors.at(*keep_values(vectors.offsets, vectors.marks >= DESCRIBES))


def productive_terms(descriptors: Vectors, term_count: int, ceiling: int) -> Array:
    """Per term number: whether it describes few enough documents to propose candidate pairs."""
    described = np.bincount(descriptors.terms, minlength=term_count)
    return described <= (ceiling or len(descriptors))
