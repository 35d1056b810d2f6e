"""Suffix-tree similarity (Potthast, §4.1), pair by pair."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from indexer.errors import UsageError
from indexer.methods.documents import Documents
from indexer.methods.options import Options
from indexer.methods.running import measure_of

MAX_COMPARED = 1000


def overlaps(
    documents: Documents, compared: Mapping[int, dict[str, str]], options: Options
) -> list[dict[str, Any]]:
    """Each pair of some named rows, in the tree of all the documents. The most similar first."""
    rows, names = list(compared), list(compared.values())
    if not 2 <= len(rows) <= MAX_COMPARED:
        raise UsageError(f"name 2 to {MAX_COMPARED:,} documents to compare, not {len(rows):,}")
    measure = measure_of(documents, options)
    held = measure.features.take(np.array(rows))
    shape = len(rows), held.values.max(initial=0) + 1
    edges = csr_array((np.ones(len(held.values), np.int64), held.values, held.offsets), shape)
    shared, sizes = (edges @ edges.T).toarray().tolist(), measure.sizes[rows].astype(int).tolist()
    size_of = max if measure.larger else min
    others = [{f"other_{name}": value for name, value in one.items()} for one in names]
    pairs = [
        {
            **names[one],
            **others[other],
            "similarity": shared[one][other] / (size_of(sizes[one], sizes[other]) or 1),
            "shared_edges": shared[one][other],
            "edges": sizes[one],
            "other_edges": sizes[other],
        }
        for one, other in combinations(range(len(rows)), 2)
    ]
    return sorted(pairs, key=lambda pair: -pair["similarity"])
