"""Relevance classes and descriptors (Quasthoff and Wolff, §2 and §4)."""

import numpy as np

from indexer.ragged import Array, Ragged, keep_values
from indexer.settings import Settings
from indexer.similarity.tally import tally
from indexer.similarity.vectors import DESCRIBES, IN_TEMPLATE, Vectors
from indexer.text.lexicon import Terms

# Neighbours also use terms that are too common to be descriptors, down to this class.
MIN_VECTOR_CLASS = 1
MAX_COUNT = 255


def describe(text: Ragged, terms: Terms, stopped: Array, settings: Settings) -> Vectors:
    """The vectors of some documents, with terms as positions in `terms`.

    `text` holds positions in `terms`; its rows `2i` and `2i + 1` are the title and the body of
    document `i`. The terms marked in `stopped` count only towards a document's length.
    """
    offsets = text.offsets
    counted = tally(offsets[::2], text.values)
    lengths = np.repeat(np.diff(offsets[::2]), np.diff(counted.offsets))
    expected = lengths * terms.probabilities[counted.numbers]
    classes = np.frexp(counted.counts / expected)[1] - 1  # floor(log2(x)), exactly

    is_kept = (classes >= MIN_VECTOR_CLASS) & ~stopped[counted.numbers]
    kept_offsets, kept = keep_values(counted.offsets, is_kept)
    classes, numbers = classes[kept], counted.numbers[kept]
    describes = (classes >= settings.min_class) & (terms.sightings >= settings.min_count)[numbers]
    return Vectors(
        kept_offsets,
        numbers,
        np.minimum(counted.counts[kept], MAX_COUNT).astype(np.uint8),
        classes.astype(np.uint8) | describes * np.uint8(DESCRIBES),
    )


def descriptors_of(vectors: Vectors) -> Vectors:
    return vectors.where(vectors.marks & (DESCRIBES | IN_TEMPLATE) == DESCRIBES)


def productive_terms(descriptors: Vectors, term_count: int, ceiling: int) -> Array:
    """Per term number: whether it describes few enough documents to propose candidate pairs."""
    described = np.bincount(descriptors.terms, minlength=term_count)
    return described <= (ceiling or len(descriptors))
