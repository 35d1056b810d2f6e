"""Broad topics and their subtopics, from documents' vectors and neighbour lists.

`find_topics` groups an archive afresh. `update_topics` moves no document that it need not.
"""

from dataclasses import dataclass

import numpy as np

from indexer.clustering.communities import (
    around,
    graph_of,
    join,
    leiden,
    members_of,
    support,
    vote,
)
from indexer.clustering.sampling import spread
from indexer.ragged import Array, row_sums
from indexer.similarity.neighbours import Neighbours
from indexer.similarity.weights import Weighted
lazy from indexer.clustering.broad import broad_topics

MIN_SIZE = 5  # Of a subtopic or a new subject.
MIN_SPLIT = 30  # A smaller topic has no subtopics.
MAX_SUBTOPICS = 30  # When a topic is split.
_MIN_SHARE = 1 / 80  # A subtopic's, of its topic.
# A new subject needs these shares of the archive to become a subtopic, and a topic.
_NEW_SUBTOPIC_SHARE, _NEW_TOPIC_SHARE = 1 / 2000, 1 / 1000
_SUBJECT_RESOLUTION = 0.2
# It is a subtopic if it gives one topic this share of its votes, and most of those that leave it.
_MIN_TIE = 0.1
_CENTROID_SAMPLE = 50


@dataclass(frozen=True)
class Topics:
    """Two rows, for the topic and the subtopic, with a column per document."""

    # A number, or -1 for none. No number stands in both rows, and a subtopic lies in one topic.
    # A topic's subtopics, if it has any, hold all its documents.
    numbers: Array
    centralities: Array  # From 0 to 1.


def find_topics(vectors: Weighted, lists: Neighbours, count: int = 0, seed: int = 0) -> Topics:
    """`count` topics, or with 0 as many as the documents show. Each with a neighbour gets one."""
    graph, numbers = graph_of(lists), np.full((2, len(vectors)), -1)
    numbers[0] = broad_topics(vectors, lists, count, seed)
    _place(graph, numbers, first_free=numbers.max(initial=-1) + 1, most=count)
    _split(vectors, graph, numbers, numbers[0], first_free=numbers.max(initial=-1) + 1)
    return measured(vectors, numbers)


def update_topics(
    vectors: Weighted,
    lists: Neighbours,
    old: Topics,
    is_changed: Array,
    is_recent: Array,
    first_free: int,
    count: int = 0,
) -> Topics:
    """Place the documents that are new or changed. New clusters are numbered from `first_free`.

    Of the others only recent ones may move, into a subject that they turn out to form. With a
    `count`, such a subject is always a subtopic.
    """
    graph = graph_of(lists)
    numbers = np.where(graph.rows[:, 0] >= 0, old.numbers, -1).astype(np.int64)
    for level in 0, 1:
        nodes = np.flatnonzero(is_changed & (numbers[level] >= 0))
        best = vote(graph, around(graph, old.numbers[level], nodes), nodes)[1]
        numbers[level:, nodes[2 * support(graph, old.numbers[level], nodes) < best]] = -1

    for members, parent in _new_subjects(graph, numbers, is_recent, may_be_topic=not count):
        if parent < 0:
            numbers[:, members] = [[first_free], [-1]]
        else:
            is_split = (numbers[1, numbers[0] == parent] >= 0).any()
            numbers[:, members] = [[parent], [first_free if is_split else -1]]
        first_free += 1
    _place(graph, numbers, first_free, count)
    grown = numbers[0, numbers[0] != old.numbers[0]]
    _split(vectors, graph, numbers, grown, first_free + 1)

    centralities = np.where(numbers == old.numbers, old.centralities, 0).astype(np.float32)
    for level, own, kept in zip(numbers, centralities, numbers == old.numbers, strict=True):
        # Centroids would cost a pass over the archive. Until a refresh, neighbours stand in.
        nodes = np.flatnonzero(~kept & (level >= 0))
        weights = graph.scores[nodes] * (around(graph, level, nodes) == level[nodes, None])
        own[nodes] = (weights * own[graph.rows[nodes]]).sum(axis=1).clip(max=1)
        _measure(vectors, np.where(level > old.numbers.max(initial=-1), level, -1), own)
    return Topics(numbers, centralities)


def measured(vectors: Weighted, numbers: Array) -> Topics:
    """With each member's cosine to the centroid of its cluster."""
    centralities = np.zeros(numbers.shape, np.float32)
    for level, own in zip(numbers, centralities, strict=True):
        _measure(vectors, level, own)
    return Topics(numbers, centralities)


