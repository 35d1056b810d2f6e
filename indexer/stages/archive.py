"""The archive in memory, as the `descriptors` stage hands it to the later ones."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indexer.ragged import Array
from indexer.similarity.vectors import Vectors
from indexer.stages.analysis import Text
from indexer.text.lexicon import Lexicon


@dataclass(frozen=True)
class Archive:
    """A row per document that is no copy, in order of key. So a tie by row is a tie by key."""

    ids: Array
    tie_breakers: Array  # A hash of each key.
    vectors: Vectors  # With terms as positions in `term_ids`.
    descriptors: Vectors
    term_ids: Array
    productive: Array
    was_productive: Array
    changed_ids: Array  # The documents whose vector this run has added, altered or removed.
    texts_of: Callable[[Array], list[Text]]
    lexicon_of: Callable[[str], Lexicon]

    @cached_property
    def is_new(self) -> Array:
        return positions_of(self.ids, self.changed_ids) >= 0

    def rows_of(self, ids: Array) -> Array:
        return positions_of(ids, self.ids)


def positions_of(wanted: Array, ids: Array) -> Array:
    """The last position of each wanted document id among `ids`, or -1."""
    positions = np.full(max(ids.max(initial=0), wanted.max(initial=0)) + 1, -1, np.int32)
    np.maximum.at(positions, ids, np.arange(len(ids), dtype=np.int32))
    return positions[wanted]
