"""Measures of similarity in one form, so that a clustering method works with any of them."""

from dataclasses import dataclass

import numpy as np

from indexer.ragged import Array, Ragged, keep_values, owners, row_sums
from indexer.similarity.suffix_tree import SuffixTree
from indexer.similarity.tally import tally


@dataclass(frozen=True)
class Measure:
    """Two rows' similarity: their scalar product over the smaller or the larger of their sizes."""

    features: Ragged  # Distinct within a row.
    weights: Array  # Above 0.
    sizes: Array
    larger: bool = False

    def __len__(self) -> int:
        return len(self.features)


def shared(features: Ragged, sizes: Array | None = None, larger: bool = False) -> Measure:
    """The number of features in common. Over descriptors that is sim2."""
    sizes = np.ones(len(features)) if sizes is None else sizes.astype(np.float64)
    return Measure(features, np.ones(len(features.values)), sizes, larger)


def cosine(features: Ragged, weights: Array) -> Measure:
    offsets, kept = keep_values(features.offsets, weights > 0)
    weights = weights[kept].astype(np.float64)
    weights /= np.sqrt(row_sums(offsets, weights * weights))[owners(offsets)]
    return Measure(Ragged(offsets, features.values[kept]), weights, np.ones(len(features)))


def tfidf(terms: Ragged) -> tuple[Ragged, Array]:
    """Each document's distinct terms and their weights (Potthast, §2.1.1)."""
    counted = tally(terms.offsets, terms.values)
    idfs = np.log10(len(terms) / np.bincount(counted.numbers)[counted.numbers])
    return Ragged(counted.offsets, counted.numbers), counted.counts * idfs


def tree_overlap(tree: SuffixTree, larger: bool, terminals: bool) -> Measure:
    """The edges that two documents' subtrees share (§4.1). Each leads to an inner node."""
    return shared(tree.held(np.flatnonzero(tree.documents > 1)), tree.edges(terminals), larger)


def typicality(measure: Measure, membership: Array) -> Array:
    """The cosine of each row with the sum of its group's rows."""
    offsets, weights = measure.features.offsets, measure.weights
    groups = membership[owners(offsets)].astype(np.int64)
    pairs = groups << 32 | measure.features.values
    _, firsts, cells = np.unique(pairs, return_index=True, return_inverse=True)
    sums = np.bincount(cells, weights)
    squares = np.bincount(groups[firsts], sums * sums, len(membership))[membership]
    norms = np.sqrt(squares * row_sums(offsets, weights * weights))
    return row_sums(offsets, weights * sums[cells]) / np.where(norms > 0, norms, 1)
