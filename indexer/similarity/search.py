"""Find a document's likely neighbours at a bounded cost, and score them exactly.

Each term's postings are sorted by weight. A query reads a fixed number of them in all, shared
among its terms by squared weight, and rescores the documents with the best partial sums. Both
steps are put to each partition of the documents, and come out the same however those are cut.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from indexer.kernel import kernel
from indexer.ragged import Array
from indexer.similarity.postings import SearchIndex
from indexer.similarity.weights import Weighted
from indexer.workers import Partitions, whole

# A book spreads its weight too thin for the budget, so it asks with its heaviest terms.
MAX_QUERY_TERMS = 300
# At least one posting besides the query's own, so that every shared term can yield a neighbour.
_MIN_READ = 2
_SHARING_ROUNDS = 3
_LEVEL_SHIFT = 17  # Leaves a float's exponent and six bits: steps of about 1%.
_BINS = 1 << 31 - _LEVEL_SHIFT
_UNIT = np.float32(1 << 30)
_LINE = 16  # Four-byte values in a line of the processor's cache.
_LISTS_AHEAD = 8
_VECTORS_AHEAD = 2


@dataclass(frozen=True)
class Partition:
    """The documents from row `first` on, with their postings."""

    first: int
    vectors: Weighted
    ranks: Array
    documents: Array
    weights: Array
    positions: Array | None  # Of the postings in the whole index, unless these are all of them.


def partition(index: SearchIndex, first: int, last: int) -> Partition:
    if last - first == len(index.vectors):
        return Partition(0, index.vectors, index.ranks, index.documents, index.weights, None)
    positions = np.flatnonzero((index.documents >= first) & (index.documents < last))
    postings = index.documents[positions] - np.uint32(first), index.weights[positions]
    vectors = index.vectors.take(np.arange(first, last))
    return Partition(first, vectors, index.ranks[first:last], *postings, positions)


def search(
    index: SearchIndex, budget: int, rescored: int, queries: Array, each: Partitions | None = None
) -> tuple[Array, Array]:
    """Per query up to `rescored` other documents, padded with -1, and their cosines."""
    each = each or whole(partition(index, 0, len(index.vectors)))
    asked = index.vectors.take(queries)
    spans = _spans(index, asked, budget)
    keys = np.hstack(each(_proposals, queries, asked.offsets, asked.weights, spans, rescored))
    keys = np.sort(keys, axis=1)[:, : -rescored - 1 : -1]
    found = np.where(keys, index.by_rank[keys.astype(np.uint32)].view(np.int32), -1)
    return found, np.sum(each(_cosines, asked, found), axis=0)


def cosines(vectors: Weighted, queries: Array, found: Array) -> Array:
    """Of each query with its row of other documents, which is padded with -1."""
    return _rescored(vectors, 0, vectors.take(queries), found)


def _spans(index: SearchIndex, asked: Weighted, budget: int) -> Array:
    """Per term of each query: where its postings start in the index, and where to stop reading."""
    spans = index.term_offsets[np.stack([asked.terms, asked.terms + 1])]
    weights = asked.weights * (spans[1] - spans[0] > 1)
    for long in np.flatnonzero(np.diff(asked.offsets) > MAX_QUERY_TERMS):
        own = weights[asked.offsets[long] : asked.offsets[long + 1]]
        own[own < np.partition(own, -MAX_QUERY_TERMS)[-MAX_QUERY_TERMS]] = 0
    _share(asked.offsets, weights, budget, spans[0], spans[1])
    return spans


def _proposals(
    part: Partition, queries: Array, offsets: Array, weights: Array, spans: Array, wanted: int
) -> Array:
    """Per query the best documents here, each as its partial sum's bits and its rank, or 0."""
    if part.positions is not None:
        spans = np.searchsorted(part.positions, spans)
    keys, size = np.zeros((len(queries), wanted), np.int64), len(part.vectors)
    _propose(
        queries.astype(np.int64) - part.first,
        (offsets, weights, spans[0], spans[1]),
        (part.documents, part.weights, part.ranks),
        (np.zeros(size, np.float32), np.empty(size, np.float32), np.empty(size + 1, np.uint32)),
        np.zeros(_BINS, np.int32),
        keys,
    )
    return keys


def _cosines(part: Partition, asked: Weighted, found: Array) -> Array:
    return _rescored(part.vectors, part.first, asked, found)


def _rescored(vectors: Weighted, first: int, asked: Weighted, found: Array) -> Array:
    """0 for a document that is not among `vectors`, which start at row `first`."""
    scores, dense = np.zeros(found.shape, np.float32), np.zeros(vectors.term_count, np.float32)
    rows = found.astype(np.int64) - first
    rows[(rows < 0) | (rows >= len(vectors))] = len(vectors)
    ends = vectors.offsets[np.minimum(rows + 1, len(vectors))]
    queries = asked.offsets, asked.terms, asked.weights
    _rescore(queries, vectors.offsets[rows], ends, vectors.terms, vectors.weights, dense, scores)
    return scores


