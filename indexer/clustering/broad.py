"""The top level: k-means on the embedding, with as many centres as the neighbour graph rewards."""

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from indexer.clustering.communities import by_size, graph_of, modularity
from indexer.clustering.embedding import SAMPLE, embed
from indexer.clustering.kmeans import first_centres, means, merged, nearest, settle
from indexer.clustering.sampling import spread
from indexer.ragged import Array
from indexer.similarity.neighbours import Neighbours
from indexer.similarity.weights import Weighted

_COUNTS = (*range(1, 11), 12, 14, 16, 18, 21, 24, 27, 30)
# Modularity levels off as topics are added. The fewest that come this near its peak win, and a
# larger archive, which can do with more, must come nearer.
_SLACK, _LEAST_SLACK, _SMALL_ARCHIVE = 0.02, 0.005, 2500
_FINE_CENTRES = 60
_STARTS = 12
_FEW_ROUNDS, _MANY_ROUNDS = 6, 40
_SWAY, _SWAYED_ROUNDS = 0.025, 4


def broad_topics(vectors: Weighted, lists: Neighbours, count: int, seed: int = 0) -> Array:
    """Numbered from the largest. -1 where a document has no neighbour or the embedding no hold."""
    topics = np.full(len(vectors), -1)
    if not (lists.rows[:, 0] >= 0).any():
        return topics
    chance = np.random.default_rng(seed)
    # How BLAS rounds may depend on its threads, and products this small gain nothing from them.
    with threadpool_limits(1):
        points = embed(vectors, lists, chance)
        placed = np.flatnonzero(points.any(axis=1) & (lists.rows[:, 0] >= 0))
        if not len(placed):
            return topics
        sampled = spread(placed, SAMPLE)
        sample = points[sampled]
        fine = first_centres(sample, _FINE_CENTRES, chance)
        steps = merged(sample, settle(sample, fine, _FEW_ROUNDS)[0])
        count = count or _natural_count(points, sampled, steps, lists)
        # Many centres leave little to luck, and cost more.
        starts = range(max(1, min(_STARTS, _STARTS * _COUNTS[-1] // count)))
        tried = [first_centres(sample, count, chance) for _ in starts]
        tried += [steps[count]] if count in steps else []
        settled = (settle(sample, centres, _MANY_ROUNDS) for centres in tried)
        centres = max(settled, key=lambda result: (len(result[0]), result[1]))[0]
        topics[placed] = by_size(_swayed(points, centres, placed, graph_of(lists)))
    return topics


def _swayed(points: Array, centres: Array, placed: Array, graph: Neighbours) -> Array:
    """More rounds of k-means, in which the neighbours' votes settle the close calls."""
    sources, places = np.nonzero(graph.rows >= 0)
    cells = _SWAY * graph.scores[sources, places], (sources, graph.rows[sources, places])
    votes = csr_array(cells, (len(points), len(points)))[placed][:, placed]
    votes, points = votes + votes.T, points[placed]
    topics = by_size(nearest(points, centres))
    for _ in range(_SWAYED_ROUNDS):
        memberships = csr_array(
            (np.ones_like(topics, np.float32), (np.arange(len(topics)), topics))
        )
        moved = nearest(points, means(points, topics)[0], votes @ memberships)
        if not np.bincount(moved, minlength=topics.max() + 1).all():
            break
        topics = moved
    return topics


def _natural_count(
    points: Array, sampled: Array, steps: dict[int, Array], lists: Neighbours
) -> int:
    graph, sample = graph_of(lists), points[sampled]
    counts = [count for count in _COUNTS if count in steps]
    scores = np.array(
        [
            modularity(graph, nearest(points, settle(sample, steps[k], _FEW_ROUNDS)[0]), sampled)
            for k in counts
        ]
    )
    slack = np.clip(_SLACK * _SMALL_ARCHIVE / len(points), _LEAST_SLACK, _SLACK)
    return counts[np.argmax(scores >= (1 - slack) * scores.max())]
