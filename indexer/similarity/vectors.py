"""Documents as sparse vectors of terms."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from indexer.hashing import Numbering
from indexer.ragged import Array, copy_spans, gather, joined, keep_values, offsets_of

# The bits of a mark: the term is a descriptor; it is part of a template and so counts for
# nothing; and below those, its relevance class.
DESCRIBES = 0x80
IN_TEMPLATE = 0x40
CLASS_MASK = 0x3F


@dataclass(frozen=True)
class Vectors:
    """One row per document, with the numbers of its terms in order of first appearance."""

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


@dataclass(frozen=True)
class Part:
    """The vectors of some documents, with terms as positions in its own `term_ids`."""

    ids: Array
    vectors: Vectors
    term_ids: Array


def assemble(parts: list[Part], chosen: Array) -> tuple[Vectors, Array]:
    """The chosen rows of the parts laid end to end, with their terms' ids. Empties `parts`."""
    lengths = joined([np.diff(part.vectors.offsets) for part in parts], np.int64)
    offsets = offsets_of(lengths[chosen])
    targets = np.full(len(lengths), -1)
    targets[chosen] = offsets[:-1]
    columns = [np.empty(offsets[-1], dtype) for dtype in (np.int32, np.uint8, np.uint8)]
    numbering = Numbering(2 * max((len(part.term_ids) for part in parts), default=0))
    while parts:
        part = parts.pop()
        own, rest = part.vectors, len(targets) - len(part.vectors)
        rows = np.flatnonzero(targets[rest:] >= 0)
        terms = numbering.add(part.term_ids)[0].take(own.terms)
        for values, out in zip((terms, own.counts, own.marks), columns, strict=True):
            copy_spans(values, own.offsets[rows], lengths[rest + rows], out, targets[rest + rows])
        targets = targets[:rest]
    return Vectors(offsets, *columns), numbering.hashes.copy()
