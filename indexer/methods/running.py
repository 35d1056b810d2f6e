"""Each method, from documents to labelled clusters."""

import logging
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from indexer.clustering import stc
from indexer.clustering.labels import label_groups
from indexer.clustering.majorclust import majorclust
from indexer.clustering.single_link import single_link
from indexer.clustering.stc_approx import word_clusters
from indexer.clustering.topics import find_topics
from indexer.hashing import hash_spans, number
from indexer.methods.documents import Documents
from indexer.methods.options import Options
from indexer.ragged import Array, Ragged, offsets_of
from indexer.similarity import measures
from indexer.similarity.all_pairs import nearest
from indexer.similarity.descriptors import descriptors_of
from indexer.similarity.mentions import Mentions
from indexer.similarity.neighbours import Neighbours, rank_neighbours
from indexer.similarity.postings import build_index
from indexer.similarity.suffix_tree import TERMINAL, suffix_tree
from indexer.similarity.weights import Weighted, weigh_afresh
from indexer.store.clusters import TOPICS
from indexer.workers import started

_NAME_CHARACTERS = 60
_NAMED_AT_ONCE = 5000

log = logging.getLogger("indexer")


@dataclass(frozen=True)
class Cluster:
    members: Array  # Rows, the most central first.
    centralities: Array
    parent: int | None = None  # A position among the clusters.
    score: float | None = None
    label: str = ""
    key_terms: Sequence[str] = ()


def cluster(documents: Documents, options: Options) -> list[Cluster]:
    """The best or the largest first, and subtopics after all topics."""
    if not len(documents):
        return []
    if options.method in ("stc", "stc-approx"):
        return _stc(documents, options)
    method = {TOPICS: _topics, "single-link": _single_link, "majorclust": _majorclust}
    return _labelled(documents, method[options.method](documents, options))


def measure_of(documents: Documents, options: Options) -> measures.Measure:
    if options.measure == "sim2":
        descriptors = descriptors_of(documents.vectors()[0])
        return measures.shared(Ragged(descriptors.offsets, descriptors.terms))
    if options.measure == "ranking":
        weighted = _weighted(documents)
        return measures.cosine(Ragged(weighted.offsets, weighted.terms), weighted.weights)
    if options.measure == "tfidf":
        return measures.cosine(*measures.tfidf(documents.prose(options).terms))
    text = documents.prose(options).terminated(TERMINAL, at_breaks=False)[0]
    return measures.tree_overlap(suffix_tree(text), options.tree == "larger", options.terminals)


def _stc(documents: Documents, options: Options) -> list[Cluster]:
    prose, is_plain = documents.prose(options), options.preset == "thesis"
    bases = stc.base_clusters(prose, is_plain) if options.method == "stc" else word_clusters(prose)
    scores = stc.plain_scores(bases) if is_plain else stc.refined_scores(bases, prose)
    alpha = options.alpha if options.merge else 1
    trims = not is_plain and options.base_clusters > 0
    merged = stc.merge(prose, bases, scores, options.base_clusters, alpha, options.count, trims)
    centralities = Ragged(merged.members.offsets, merged.centralities)
    return [
        Cluster(
            *_most_central_first(merged.members[row], centralities[row]),
            score=float(merged.scores[row]),
            label=stc.label(phrases, longest_first=is_plain),
            key_terms=list(phrases),
        )
        for row, phrases in enumerate(merged.phrases)
    ]


def _single_link(documents: Documents, options: Options) -> list[Cluster]:
    measure = measure_of(documents, options)
    membership = single_link(measure, options.threshold, options.count or 1)
    if options.count and (found := membership.max() + 1) > options.count:
        log.warning("%s clusters remain: no pair above %g joins two", found, options.threshold)
    return _groups(membership, measures.typicality(measure, membership))


def _majorclust(documents: Documents, options: Options) -> list[Cluster]:
    if options.measure == "ranking":
        lists = _ranked(_weighted(documents), options.neighbours)
    else:
        lists = nearest(measure_of(documents, options), options.neighbours)
    membership = majorclust(lists, options.threshold)
    inside = (lists.scores * (membership[lists.rows] == membership[:, None])).sum(axis=1)
    return _groups(membership, inside / (inside.max() or 1))


def _topics(documents: Documents, options: Options) -> list[Cluster]:
    weighted = _weighted(documents)
    found = find_topics(weighted, _ranked(weighted, documents.settings.neighbours), options.count)
    topics, subtopics = map(_groups, found.numbers, found.centralities, strict=True)
    places = {found.numbers[0, topic.members[0]]: place for place, topic in enumerate(topics)}
    subtopics = [replace(one, parent=places[found.numbers[0, one.members[0]]]) for one in subtopics]
    return topics + subtopics


def _weighted(documents: Documents) -> Weighted:
    """As for neighbours, but a term's rarity is that among these documents."""
    vectors, term_count = documents.vectors()
    return weigh_afresh(vectors, term_count)


def _ranked(weighted: Weighted, places: int) -> Neighbours:
    rows = np.arange(len(weighted), dtype=np.int64)
    index = build_index(weighted, hash_spans(rows.view(np.uint8), 8 * rows, 8 * rows + 8))
    with started() as workers:
        return rank_neighbours(index, Mentions.join([]), places, workers)


def _most_central_first(members: Array, centralities: Array) -> tuple[Array, Array]:
    centralities = centralities.astype(np.float32)  # As they are stored.
    order = np.argsort(-centralities, kind="stable")
    return members[order], centralities[order]


def _groups(membership: Array, centralities: Array) -> list[Cluster]:
    rows = np.flatnonzero(membership >= 0)
    numbers = number(membership[rows].astype(np.int64))[0]
    sizes = np.bincount(numbers)
    groups = Ragged(offsets_of(sizes), rows[np.argsort(numbers, kind="stable")])
    ranked = (groups[group] for group in np.argsort(-sizes, kind="stable").tolist())
    return [Cluster(*_most_central_first(members, centralities[members])) for members in ranked]


def _labelled(documents: Documents, clusters: list[Cluster]) -> list[Cluster]:
    """Where no phrase is shared, a cluster goes by the name of its first document."""
    places = [place for place, one in enumerate(clusters) if len(one.members) > 1]
    labels = label_groups(
        [clusters[place].members for place in places],
        [-1 if (parent := clusters[place].parent) is None else parent for place in places],
        documents.excerpts,
        documents.lexicon,
        documents.settings.stop_terms,
        documents.boilerplate(),
    )
    for place, label in zip(places, labels, strict=True):
        clusters[place] = replace(clusters[place], label=label.text, key_terms=label.key_terms)
    unnamed = [place for place, one in enumerate(clusters) if not one.label]
    for start in range(0, len(unnamed), _NAMED_AT_ONCE):
        places = unnamed[start : start + _NAMED_AT_ONCE]
        excerpts = documents.excerpts([int(clusters[place].members[0]) for place in places])
        for place, excerpt in zip(places, excerpts, strict=True):
            opening = (excerpt.title or excerpt.body)[: 2 * _NAME_CHARACTERS]
            name = textwrap.shorten(opening, _NAME_CHARACTERS, placeholder="…")
            clusters[place] = replace(clusters[place], label=name)
    return clusters
