"""How much it says that one document's text mentions another's title or alias.

The formulas' constants were fitted to editors' links. docs/method.md explains them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indexer.ragged import Array, Ragged, joined
from indexer.similarity.search import cosines
from indexer.similarity.titles import TitleIndex, match_titles
from indexer.similarity.weights import Weighted
from indexer.text.vocabulary import Vocabulary

MIN_STRENGTH = 0.02
# No mention raises a score this far.
NEAR_DUPLICATE = 0.9
_ROW = 32


@dataclass(frozen=True)
class Mentions:
    """Parallel arrays, with strengths from 0 to 1."""

    sources: Array
    targets: Array
    strengths: Array

    def where(self, keep: Array) -> Mentions:
        return Mentions(self.sources[keep], self.targets[keep], self.strengths[keep])

    def strongest(self) -> Mentions:
        """Each pair once, in order of source and target."""
        pairs = self.sources.astype(np.int64) << 32 | self.targets
        order = np.argsort(pairs)
        firsts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        best = self.where(order[firsts])
        return Mentions(
            best.sources, best.targets, np.maximum.reduceat(self.strengths[order], firsts)
        )

    @staticmethod
    def join(parts: Sequence[Mentions]) -> Mentions:
        return Mentions(
            joined([part.sources for part in parts], np.int32),
            joined([part.targets for part in parts], np.int32),
            joined([part.strengths for part in parts], np.float32),
        )


def find_mentions(index: TitleIndex, ids: Array, text: Ragged, vocabulary: Vocabulary) -> Mentions:
    matches = match_titles(index, text, vocabulary)
    titles, rows = index.titles, matches.titles
    odds = (
        0.17 * np.minimum(matches.bits, 21)
        + 3.0 * (titles.words[rows] > 1)
        + 2.25 * matches.is_worded
        + 1.0 * matches.is_lettered
        - 5.8
    )
    strengths = 1 / (1 + np.exp(-odds)) / matches.namesakes
    sources = ids[np.searchsorted(text.offsets[2::2], matches.words, "right")]
    found = Mentions(sources, titles.document_id[rows], strengths.astype(np.float32))
    return found.where((strengths >= MIN_STRENGTH) & (found.sources != found.targets)).strongest()


def pair_cosines(vectors: Weighted, sources: Array, targets: Array) -> Array:
    """Of pairs of rows, which may come in any order and more than once."""
    pairs, numbers = np.unique(sources.astype(np.int64) << 32 | targets, return_inverse=True)
    # The kernel takes rows of candidates, so each source's pairs are cut into rows.
    places = (np.arange(len(pairs)) - np.searchsorted(pairs, pairs >> 32 << 32)) % _ROW
    cells, queries = (np.cumsum(places == 0) - 1, places), pairs[places == 0] >> 32
    found = np.full((len(queries), _ROW), -1, np.int32)
    found[cells] = pairs & 0xFFFFFFFF
    return np.asarray(cosines(vectors, queries, found)[cells][numbers])


def raised(cosines: Array, strengths: Array) -> Array:
    """A pair's score with a mention. It counts for more between texts that are alike anyway."""
    room = np.maximum(NEAR_DUPLICATE - cosines, 0)
    return (cosines + strengths * np.minimum(0.3 + cosines, 0.9) * room).astype(np.float32)
