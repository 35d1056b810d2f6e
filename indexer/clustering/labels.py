"""The terms that say what a cluster is about."""

from collections.abc import Sequence

import numpy as np

from indexer.hashing import number
from indexer.ragged import Array
from indexer.similarity.weights import Weighted

LABEL_TERMS = 3
# More than a label needs, since some are numbers or single letters.
KEY_TERMS = 12
SAMPLED_MEMBERS = 150


def key_terms(
    weighted: Weighted, frequencies: Array, term_ids: Array, membership: Array, tie_breakers: Array
) -> dict[int, list[int]]:
    """Per cluster the ids of its best terms: heavy in its members, and seldom found outside it."""
    members = np.flatnonzero(membership >= 0)
    members = members[np.lexsort((tie_breakers[members], membership[members]))]
    sample = members[_places(membership[members]) < SAMPLED_MEMBERS]
    sampled = weighted.take(sample)
    offsets, terms, weights = sampled.offsets, sampled.terms, sampled.weights
    clusters = np.repeat(membership[sample], np.diff(offsets))

    pairs, firsts = number(term_ids[terms] + clusters)
    terms, clusters, holders = terms[firsts], clusters[firsts], np.bincount(pairs)
    sizes = np.bincount(membership[members])[clusters]
    inside = holders * sizes / np.minimum(sizes, SAMPLED_MEMBERS)
    precision = np.minimum(inside / frequencies[terms], 1)
    scores = np.bincount(pairs, weights) * np.sqrt(precision)

    best = np.flatnonzero(holders > 1)
    best = best[np.lexsort((term_ids[terms[best]], -scores[best], clusters[best]))]
    best = best[_places(clusters[best]) < KEY_TERMS]
    found: dict[int, list[int]] = {cluster: [] for cluster in np.unique(clusters).tolist()}
    for cluster, term_id in zip(
        clusters[best].tolist(), term_ids[terms[best]].tolist(), strict=True
    ):
        found[cluster].append(term_id)
    return found


def label(spellings: Sequence[str]) -> str:
    """Join the first few spellings, preferring words to numbers and single letters."""
    words = [spelling for spelling in spellings if sum(map(str.isalpha, spelling)) > 1]
    return ", ".join((words or spellings)[:LABEL_TERMS])


def _places(groups: Array) -> Array:
    """Each element's place within its run of equal, sorted values."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)
