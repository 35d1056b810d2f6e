"""Documents as sparse vectors of terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from indexer.ragged import Array, gather, joined, keep_values, offsets_of

# The bits of a mark: the term is a descriptor; it is part of a template and so counts for
# nothing; and below those, its relevance class.
DESCRIBES = 0x80
IN_TEMPLATE = 0x40
CLASS_MASK = 0x3F


@dataclass(frozen=True)
class Vectors:
    """One row per document, with its terms in order of first appearance.

    `terms` holds term ids, or dense numbers once the documents of an archive are put together.
    """

    offsets: Array
    terms: Array
    counts: Array  # uint8: occurrences, up to 255
    marks: Array  # uint8

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def classes(self) -> Array:
        return self.marks & CLASS_MASK

    def take(self, rows: Array) -> Self:
        starts, ends = self.offsets[rows], self.offsets[rows + 1]
        offsets, terms = gather(self.terms, starts, ends)
        counts, marks = (gather(values, starts, ends)[1] for values in (self.counts, self.marks))
        return type(self)(offsets, terms, counts, marks)

    def where(self, keep: Array) -> Self:
        """The same rows, with only the marked entries."""
        offsets, kept = keep_values(self.offsets, keep)
        return type(self)(offsets, self.terms[kept], self.counts[kept], self.marks[kept])

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            offsets_of(joined([np.diff(part.offsets) for part in parts], np.int64)),
            joined([part.terms for part in parts], np.int64),
            joined([part.counts for part in parts], np.uint8),
            joined([part.marks for part in parts], np.uint8),
        )
