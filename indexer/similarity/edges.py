"""Edges: the candidate pairs that share enough descriptors (Quasthoff and Wolff, §5 and §6)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numba import njit

from indexer.ragged import Array, offsets_of, owners
from indexer.similarity.vectors import Vectors
from indexer.workers import Workers

# The columns of an array of edges.
SOURCE, TARGET, SIM1, SIM2, SIM2_WEIGHTED = range(5)

_CLASS_BITS = 8
_DOCUMENT_BITS = 28
_BUFFER_EDGES = 1 << 18


@dataclass(frozen=True)
class _Postings:
    """Productive descriptors by document and by term, and unproductive ones by document."""

    productive: Vectors
    unproductive: Vectors
    term_offsets: Array
    documents: Array
    classes: Array


def find_edges(
    descriptors: Vectors, productive: Array, sources: Array, min_sim2: int, workers: Workers
) -> Iterator[Array]:
    """Every edge with an end among `sources`, once, in blocks. Documents are row numbers."""
    is_source = np.zeros(len(descriptors), bool)
    is_source[sources] = True
    postings = _invert(descriptors, productive)
    for blocks in workers.map(partial(_shard, postings, is_source, min_sim2), sources):
        yield from blocks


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
        pairs.append(found[:, SOURCE].astype(np.int64) << _DOCUMENT_BITS | found[:, TARGET])
        found[:, :SIM1] = holders[found[:, :SIM1]]
        edges.append(found)
    lost = np.isin(pairs[0], pairs[1], assume_unique=True, invert=True)
    gained = np.isin(pairs[1], pairs[0], assume_unique=True, invert=True)
    return edges[0][lost], edges[1][gained]


def _invert(descriptors: Vectors, productive: Array) -> _Postings:
    proposes = productive[descriptors.terms]
    rare = descriptors.where(proposes)
    packed = rare.terms.astype(np.int64) << _DOCUMENT_BITS | owners(rare.offsets)
    packed = np.sort(packed << _CLASS_BITS | rare.classes)
    return _Postings(
        rare,
        descriptors.where(~proposes),
        offsets_of(np.bincount(rare.terms, minlength=len(productive))),
        (packed >> _CLASS_BITS & (1 << _DOCUMENT_BITS) - 1).astype(np.uint32),
        packed.astype(np.uint8),
    )


def _shard(postings: _Postings, is_source: Array, min_sim2: int, sources: Array) -> list[Array]:
    rare, common = postings.productive, postings.unproductive
    documents = len(is_source)
    arguments = (
        (rare.offsets, rare.terms, rare.classes),
        (common.offsets, common.terms, common.classes),
        (postings.term_offsets, postings.documents, postings.classes),
        is_source,
        min_sim2,
        np.zeros((documents, 3), np.int32),
        np.empty(documents + 1, np.uint32),
        np.zeros(len(postings.term_offsets), np.uint8),
    )
    buffer = np.empty((documents + _BUFFER_EDGES, 5), np.int32)
    blocks = []
    sources = sources.astype(np.int64)
    while len(sources):
        done, count = _compare(sources, *arguments, buffer)
        blocks.append(buffer[:count].copy())
        sources = sources[done:]
    return blocks


@njit(cache=True, nogil=True)
def _compare(
    sources: Array,
    productive: tuple[Array, Array, Array],
    unproductive: tuple[Array, Array, Array],
    inverted: tuple[Array, Array, Array],
    is_source: Array,
    min_sim2: int,
    sums: Array,
    candidates: Array,
    own_classes: Array,
    edges: Array,
) -> tuple[int, int]:
    """Fill `edges` while one more source surely fits. Returns sources done and edges written."""
    offsets, terms, classes = productive
    common_offsets, common_terms, common_classes = unproductive
    term_offsets, documents, posting_classes = inverted
    done = written = 0
    while done < len(sources) and written + len(is_source) <= len(edges):
        source = sources[done]
        done += 1
        found = 0
        for entry in range(offsets[source], offsets[source + 1]):
            own = np.int32(classes[entry])
            for posting in range(term_offsets[terms[entry]], term_offsets[terms[entry] + 1]):
                target = documents[posting]
                if target <= source and is_source[target]:
                    continue
                other = np.int32(posting_classes[posting])
                candidates[found] = target
                found += sums[target, 1] == 0
                sums[target, 0] += own * other
                sums[target, 1] += 1
                sums[target, 2] += own if own < other else other

        first, last = common_offsets[source], common_offsets[source + 1]
        for entry in range(first, last):
            own_classes[common_terms[entry]] = common_classes[entry]
        for candidate in range(found):
            target = candidates[candidate]
            sim1, sim2, weighted = sums[target, 0], sums[target, 1], sums[target, 2]
            sums[target, 0] = sums[target, 1] = sums[target, 2] = 0
            if sim2 + last - first < min_sim2:
                continue
            for entry in range(common_offsets[target], common_offsets[target + 1]):
                own = np.int32(own_classes[common_terms[entry]])
                other = np.int32(common_classes[entry])
                sim1 += own * other
                sim2 += own > 0
                weighted += own if own < other else other
            if sim2 >= min_sim2:
                edges[written, SOURCE] = source
                edges[written, TARGET] = target
                edges[written, SIM1] = sim1
                edges[written, SIM2] = sim2
                edges[written, SIM2_WEIGHTED] = weighted
                written += 1
        for entry in range(first, last):
            own_classes[common_terms[entry]] = 0
    return done, written
