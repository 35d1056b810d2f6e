"""Single-link, MajorClust and the nearest rows against the full matrix of similarities."""

from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer import UsageError
from indexer.clustering.majorclust import majorclust
from indexer.clustering.single_link import single_link
from indexer.ragged import Ragged, offsets_of
from indexer.similarity import all_pairs, measures

SETS = st.lists(st.frozensets(st.integers(0, 11), max_size=5), max_size=14)


def ragged(rows):
    values = np.array([value for row in rows for value in row], np.int32)
    return Ragged(offsets_of(list(map(len, rows))), values)


def overlaps(sets, larger):
    pairs = {
        (a, b): Fraction(
            len(sets[a] & sets[b]), (max if larger else min)(map(len, (sets[a], sets[b])))
        )
        for a, b in permutations(range(len(sets)), 2)
        if sets[a] & sets[b]
    }
    return measures.shared(ragged(sets), np.array(list(map(len, sets))), larger), pairs


def components(size, pairs):
    groups = [frozenset([row]) for row in range(size)]
    for a, b in pairs:
        joined = groups[a] | groups[b]
        groups = [joined if row in joined else group for row, group in enumerate(groups)]
    return set(groups)


def partition(membership):
    return {frozenset(np.flatnonzero(membership == one).tolist()) for one in membership}


@settings(max_examples=50)
@given(SETS, st.booleans(), st.integers(1, 6))
def test_single_link_gives_the_components_at_every_level(sets, larger, count):
    measure, pairs = overlaps(sets, larger)
    levels = []
    for level in sorted({0, *pairs.values()}):
        levels.append(components(len(sets), [pair for pair in pairs if pairs[pair] > level]))
        assert partition(single_link(measure, float(level))) == levels[-1]
    found = partition(single_link(measure, count=count))
    assert len(found) == min(max(count, len(levels[0])), len(sets))
    for level in levels:
        finer, coarser = sorted([found, level], key=len, reverse=True)
        assert all(any(part <= whole for whole in coarser) for part in finer)


@settings(max_examples=40)
@given(SETS, st.integers(1, 4), st.sampled_from([0, 0.25, 0.5]))
def test_majorclust_ends_where_no_document_gains_by_moving(sets, places, threshold):
    measure, pairs = overlaps(sets, True)
    lists, graph = all_pairs.nearest(measure, places), np.zeros((len(sets),) * 2)
    for row in range(len(sets)):
        best = sorted((-value, b) for (a, b), value in pairs.items() if a == row)[:places]
        assert lists.rows[row].tolist() == [b for _, b in best] + [-1] * (places - len(best))
        for value, other in best:
            graph[row, other] = graph[other, row] = -value * (-value > threshold)
    membership = majorclust(lists, threshold)
    assert (membership < 0).tolist() == (~graph.any(axis=1)).tolist()
    for row in np.flatnonzero(membership >= 0):
        pull = np.bincount(membership + 1, graph[row])
        assert pull[membership[row] + 1] == pytest.approx(pull.max())


def test_a_cosine_that_equals_the_threshold_is_not_above_it():
    rows = ragged([range(12), range(6, 18)])
    measure = measures.cosine(rows, np.full(24, 0.7))
    assert [len(set(single_link(measure, level))) for level in (0.4999, 0.5)] == [1, 2]


def test_too_many_steps_are_refused(monkeypatch):
    monkeypatch.setattr(all_pairs, "MAX_STEPS", 5)
    with pytest.raises(UsageError, match="6 steps, and the limit is 5"):
        single_link(measures.shared(ragged([[0]] * 4)))
