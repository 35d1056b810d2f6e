"""Single-link clustering (Potthast, §2.1.2): the components of the similarity graph."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from indexer.ragged import Array
from indexer.similarity.all_pairs import exceeds, spanning_forest
from indexer.similarity.measures import Measure


def single_link(measure: Measure, threshold: float = 0, count: int = 1) -> Array:
    """Each row's component. Pairs strictly above `threshold` join, best first, down to `count`."""
    size, forest = len(measure), spanning_forest(measure)
    joins = min(int(exceeds(forest.similarities, threshold).sum()), max(size - count, 0))
    links = forest.sources[:joins], forest.targets[:joins]
    return connected_components(coo_array((np.ones(joins), links), (size, size)), False)[1]
