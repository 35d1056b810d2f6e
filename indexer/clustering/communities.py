"""Votes and communities in the neighbour graph. A membership has a number per document, or -1."""

import numpy as np
lazy from graspologic_native import leiden_csr

from indexer.ragged import Array, offsets_of
from indexer.similarity.neighbours import Neighbours

_PLACES = 10
_SEED = 1


def graph_of(lists: Neighbours) -> Neighbours:
    """The head of each list, with scores that sum to 1: each document has one vote."""
    scores = lists.scores[:, :_PLACES]
    return Neighbours(lists.rows[:, :_PLACES], scores / scores.sum(axis=1).clip(1e-12)[:, None])


def around(graph: Neighbours, membership: Array, nodes: Array) -> Array:
    """A row per node: the memberships of its neighbours."""
    rows = graph.rows[nodes]
    return np.where(rows >= 0, membership[rows], -1)


def support(graph: Neighbours, membership: Array, nodes: Array) -> Array:
    """The share of each node's vote that goes to its own community."""
    is_alike = around(graph, membership, nodes) == membership[nodes, None]
    return (graph.scores[nodes] * is_alike).sum(axis=1)


def vote(graph: Neighbours, theirs: Array, nodes: Array) -> tuple[Array, Array]:
    """Of each row of `theirs`, the community with the most weight, or -1; and that weight."""
    weights = graph.scores[nodes] * (theirs >= 0)
    sums = ((theirs[:, :, None] == theirs[:, None, :]) * weights[:, None, :]).sum(axis=2)
    return theirs[np.arange(len(nodes)), sums.argmax(axis=1)], sums.max(axis=1)


def join(graph: Neighbours, membership: Array, nodes: Array, within: Array | None = None) -> Array:
    """Let the nodes join their neighbours, wave after wave. Returns those that none reaches.

    With `within`, only neighbours that have the node's number in it count.
    """
    while len(nodes):
        theirs = around(graph, membership, nodes)
        if within is not None:
            theirs[around(graph, within, nodes) != within[nodes, None]] = -1
        membership[nodes] = vote(graph, theirs, nodes)[0]
        if (membership[nodes] < 0).all():
            break
        nodes = nodes[membership[nodes] < 0]
    return nodes


def modularity(graph: Neighbours, membership: Array, nodes: Array) -> float:
    """How much more of the nodes' votes stays in their communities than chance would keep."""
    shares = np.bincount(membership[nodes]) / len(nodes)
    return float(support(graph, membership, nodes).mean() - shares @ shares)


def leiden(graph: Neighbours, nodes: Array, resolution: float = 1) -> Array:
    """Communities among the nodes, which are ascending. They are numbered from the largest."""
    rows, count = graph.rows[nodes], len(nodes)
    positions = np.searchsorted(nodes, rows).clip(max=count - 1)
    sources, places = np.nonzero(nodes[positions] == rows)
    if not len(sources):
        return np.arange(count)
    targets, scores = positions[sources, places], graph.scores[nodes][sources, places]
    both_ways = np.append(sources * count + targets, targets * count + sources)
    pairs, numbers = np.unique(both_ways, return_inverse=True)
    weights = np.bincount(numbers, np.tile(scores, 2))
    offsets = offsets_of(np.bincount(pairs // count, minlength=count))
    others = (pairs % count).astype(np.int32)
    _, found = leiden_csr(offsets, others, weights, count, resolution, seed=_SEED)
    membership = np.empty(count, np.int64)
    membership[list(found)] = list(found.values())
    return by_size(membership)


def by_size(membership: Array) -> Array:
    """Number the communities from 0, the largest first and ties by their first members."""
    _, firsts, numbers, sizes = np.unique(membership, True, True, True)
    return np.argsort(np.lexsort((firsts, -sizes)))[numbers]


def members_of(membership: Array) -> dict[int, Array]:
    """The ascending members of each community, by ascending number."""
    order = np.flatnonzero(membership >= 0)
    order = order[np.argsort(membership[order], kind="stable")]
    numbers, firsts = np.unique(membership[order], return_index=True)
    return dict(zip(numbers.tolist(), np.split(order, firsts)[1:], strict=True))