@intrinsic
def _prefetch(context: Any, array: Any, position: Any) -> Any:
    """Ask for an element that will soon be read. A position outside the array does no harm."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        byte, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [byte, number, number, number])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [byte], kind)
        address = builder.bitcast(builder.gep(data, [values[1]]), byte)
        builder.call(hint, [address, number(0), number(3), number(1)])  # Read, keep, data.

    return types.void(array, types.int64), emit


@kernel
def _share(offsets: Array, weights: Array, budget: int, starts: Array, ends: Array) -> None:
    """Cut each list to its share of the budget. Short lists leave their share to the rest."""
    for query in range(len(offsets) - 1):
        first, last = np.uint64(offsets[query]), np.uint64(offsets[query + 1])
        rate = np.float32(0)  # Postings to read per unit of squared weight.
        for _ in range(_SHARING_ROUNDS):
            spare, mass = budget, np.float32(0)
            for entry in range(first, last):
                square, length = weights[entry] * weights[entry], ends[entry] - starts[entry]
                is_short = np.float32(length) <= rate * square
                spare -= length * is_short
                mass += square * np.float32(not is_short)
            if mass > 0:
                rate = np.float32(spare) / mass
        for entry in range(first, last):
            share = _MIN_READ + np.int64(rate * weights[entry] * weights[entry])
            end = starts[entry] + share * (weights[entry] > 0)
            ends[entry] = end if end < ends[entry] else ends[entry]


@kernel
def _propose(
    queries: Array,
    asked: tuple[Array, Array, Array, Array],
    held: tuple[Array, Array, Array],
    per_document: tuple[Array, Array, Array],
    histogram: Array,
    keys: Array,
) -> None:
    offsets, weights, starts, ends = asked
    documents, posting_weights, ranks = held
    sums, partial, touched = per_document
    bits = partial.view(np.uint32)
    for row in range(len(queries)):
        is_held = 0 <= queries[row] < len(sums)
        if is_held:
            sums[queries[row]] = 1  # Never counted as newly touched, so never proposed.
        count = np.uint64(0)
        for entry in range(offsets[row], offsets[row + 1]):
            if entry + _LISTS_AHEAD < len(starts):
                _prefetch(documents, starts[entry + _LISTS_AHEAD])
                _prefetch(documents, starts[entry + _LISTS_AHEAD] + _LINE)
                _prefetch(posting_weights, starts[entry + _LISTS_AHEAD])
            weight = weights[entry]
            for posting in range(np.uint64(starts[entry]), np.uint64(ends[entry])):
                document = documents[posting]
                before = sums[document]
                touched[count] = document
                count += np.uint64(before == 0)
                sums[document] = before + weight * np.float32(posting_weights[posting])
        if is_held:
            sums[queries[row]] = 0

        # Pick the best sums with a histogram of their leading bits, which is cheaper than a heap.
        top = np.uint32(0)
        for candidate in range(count):
            partial[candidate] = sums[touched[candidate]]
            sums[touched[candidate]] = 0
        for candidate in range(count):
            level = np.uint32(bits[candidate] >> _LEVEL_SHIFT)
            histogram[level] += 1
            top = level if level > top else top
        cut, above, last = np.int64(top), 0, keys.shape[1] - 1
        while above + histogram[cut] < count and above + histogram[cut] <= last:
            above += histogram[cut]
            cut -= 1
        taken = 0
        for candidate in range(count):
            level = np.uint32(bits[candidate] >> _LEVEL_SHIFT)
            histogram[level] = 0
            if level < cut:
                continue
            key = np.int64(bits[candidate]) << 32 | ranks[touched[candidate]]
            if level > cut:
                keys[row, taken] = key
                taken += 1
            elif key > keys[row, last]:  # Those at the cut compete for the places that are left.
                place = last
                while place > above and keys[row, place - 1] < key:
                    keys[row, place] = keys[row, place - 1]
                    place -= 1
                keys[row, place] = key


@kernel
def _rescore(
    queries: tuple[Array, Array, Array],
    starts: Array,
    ends: Array,
    terms: Array,
    weights: Array,
    dense: Array,
    scores: Array,
) -> None:
    offsets, own_terms, own_weights = queries
    for row in range(len(scores)):
        for entry in range(offsets[row], offsets[row + 1]):
            dense[own_terms[entry]] = own_weights[entry] * _UNIT
        for place in range(scores.shape[1]):
            ahead = place + _VECTORS_AHEAD
            if ahead < scores.shape[1]:
                line, end = starts[row, ahead], ends[row, ahead]
                while line < end and line < starts[row, ahead] + MAX_QUERY_TERMS:
                    _prefetch(terms, line)
                    _prefetch(weights, line)
                    line += _LINE
            # In integers the sum is the same in any order, so both ends get the same score.
            total = np.int32(0)
            for position in range(np.uint64(starts[row, place]), np.uint64(ends[row, place])):
                total = np.int32(total + np.int32(dense[terms[position]] * weights[position]))
            scores[row, place] = total / _UNIT if total < _UNIT else 1
        for entry in range(offsets[row], offsets[row + 1]):
            dense[own_terms[entry]] = 0
