"""What is left of a template once its fixed sentences are ignored as boilerplate.

A sentence with a name filled in differs from letter to letter, yet its other words would join
every letter to every other. Documents with the same boilerplate are a family. The terms that
nearly all of a large family have belong to the template, in each member that they dominate.
"""

import numpy as np

from indexer.hashing import number
from indexer.ragged import Array, copy_spans, owners, row_sums
from indexer.similarity.vectors import IN_TEMPLATE, Vectors

FAMILY_SHARE = 0.9
MIN_SHARE_OF_TERMS = 1 / 3


def template_marks(vectors: Vectors, term_ids: Array, families: Array, min_family: int) -> Array:
    """The vectors' marks, with `IN_TEMPLATE` set where it is due and nowhere else."""
    marks = vectors.marks & ~np.uint8(IN_TEMPLATE)
    _, numbers, sizes = np.unique(families, return_inverse=True, return_counts=True)
    rows = np.flatnonzero((families != 0) & (sizes[numbers] >= min_family))
    members = vectors.take(rows)
    member = owners(members.offsets)
    pairs, _ = number(term_ids[members.terms] + numbers[rows][member])
    is_common = np.bincount(pairs)[pairs] >= FAMILY_SHARE * sizes[numbers[rows]][member]
    lengths = np.diff(members.offsets)
    is_letter = row_sums(members.offsets, is_common) >= MIN_SHARE_OF_TERMS * lengths
    due = members.marks & ~np.uint8(IN_TEMPLATE) | (is_common & is_letter[member]) * np.uint8(
        IN_TEMPLATE
    )
    copy_spans(due, members.offsets[:-1], lengths, marks, vectors.offsets[rows])
    return marks
