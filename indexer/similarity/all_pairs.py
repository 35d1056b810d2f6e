"""Compare every pair of rows under a measure, exactly, without ever holding the pairs."""

from dataclasses import dataclass

import numpy as np

from indexer.errors import UsageError
from indexer.kernel import kernel
from indexer.ragged import Array, offsets_of, owners
from indexer.similarity.measures import Measure
from indexer.similarity.neighbours import Neighbours

# A step adds one shared feature to one pair.
MAX_STEPS = 30_000_000_000
# Rounding keeps a cosine of exactly 0.5 from passing for more than that.
_DIGITS = 12


@dataclass(frozen=True)
class Forest:
    """Links that join any two rows at the highest level at which a chain of pairs does."""

    sources: Array
    targets: Array
    similarities: Array  # Above 0, highest first.


def exceeds(similarities: Array, threshold: float) -> Array:
    return similarities > np.round(threshold, _DIGITS)


def spanning_forest(measure: Measure) -> Forest:
    """By Prim's algorithm. Ties go to the lower row."""
    found = _compare_all(measure, 0)
    targets = np.flatnonzero(found.rows[:, 0] >= 0)
    sources, similarities = found.rows[targets, 0], found.scores[targets, 0]
    order = np.lexsort((np.maximum(sources, targets), np.minimum(sources, targets), -similarities))
    return Forest(sources[order], targets[order], similarities[order])


def nearest(measure: Measure, places: int) -> Neighbours:
    return _compare_all(measure, places)


def _compare_all(measure: Measure, places: int) -> Neighbours:
    offsets, features = measure.features.offsets, measure.features.values.astype(np.int32)
    holders = np.bincount(features)
    if (steps := int((holders * (holders - 1) // 2).sum())) > MAX_STEPS:
        raise UsageError(
            f"comparing all pairs would take {steps:,} steps, and the limit is {MAX_STEPS:,}; "
            "choose fewer documents, or another method or measure"
        )
    by_feature = np.argsort(features, kind="stable")
    starts = offsets_of(holders)
    inverted = starts, starts[1:].copy(), owners(offsets)[by_feature], measure.weights[by_feature]
    count = len(measure)
    shape = count, max(places, 1)
    rows, scores = np.full(shape, -1, np.int32), np.zeros(shape)
    # A tournament among the rows not yet taken. Row `r` enters at `leaves + r`, and -1 is nobody.
    leaves = 1 << count.bit_length()
    winners = np.full(2 * leaves, -1, np.int32)
    for level in range(count.bit_length() + 1):
        entrants = np.arange(0, count, 1 << level)
        winners[leaves >> level :][: len(entrants)] = entrants
    scratch = np.zeros(count), np.empty(count + 1, np.uint32), winners
    forward = offsets, features, measure.weights, measure.sizes
    _compare(forward, inverted, measure.larger, places == 0, scratch, rows, scores)
    return Neighbours(rows, scores)


@kernel
def _compare(
    forward: tuple[Array, Array, Array, Array],
    inverted: tuple[Array, Array, Array, Array],
    larger: bool,
    spans: bool,
    scratch: tuple[Array, Array, Array],
    rows: Array,
    scores: Array,
) -> None:
    """Take row after row, and offer it to the lists of all that are not yet taken.

    With `spans` the next is the one with the best offer. Otherwise offers go both ways.
    """
    offsets, features, weights, sizes = forward
    starts, ends, holders, held_weights = inverted
    sums, met, winners = scratch
    scale = 10.0**_DIGITS
    for turn in range(len(sizes)):
        row = np.int64(winners[1]) if spans else turn
        count = 0
        for entry in range(offsets[row], offsets[row + 1]):
            feature, weight = features[entry], weights[entry]
            own = last = ends[feature] = ends[feature] - 1
            for posting in range(np.uint64(starts[feature]), np.uint64(last + 1)):
                other = np.uint32(holders[posting])
                if other == row:
                    own = np.int64(posting)
                    continue
                met[np.uint64(count)] = other
                count += sums[other] == 0
                sums[other] += weight * held_weights[posting]
            holders[own], held_weights[own] = holders[last], held_weights[last]
        for position in range(count):
            target = np.int64(met[position])
            size = sizes[row] if (sizes[row] > sizes[target]) == larger else sizes[target]
            score, sums[target] = np.rint(sums[target] / size * scale) / scale, 0
            if score >= scores[target, -1] and _offer(target, row, score, rows, scores) and spans:
                _replay(target, target, winners, scores)
            if not spans and score >= scores[row, -1]:
                _offer(row, target, score, rows, scores)
        if spans:
            _replay(row, np.int64(-1), winners, scores)


@kernel
def _offer(owner: int, other: int, score: float, rows: Array, scores: Array) -> bool:
    place = rows.shape[1]
    while place and (
        score > scores[owner, place - 1]
        or (score == scores[owner, place - 1] and other < rows[owner, place - 1])
    ):
        if place < rows.shape[1]:
            rows[owner, place] = rows[owner, place - 1]
            scores[owner, place] = scores[owner, place - 1]
        place -= 1
        rows[owner, place], scores[owner, place] = other, score
    return place < rows.shape[1]


@kernel
def _replay(row: int, entrant: int, winners: Array, scores: Array) -> None:
    match = len(winners) // 2 + row
    winners[match] = entrant
    while match > 1:
        match //= 2
        left, right = winners[2 * match], winners[2 * match + 1]
        wins = left < 0 or (right >= 0 and scores[right, 0] > scores[left, 0])
        winners[match] = right if wins else left