def _measure(vectors: Weighted, membership: Array, centralities: Array) -> None:
    scratch = np.zeros(vectors.term_count, np.float32)
    for members in members_of(membership).values():
        own = vectors.take(members)
        centralities[members] = _closeness(own, own, scratch).clip(max=1)


def _closeness(asking: Weighted, members: Weighted, scratch: Array) -> Array:
    """Cosines to the members' centroid. `scratch` has a zero per term, before and after."""
    terms = members.terms.astype(np.intp)
    np.add.at(scratch, terms, members.weights)
    own = row_sums(members.offsets, scratch[terms] * members.weights)
    sums = own
    if asking is not members:
        sums = row_sums(asking.offsets, scratch[asking.terms] * asking.weights)
    scratch[terms] = 0
    return sums / np.sqrt(own.sum())


def _place(graph: Neighbours, numbers: Array, first_free: int, most: int) -> None:
    """Give each document with a neighbour a topic. Those with no path to one share a new one."""
    topics = numbers[0]
    islands = join(graph, topics, np.flatnonzero((topics < 0) & (graph.rows[:, 0] >= 0)))
    if len(islands):
        is_full = 0 < most <= len(members_of(topics))
        topics[islands] = _smallest(topics) if is_full else first_free


def _smallest(topics: Array) -> int:
    members = members_of(topics)
    return min(members, key=lambda topic: len(members[topic]), default=-1)


def _split(
    vectors: Weighted, graph: Neighbours, numbers: Array, grown: Array, first_free: int
) -> None:
    """Split those of the `grown` topics that have no subtopics, and fill in all that have some."""
    topics, subtopics = numbers
    unsplit = np.setdiff1d(grown, topics[subtopics >= 0])
    for members in members_of(np.where(np.isin(topics, unsplit), topics, -1)).values():
        if len(members) >= MIN_SPLIT:
            found = leiden(graph, members)
            is_large = np.bincount(found) >= max(MIN_SIZE, _MIN_SHARE * len(members))
            if (count := min(int(is_large.sum()), MAX_SUBTOPICS)) > 1:
                subtopics[members] = np.where(found < count, found + first_free, -1)
                first_free += count

    waiting = np.flatnonzero((subtopics < 0) & np.isin(topics, topics[subtopics >= 0]))
    strays = join(graph, subtopics, waiting, within=topics)
    scratch = np.zeros(vectors.term_count, np.float32)
    for topic in np.unique(topics[strays]):
        own = strays[topics[strays] == topic]
        asking, choices = vectors.take(own), members_of(np.where(topics == topic, subtopics, -1))
        samples = (vectors.take(spread(rows, _CENTROID_SAMPLE)) for rows in choices.values())
        best = np.argmax([_closeness(asking, sample, scratch) for sample in samples], axis=0)
        subtopics[own] = np.array(list(choices))[best]


def _new_subjects(
    graph: Neighbours, numbers: Array, is_recent: Array, may_be_topic: bool
) -> list[tuple[Array, int]]:
    """Groups of newcomers that keep to themselves: their rows, and the topic above or -1."""
    topics, size = numbers[0], numbers.shape[1]
    # A cluster that is mostly recent is such a subject already.
    finest = np.unique(np.where(numbers[1] >= 0, numbers[1], topics), return_inverse=True)[1]
    is_young = 2 * np.bincount(finest, is_recent) > np.bincount(finest)
    settled = np.where(is_recent & ~is_young[finest], -1, topics)
    strangers = np.flatnonzero((settled < 0) & (graph.rows[:, 0] >= 0))
    ties = graph.scores[strangers] * (around(graph, settled, strangers) >= 0)
    strangers = strangers[ties.sum(axis=1) < 0.5]
    least = max(MIN_SIZE, _NEW_SUBTOPIC_SHARE * size)
    if len(strangers) < least or (topics[strangers] >= 0).all():
        return []

    groups = np.full(size, -1)
    groups[strangers] = leiden(graph, strangers, _SUBJECT_RESOLUTION)
    subjects = []
    for members in members_of(groups).values():
        if len(members) < least or (topics[members] >= 0).all():
            continue
        if support(graph, groups, members).mean() < 0.5:
            continue
        theirs = around(graph, settled, members)
        near, places = np.unique(theirs[theirs >= 0], return_inverse=True)
        ties = np.bincount(places, graph.scores[members][theirs >= 0]) / len(members)
        belongs = ties.max(initial=0) > max(_MIN_TIE, ties.sum() / 2)
        if may_be_topic and not belongs and len(members) >= _NEW_TOPIC_SHARE * size:
            subjects.append((members, -1))
        elif len(near):
            subjects.append((members, int(near[ties.argmax()])))
        elif not may_be_topic:
            subjects.append((members, _smallest(topics)))
    return subjects
