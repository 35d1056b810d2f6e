"""Samples that depend on nothing but the order of the documents."""

from collections.abc import Sequence

import numpy as np

from indexer.ragged import Array


def spread(members: Sequence[int] | Array, count: int) -> Array:
    """Up to `count` of the members, at even steps from the first on."""
    count = min(count, len(members))
    return np.asarray(members, np.int64)[np.arange(count) * len(members) // max(count, 1)]
