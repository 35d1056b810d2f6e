"""k-means on points in a few dimensions."""

from typing import Any

import numpy as np
from scipy.sparse import csc_array

from indexer.ragged import Array

_TRIALS = 4  # Candidates for each further centre.
_BLOCK = 8192


def first_centres(points: Array, count: int, chance: np.random.Generator) -> Array:
    """Greedy k-means++. Fewer than `count` if the points have fewer distinct places."""
    squares = np.einsum("ij,ij->i", points, points)
    distances = np.full(len(points), 4.0)
    chosen: list[int] = []
    while len(chosen) < count and distances.max() > 1e-5:
        trials = chance.choice(len(points), _TRIALS, p=distances / distances.sum())
        theirs = squares[trials, None] + squares - 2 * points[trials] @ points.T
        theirs = np.minimum(theirs.clip(0), distances)
        best = theirs.sum(axis=1).argmin()
        distances = theirs[best]
        chosen.append(trials[best])
    return points[chosen]


def nearest(points: Array, centres: Array, bonuses: Any = None) -> Array:
    """`bonuses` is a sparse matrix of what comes off half the squared distance to each centre."""
    halves = np.einsum("ij,ij->i", centres, centres) / 2
    found = []
    for block in (slice(start, start + _BLOCK) for start in range(0, len(points), _BLOCK)):
        closeness = points[block] @ centres.T - halves
        if bonuses is not None:
            closeness += bonuses[block].toarray()
        found.append(closeness.argmax(axis=1))
    return np.concatenate(found)


def means(points: Array, groups: Array) -> tuple[Array, Array]:
    """The centres and sizes of the groups that have a point, in order of number."""
    sizes = np.bincount(groups)
    cells = np.ones(len(points), np.float32), groups, np.arange(len(points) + 1)
    sums = csc_array(cells, (len(sizes), len(points))) @ points
    return sums[sizes > 0] / sizes[sizes > 0, None].astype(np.float32), sizes[sizes > 0]


def settle(points: Array, centres: Array, rounds: int) -> tuple[Array, float]:
    """Lloyd's rounds. Returns the centres and the sum of squares that they explain."""
    for _ in range(rounds):
        before = centres
        centres, sizes = means(points, nearest(points, centres))
        if np.array_equal(before, centres):
            break
    return centres, float(sizes @ np.einsum("ij,ij->i", centres, centres))


def merged(points: Array, centres: Array) -> dict[int, Array]:
    """By number of centres, what is left as Ward's rule joins the two cheapest again and again."""
    centres, sizes = means(points, nearest(points, centres))
    steps = {len(centres): centres}
    while len(centres) > 1:
        products = centres @ centres.T
        costs = products.diagonal()[:, None] + products.diagonal() - 2 * products
        costs = costs / (1 / sizes[:, None] + 1 / sizes)
        np.fill_diagonal(costs, np.inf)
        pair = list(divmod(int(costs.argmin()), len(centres)))
        union = (sizes[pair] @ centres[pair] / sizes[pair].sum()).astype(np.float32)
        centres = np.vstack([np.delete(centres, pair, axis=0), union])
        sizes = np.append(np.delete(sizes, pair), sizes[pair].sum())
        steps[len(centres)] = centres
    return steps
