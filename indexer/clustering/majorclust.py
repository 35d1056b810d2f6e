"""MajorClust (Stein and Niggemann): each document joins the cluster that attracts it most."""

import numpy as np
from scipy.sparse import csr_array

from indexer.kernel import kernel
from indexer.ragged import Array
from indexer.similarity.all_pairs import exceeds
from indexer.similarity.neighbours import Neighbours

_UNIT = 1 << 24


def majorclust(lists: Neighbours, threshold: float) -> Array:
    """Each row's cluster, or -1 where no listed pair is strictly above `threshold`.

    It ends because weights are whole numbers, equal in both directions, and a document moves only
    for a gain: so every move raises the sum of the weights within clusters.
    """
    size = len(lists.rows)
    sources, places = np.nonzero(exceeds(lists.scores, threshold))
    weights = np.ceil(lists.scores[sources, places] * _UNIT).astype(np.int64)
    graph = csr_array((weights, (sources, lists.rows[sources, places])), (size, size))
    graph = graph.maximum(graph.T)
    offsets, membership = graph.indptr.astype(np.int64), np.arange(size)
    _settle(offsets, graph.indices.astype(np.int32), graph.data, np.zeros(size, "i8"), membership)
    return np.where(np.diff(offsets) > 0, membership, -1)


@kernel
def _settle(offsets: Array, others: Array, weights: Array, pull: Array, membership: Array) -> None:
    has_moved = True
    while has_moved:
        has_moved = False
        for row in range(len(membership)):
            for entry in range(offsets[row], offsets[row + 1]):
                pull[membership[others[entry]]] += weights[entry]
            best = own = membership[row]
            for entry in range(offsets[row], offsets[row + 1]):
                rival = membership[others[entry]]
                if pull[rival] > pull[best] or (pull[rival] == pull[best] and own != best > rival):
                    best = rival
            for entry in range(offsets[row], offsets[row + 1]):
                pull[membership[others[entry]]] = 0
            membership[row] = best
            has_moved |= best != own
