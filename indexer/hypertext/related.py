"""Related links: the short list that stands beside a document."""

import numpy as np

from indexer.ragged import Array
from indexer.similarity.neighbours import Neighbours

RELATED_PLACES = 5


def related(
    lists: Neighbours, sources: Array, min_score: float, is_blocked: Array
) -> tuple[Array, Array, Array]:
    """Source rows, target rows and scores: each source's best neighbours, less the weak ones."""
    targets, scores = (values[sources, :RELATED_PLACES] for values in (lists.rows, lists.scores))
    kept = (targets >= 0) & (scores >= min_score) & ~is_blocked[targets]
    return np.repeat(sources, kept.sum(axis=1)), targets[kept], scores[kept]
