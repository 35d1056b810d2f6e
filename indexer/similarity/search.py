"""Find a document's likely neighbours at a bounded cost, and score them exactly.

Each term's postings are sorted by weight. A query reads a fixed number of them in all, shared
among its terms by squared weight, and rescores the documents with the best partial sums.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from indexer.ragged import Array, offsets_of
from indexer.similarity.weights import Weighted

# A book spreads its weight too thin for the budget, so it asks with its heaviest terms.
MAX_QUERY_TERMS = 300
# At least one posting besides the query's own, so that every shared term can yield a neighbour.
_MIN_READ = 2
_SHARING_ROUNDS = 3
_LEVEL_SHIFT = 17  # Leaves a float's exponent and six bits: steps of about 1%.
_BINS = 1 << 31 - _LEVEL_SHIFT
_WEIGHT_BITS = 12
_HEAVIEST = (1 << _WEIGHT_BITS) - 1
_UNIT = np.float32(1 << 30)


@dataclass(frozen=True)
class SearchIndex:
    vectors: Weighted
    term_offsets: Array
    documents: Array  # per term, heaviest first
    weights: Array  # uint16, in coarse steps that serve for partial sums only


def build_index(vectors: Weighted, tie_breakers: Array) -> SearchIndex:
    """Equal weights go by `tie_breakers`, so that the first keys are not everybody's candidates."""
    by_tie = np.argsort(tie_breakers, kind="stable").astype(np.uint32)
    ranks = np.argsort(by_tie)
    # One sort of (term, lightness, rank) packed into an integer orders all postings.
    packed, rank_bits = np.empty(len(vectors.terms), np.int64), len(vectors).bit_length()
    _pack((vectors.offsets, vectors.terms, vectors.weights), ranks, rank_bits, packed)
    packed.sort()
    lengths = np.zeros(vectors.term_count, np.int64)
    documents, weights = np.empty(len(packed), np.uint32), np.empty(len(packed), np.uint16)
    _unpack(packed, by_tie, rank_bits, lengths, documents, weights)
    return SearchIndex(vectors, offsets_of(lengths), documents, weights)


def search(index: SearchIndex, budget: int, rescored: int, queries: Array) -> tuple[Array, Array]:
    """Per query up to `rescored` other documents, padded with -1, and their cosines."""
    vectors = index.vectors
    starts, ends = vectors.offsets[queries], vectors.offsets[queries + 1]
    cutoffs = np.zeros(len(queries), np.float32)
    for long in np.flatnonzero(ends - starts > MAX_QUERY_TERMS):
        own = slice(starts[long], ends[long])
        terms = vectors.terms[own]
        weights = vectors.weights[own] * (
            index.term_offsets[terms + 1] - index.term_offsets[terms] > 1
        )
        cutoffs[long] = np.partition(weights, -MAX_QUERY_TERMS)[-MAX_QUERY_TERMS]
    found = np.full((len(queries), rescored), -1, np.int32)
    queries = queries.astype(np.int64)
    forward = vectors.offsets, vectors.terms, vectors.weights
    longest = int((ends - starts).max(initial=0))
    _propose(
        queries,
        cutoffs,
        forward,
        (index.term_offsets, index.documents, index.weights),
        budget,
        (*np.empty((2, longest), np.int64), np.empty(longest, np.float32)),
        (*np.zeros((2, len(vectors)), np.float32), np.empty(len(vectors) + 1, np.uint32)),
        np.zeros(_BINS, np.int32),
        found,
    )
    return found, cosines(vectors, queries, found)


def cosines(vectors: Weighted, queries: Array, found: Array) -> Array:
    """Of each query with its row of other documents, which is padded with -1."""
    scores = np.zeros(found.shape, np.float32)
    forward = vectors.offsets, vectors.terms, vectors.weights
    _rescore(queries, forward, np.zeros(vectors.term_count, np.float32), found, scores)
    return scores


@njit(cache=True, nogil=True)
def _pack(forward: tuple[Array, Array, Array], ranks: Array, rank_bits: int, packed: Array) -> None:
    offsets, terms, weights = forward
    for row in range(len(ranks)):
        for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            lightness = np.int64((1 - weights[entry]) * (_HEAVIEST - 1))
            packed[entry] = (terms[entry] << _WEIGHT_BITS | lightness) << rank_bits | ranks[row]


