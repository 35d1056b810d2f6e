"""Documents as sparse vectors of terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from indexer.ragged import Array, joined, offsets_of, take_rows

# Set in `marks` where the term is a descriptor. The bits below hold the relevance class.
DESCRIBES = 0x80


@dataclass(frozen=True)
class Vectors:
    """One row per document, with its terms in order of first appearance.

    `terms` holds term ids, or dense numbers once the documents of an archive are put together.
    """

    offsets: Array
    terms: Array
    counts: Array  # uint8: occurrences, with the title's counted several times
    marks: Array  # uint8

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def classes(self) -> Array:
        return self.marks & (DESCRIBES - 1)

    def take(self, rows: Array) -> Self:
        return self.at(*take_rows(self.offsets, rows))

    def at(self, offsets: Array, positions: Array) -> Self:
        return type(self)(
            offsets, self.terms[positions], self.counts[positions], self.marks[positions]
        )

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            offsets_of(joined([np.diff(part.offsets) for part in parts], np.int64)),
            joined([part.terms for part in parts], np.int64),
            joined([part.counts for part in parts], np.uint8),
            joined([part.marks for part in parts], np.uint8),
        )
