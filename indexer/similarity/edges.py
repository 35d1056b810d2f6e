"""Edges: the candidate pairs that share enough descriptors (Quasthoff and Wolff, §5 and §6)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from indexer.kernel import kernel
from indexer.ragged import Array, offsets_of, owners
from indexer.similarity.vectors import Vectors
from indexer.workers import Workers

# The columns of an array of edges.
SOURCE, TARGET, SIM1, SIM2, SIM2_WEIGHTED = range(5)

_BUFFER_EDGES = 1 << 18
# A document's unproductive terms each set one bit among this many 64-bit words.
_SKETCH_WORDS = 4


@dataclass(frozen=True)
class _Documents:
    """Their descriptors, and a sketch of the unproductive ones that bounds how many two share."""

    descriptors: Vectors
    sketches: Array
    collisions: Array  # How many more unproductive terms a document has than bits in its sketch.

    def take(self, rows: Array) -> _Documents:
        return _Documents(self.descriptors.take(rows), self.sketches[rows], self.collisions[rows])

    def arrays(self) -> tuple[Array, ...]:
        held = self.descriptors
        return held.offsets, held.terms, held.classes, self.sketches, self.collisions


@dataclass(frozen=True)
class _Partition:
    """The documents from row `first` on, and the postings of their productive terms, in order."""

    first: int
    documents: tuple[Array, ...]
    is_source: Array
    term_offsets: Array
    postings: Array


def find_edges(
    descriptors: Vectors, productive: Array, sources: Array, min_sim2: int, workers: Workers
) -> Iterator[Array]:
    """Every edge with an end among `sources`, once, in blocks. Documents are row numbers.

    Of two sources, the lower is the edge's source.
    """
    is_source = np.zeros(len(descriptors), bool)
    is_source[sources] = True
    documents = _sketched(descriptors, productive)
    proposes = np.zeros_like(productive)
    proposes[descriptors.take(sources).terms] = True
    cut = partial(_partition, documents, productive & proposes, is_source)
    with workers.machines.partition(cut, len(descriptors)) as each:
        for found in workers.map(
            lambda rows: each(_shard, rows, documents.take(rows).arrays(), min_sim2), sources
        ):
            yield from chain.from_iterable(found)


def crossed_edges(
    descriptors: Vectors, among: Array, before: Array, after: Array, min_sim2: int, workers: Workers
) -> tuple[Array, Array]:
    """The edges lost and gained when the productive terms change from `before` to `after`.

    Only a pair that shares a term which crossed the ceiling can differ, so only the documents
    with such a term are compared, and of them only those marked in `among`.
    """
    crossed = (before != after)[descriptors.terms]
    holders = np.unique(owners(descriptors.offsets)[crossed])
    holders = holders[among[holders]]
    held = descriptors.take(holders)
    edges, pairs = [], []
    for productive in before, after:
        blocks = find_edges(held, productive, np.arange(len(holders)), min_sim2, workers)
        found = np.concatenate([np.empty((0, 5), np.int32), *blocks])
        pairs.append(found[:, SOURCE].astype(np.int64) << 32 | found[:, TARGET])
        found[:, :SIM1] = holders[found[:, :SIM1]]
        edges.append(found)
    lost = np.isin(pairs[0], pairs[1], assume_unique=True, invert=True)
    gained = np.isin(pairs[1], pairs[0], assume_unique=True, invert=True)
    return edges[0][lost], edges[1][gained]


def _sketched(descriptors: Vectors, productive: Array) -> _Documents:
    common = descriptors.where(~productive[descriptors.terms])
    bits = (np.cumsum(~productive)[common.terms] % (64 * _SKETCH_WORDS)).astype(np.uint64)
    sketches = np.zeros((len(descriptors), _SKETCH_WORDS), np.uint64)
    np.bitwise_or.at(sketches, (owners(common.offsets), bits >> 6), np.uint64(1) << (bits & 63))
    collisions = np.diff(common.offsets) - np.bitwise_count(sketches).sum(axis=1, dtype=np.int64)
    return _Documents(descriptors, sketches, collisions.astype(np.int32))


def _partition(
    documents: _Documents, proposes: Array, is_source: Array, first: int, last: int
) -> _Partition:
    own = documents.take(np.arange(first, last))
    rare = own.descriptors.where(proposes[own.descriptors.terms])
    postings = np.sort(rare.terms.astype(np.int64) << 32 | owners(rare.offsets)).astype(np.uint32)
    term_offsets = offsets_of(np.bincount(rare.terms, minlength=len(proposes)))
    return _Partition(first, own.arrays(), is_source[first:last], term_offsets, postings)


def _shard(part: _Partition, rows: Array, sources: tuple[Array, ...], min_sim2: int) -> list[Array]:
    size, rows = len(part.is_source), rows.astype(np.int64) - part.first
    arguments = (
        rows,
        sources,
        part.documents,
        (part.term_offsets, part.postings),
        part.is_source,
        # Then a pair is always its lower row's to find, and half of each list goes unread.
        bool(part.is_source.all()),
        min_sim2,
        (np.zeros(size, np.int32), np.empty(size + 1, np.uint32)),
        np.zeros(len(part.term_offsets), np.uint8),
    )
    buffer = np.empty((size + _BUFFER_EDGES, 5), np.int32)
    blocks, done = [], 0
    while done < len(rows):
        done, count = _compare(done, *arguments, buffer)
        blocks.append(buffer[:count] + np.array([part.first, part.first, 0, 0, 0], np.int32))
    return blocks


@kernel
def _compare(
    done: int,
    rows: Array,
    sources: tuple[Array, Array, Array, Array, Array],
    targets: tuple[Array, Array, Array, Array, Array],
    inverted: tuple[Array, Array],
    is_source: Array,
    only_higher: bool,
    min_sim2: int,
    scratch: tuple[Array, Array],
    own_classes: Array,
    edges: Array,
) -> tuple[int, int]:
    """Fill `edges` while one more source surely fits. Returns sources done and edges written."""
    own_offsets, own_terms, given_classes, own_sketches, own_collisions = sources
    offsets, terms, classes, sketches, collisions = targets
    term_offsets, postings = inverted
    shared, candidates = scratch
    written = 0
    while done < len(rows) and written + len(is_source) <= len(edges):
        source, found = rows[done], np.uint64(0)
        floor = source if only_higher else -1
        for entry in range(own_offsets[done], own_offsets[done + 1]):
            term = own_terms[entry]
            own_classes[term] = given_classes[entry]
            for posting in range(term_offsets[term + 1] - 1, term_offsets[term] - 1, -1):
                target = postings[np.uint64(posting)]
                if target <= floor:
                    break
                candidates[found] = target
                found += np.uint64(shared[target] == 0)
                shared[target] += 1

        sketch, unproductive = own_sketches[done], np.int64(own_collisions[done])
        for word in range(_SKETCH_WORDS):
            unproductive += _ones(sketch[word])
        for candidate in range(found):
            target = candidates[candidate]
            missing = min_sim2 - shared[target]
            shared[target] = 0
            if missing > unproductive:
                continue
            for word in range(_SKETCH_WORDS):
                missing -= _ones(sketch[word] & sketches[target, word])
            if missing > own_collisions[done] or missing > collisions[target]:
                continue
            sim1 = sim2 = weighted = np.int64(0)
            for position in range(np.uint64(offsets[target]), np.uint64(offsets[target + 1])):
                own, other = own_classes[np.uint32(terms[position])], classes[position]
                sim1 += np.int64(own) * np.int64(other)
                sim2 += own > 0
                weighted += np.int64(own if own < other else other)
            if sim2 >= min_sim2 and (target > source or not is_source[target]):
                edges[written, SOURCE] = source
                edges[written, TARGET] = target
                edges[written, SIM1] = sim1
                edges[written, SIM2] = sim2
                edges[written, SIM2_WEIGHTED] = weighted
                written += 1
        for entry in range(own_offsets[done], own_offsets[done + 1]):
            own_classes[own_terms[entry]] = 0
        done += 1
    return done, written


@intrinsic
def _ones(context: Any, word: Any) -> Any:
    """The number of set bits in a 64-bit word, as one instruction."""
    return types.int64(word), lambda context, builder, signature, values: builder.ctpop(values[0])
