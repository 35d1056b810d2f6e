"""Communities of the neighbour graph. A membership holds a number per document, or -1 for none."""

import numpy as np

from indexer.ragged import Array
from indexer.similarity.neighbours import Neighbours

GRAPH_PLACES = 10
_SEED = 1


def communities(lists: Neighbours, known: Array) -> Array:
    """Keep the memberships in `known` and place the other documents.

    One that has most of its neighbours in communities joins the strongest of them. The rest, in a
    fresh build all, form new ones by the Leiden algorithm.
    """
    rows, scores = lists.rows[:, :GRAPH_PLACES], lists.scores[:, :GRAPH_PLACES]
    has_neighbour = rows[:, 0] >= 0
    membership = _without_singles(np.where(has_neighbour, known, -1))
    _join(membership, rows, scores, quorum=0.5)
    rest = np.flatnonzero((membership < 0) & has_neighbour)
    membership[rest] = _leiden(rows, scores, rest) + membership.max(initial=-1) + 1
    membership = _without_singles(membership)
    _join(membership, rows, scores, quorum=0)
    return membership


def inherit_ids(membership: Array, old_ids: Array, last_id: int) -> Array:
    """Each document's cluster id. A community keeps the id it shares most members with."""
    both = (membership >= 0) & (old_ids >= 0)
    pairs = membership[both].astype(np.int64) << 32 | old_ids[both]
    pairs, overlaps = np.unique(pairs, return_counts=True)
    ids = np.full(membership.max(initial=-1) + 2, -1, np.int32)
    taken = set()
    for pair in pairs[np.argsort(-overlaps, kind="stable")].tolist():
        community, old_id = divmod(pair, 1 << 32)
        if ids[community] < 0 and old_id not in taken:
            ids[community] = old_id
            taken.add(old_id)
    present, firsts, sizes = np.unique(membership, return_index=True, return_counts=True)
    present = present[np.lexsort((firsts, -sizes))]
    unnamed = present[(present >= 0) & (ids[present] < 0)]
    ids[unnamed] = last_id + 1 + np.arange(len(unnamed))
    return ids[membership]


def _without_singles(membership: Array) -> Array:
    sizes = np.bincount(membership + 1)
    return np.where(sizes[membership + 1] > 1, membership, -1)


def _join(membership: Array, rows: Array, scores: Array, quorum: float) -> None:
    while (membership >= 0).any():
        waiting = np.flatnonzero(membership < 0)
        theirs = np.where(rows[waiting] >= 0, membership[rows[waiting]], -1)
        weights = scores[waiting] * (theirs >= 0)
        joins = weights.sum(axis=1) > quorum * scores[waiting].sum(axis=1)
        if not joins.any():
            return
        theirs, weights = theirs[joins], weights[joins]
        votes = ((theirs[:, :, None] == theirs[:, None, :]) * weights[:, None, :]).sum(axis=2)
        membership[waiting[joins]] = theirs[np.arange(len(theirs)), votes.argmax(axis=1)]


def _leiden(rows: Array, scores: Array, nodes: Array) -> Array:
    """Communities of the graph among `nodes`. A pair on both ends' lists weighs double."""
    positions = np.full(len(rows) + 1, -1, np.int32)
    positions[nodes] = np.arange(len(nodes))
    targets = positions[rows[nodes]]
    sources, places = np.nonzero(targets >= 0)
    if not len(sources):
        return np.arange(len(nodes))

    # Slow to import, and most nights do without them.
    from graspologic_native import leiden_csr
    from scipy.sparse import csr_array

    weights = scores[nodes][sources, places].astype(np.float64)
    graph = csr_array((weights, (sources, targets[sources, places])), (len(nodes), len(nodes)))
    graph = graph + graph.T
    offsets, others = graph.indptr.astype(np.int64), graph.indices.astype(np.int32)
    _, found = leiden_csr(offsets, others, graph.data, len(nodes), seed=_SEED)
    membership = np.empty(len(nodes), np.int64)
    membership[list(found)] = list(found.values())
    return membership
