"""The search index: each term's documents, heaviest first."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from indexer.kernel import kernel
from indexer.ragged import Array, offsets_of
from indexer.similarity.weights import Weighted

_WEIGHT_BITS = 12
_HEAVIEST = (1 << _WEIGHT_BITS) - 1
# Ranges of terms are sorted one by one, each at the price of a pass over all vectors.
_RANGE_POSTINGS = 4_000_000
_MAX_RANGES = 8


@dataclass(frozen=True)
class SearchIndex:
    vectors: Weighted
    term_offsets: Array
    documents: Array  # per term, heaviest first
    weights: Array  # uint16, in coarse steps that serve for partial sums only
    ranks: Array  # Per row: its place in the order that breaks ties,
    by_rank: Array  # and the other way round.


def build_index(
    vectors: Weighted, tie_breakers: Array, mapper: Callable[..., Iterable[Any]] = map
) -> SearchIndex:
    """Equal weights go by `tie_breakers`, so that the first keys are not everybody's candidates."""
    by_rank = np.argsort(tie_breakers, kind="stable").astype(np.uint32)
    ranks = np.argsort(by_rank)
    rank_bits, size = len(vectors).bit_length(), len(vectors.terms)
    offsets = offsets_of(vectors.holders)
    documents, weights = np.empty(size, np.uint32), np.empty(size, np.uint16)

    def sort(terms: tuple[int, int]) -> None:
        """One sort of (term, lightness, rank) packed into an integer orders all postings."""
        start, end = offsets[terms[0]], offsets[terms[1]]
        packed = np.empty(end - start + 1, np.int64)
        _pack((vectors.offsets, vectors.terms, vectors.weights), terms, ranks, rank_bits, packed)
        packed[:-1].sort()
        _unpack(packed[:-1], by_rank, rank_bits, documents[start:end], weights[start:end])

    evenly = np.linspace(0, size, min(size // _RANGE_POSTINGS + 1, _MAX_RANGES) + 1)
    fitting = np.arange(0, vectors.term_count, 1 << 63 - _WEIGHT_BITS - rank_bits)
    borders = np.union1d(np.searchsorted(offsets, evenly), fitting)
    list(mapper(sort, pairwise(borders.tolist())))
    return SearchIndex(vectors, offsets, documents, weights, ranks, by_rank)


@kernel
def _pack(
    forward: tuple[Array, Array, Array],
    wanted: tuple[int, int],
    ranks: Array,
    rank_bits: int,
    packed: Array,
) -> None:
    offsets, terms, weights = forward
    count = np.uint64(0)
    for row in range(len(ranks)):
        for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            term = np.int64(terms[entry]) - wanted[0]
            lightness = np.int64((1 - weights[entry]) * (_HEAVIEST - 1))
            packed[count] = (term << _WEIGHT_BITS | lightness) << rank_bits | ranks[row]
            count += np.uint64(np.uint64(term) < np.uint64(wanted[1] - wanted[0]))


@kernel
def _unpack(
    packed: Array, by_rank: Array, rank_bits: int, documents: Array, weights: Array
) -> None:
    for posting in range(len(packed)):
        documents[posting] = by_rank[np.uint64(packed[posting] & (1 << rank_bits) - 1)]
        weights[posting] = ~packed[posting] >> rank_bits & _HEAVIEST