@njit(cache=True, nogil=True)
def _unpack(
    packed: Array, by_tie: Array, rank_bits: int, lengths: Array, documents: Array, weights: Array
) -> None:
    for posting in range(len(packed)):
        documents[posting] = by_tie[np.uint64(packed[posting] & (1 << rank_bits) - 1)]
        weights[posting] = ~packed[posting] >> rank_bits & _HEAVIEST
        lengths[np.uint64(packed[posting] >> rank_bits + _WEIGHT_BITS)] += 1


@njit(cache=True, nogil=True)
def _propose(
    queries: Array,
    cutoffs: Array,
    forward: tuple[Array, Array, Array],
    inverted: tuple[Array, Array, Array],
    budget: int,
    per_term: tuple[Array, Array, Array],
    per_document: tuple[Array, Array, Array],
    histogram: Array,
    found: Array,
) -> None:
    offsets, terms, weights = forward
    term_offsets, documents, posting_weights = inverted
    starts, lengths, asked = per_term
    sums, partial, touched = per_document
    levels = partial.view(np.uint32)
    for row in range(len(queries)):
        query = queries[row]
        size = 0
        for entry in range(offsets[query], offsets[query + 1]):
            starts[size] = term_offsets[terms[entry]]
            lengths[size] = term_offsets[terms[entry] + 1] - starts[size]
            asked[size] = weights[entry]
            size += (weights[entry] >= cutoffs[row]) & (lengths[size] > 1)

        # Postings to read per unit of squared weight. Short lists leave their share to the rest.
        rate = np.float32(0)
        for _ in range(_SHARING_ROUNDS):
            spare, mass = budget, np.float32(0)
            for term in range(size):
                square = asked[term] * asked[term]
                is_short = np.float32(lengths[term]) <= rate * square
                spare -= lengths[term] * is_short
                mass += square * np.float32(not is_short)
            if mass > 0:
                rate = np.float32(spare) / mass

        count = np.uint64(0)
        sums[query] = 1  # Never counted as newly touched, so never proposed.
        for term in range(size):
            weight, start = asked[term], np.uint64(starts[term])
            share = _MIN_READ + np.int64(rate * weight * weight)
            read = np.uint64(share if share < lengths[term] else lengths[term])
            for posting in range(start, start + read):
                document = documents[posting]
                before = sums[document]
                touched[count] = document
                count += np.uint64(before == 0)
                sums[document] = before + weight * np.float32(posting_weights[posting])
        sums[query] = 0

        # Pick the best sums with a histogram of their leading bits, which is cheaper than a heap.
        border = np.uint32(0)
        for candidate in range(count):
            partial[candidate] = sums[touched[candidate]]
            sums[touched[candidate]] = 0
        for candidate in range(count):
            level = np.uint32(levels[candidate] >> _LEVEL_SHIFT)
            histogram[level] += 1
            border = level if level > border else border
        cut, room, above = np.int64(border), found.shape[1], 0
        while count and histogram[cut] < room and above + histogram[cut] < count:
            room -= histogram[cut]
            above += histogram[cut]
            cut -= 1
        taken = 0
        for candidate in range(count):
            level = np.uint32(levels[candidate] >> _LEVEL_SHIFT)
            histogram[level] = 0
            if level >= cut and (level > cut or room > 0):
                room -= level == cut
                found[row, taken] = touched[candidate]
                taken += 1


@njit(cache=True, nogil=True)
def _rescore(
    queries: Array, forward: tuple[Array, Array, Array], dense: Array, found: Array, scores: Array
) -> None:
    offsets, terms, weights = forward
    for row in range(len(queries)):
        first, last = offsets[queries[row]], offsets[queries[row] + 1]
        for entry in range(first, last):
            dense[terms[entry]] = weights[entry] * _UNIT
        for place in range(found.shape[1]):
            other = found[row, place]
            if other < 0:
                break
            # In integers the sum is the same in any order, so both ends get the same score.
            total = np.int32(0)
            for position in range(np.uint64(offsets[other]), np.uint64(offsets[other + 1])):
                total = np.int32(total + np.int32(dense[terms[position]] * weights[position]))
            scores[row, place] = total / _UNIT if total < _UNIT else 1
        for entry in range(first, last):
            dense[terms[entry]] = 0
