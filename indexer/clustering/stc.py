"""Suffix Tree Clustering (Potthast, §2.2): base clusters are scored, chosen and merged."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from indexer.clustering.labels import LABEL_PHRASES, SEPARATOR
from indexer.clustering.single_link import single_link
from indexer.errors import UsageError
from indexer.hashing import hash_spans, number
from indexer.ragged import Array, Ragged, keep_values, offsets_of
from indexer.similarity.measures import shared
from indexer.similarity.suffix_tree import TERMINAL, suffix_tree
from indexer.text.prose import Prose

MAX_KEPT = 1_200_000
MAX_PHRASES = 20  # Spelt out for one cluster.
_LABEL_WORDS = 4
_COMPARED = 12  # Terms of a phrase, when a label is put together.

_SINGLE_WORD = 0.75
_BEST_LENGTH, _LENGTH_SPREAD = 3, 3
_COUNTED_REPEATS = 8  # A document's worth of occurrences, at most.
_MIN_SHARE = 0.1  # Of a cluster's score, for a member's base clusters.
_CLASSES = 0.25, 8  # The bounds of a word's weight.


@dataclass(frozen=True)
class BaseClusters:
    """A row for each phrase that two or more documents hold."""

    documents: Array
    occurrences: Array
    lengths: Array
    terms: Array  # A phrase's terms are `terms[start:start + length]`.
    starts: Array
    held: Callable[[Array], Ragged]  # Per document, the positions among some rows that it holds.
    # For rows and numbers of occurrences: the positions of their first and last words in the prose.
    spans: Callable[[Array, Array], tuple[Array, Array]]


@dataclass(frozen=True)
class Merged:
    """A row per cluster, best first. A document may be in several, or in none."""

    members: Ragged
    centralities: Array  # Per member, its base clusters' share of the cluster's score.
    scores: Array
    phrases: list[dict[str, list[int]]]  # Best first, each with its first terms.


def base_clusters(prose: Prose, across_punctuation: bool) -> BaseClusters:
    text, positions = prose.terminated(TERMINAL, not across_punctuation)
    tree = suffix_tree(text)
    nodes = np.flatnonzero(tree.documents > 1)
    firsts, lengths = tree.firsts[nodes], tree.lengths[nodes]

    def spans(rows: Array, places: Array) -> tuple[Array, Array]:
        starts = tree.suffixes[firsts[rows] + places]
        return positions[starts], positions[starts + lengths[rows] - 1]

    return BaseClusters(
        tree.documents[nodes],
        tree.ends[nodes] - firsts,
        lengths,
        text.values,
        tree.suffixes[firsts],
        lambda rows: tree.held(nodes[rows]),
        spans,
    )


def plain_scores(bases: BaseClusters) -> Array:
    """The thesis's: documents times words."""
    return bases.documents.astype(np.float64) * bases.lengths


def refined_scores(bases: BaseClusters, prose: Prose) -> Array:
    """Damps single words, long phrases, those of most documents, and everyday words.

    A word weighs its relevance class, with all the documents taken as one text.
    """
    expected = len(prose.words.values) * prose.probabilities
    classes = np.log2(np.bincount(prose.terms.values) / expected).clip(*_CLASSES)
    sums = offsets_of(np.append(np.rint(classes * 256).astype(np.int16), 0)[bases.terms])
    weights = (sums[bases.starts + bases.lengths] - sums[bases.starts]) / 256 / bases.lengths
    by_length = 1 / (1 + ((bases.lengths - _BEST_LENGTH) / _LENGTH_SPREAD) ** 2)
    by_length[bases.lengths == 1] = _SINGLE_WORD
    counted = np.minimum(bases.occurrences, _COUNTED_REPEATS * bases.documents)
    return counted * np.log((len(prose.words) + 1) / bases.documents) * by_length * weights


def merge(
    prose: Prose,
    bases: BaseClusters,
    scores: Array,
    kept: int,
    alpha: float,
    count: int,
    trims: bool,
) -> Merged:
    """Of the `kept` best base clusters join those where both overlaps exceed `alpha`.

    Returns the `count` best results. For either number 0 means all. Ties go to the longer phrase.
    `trims` drops the members that only a chain of weak base clusters has brought in.
    """
    rows = np.lexsort((-bases.lengths, -scores))[: kept or None]
    if len(rows) > MAX_KEPT:
        raise UsageError(
            f"{len(rows):,} base clusters would be kept, and the limit is {MAX_KEPT:,}; "
            "lower --base-clusters or choose fewer documents"
        )
    held, shape = bases.held(rows), (len(prose.words), len(rows))
    holders = csr_array((np.ones(len(held.values)), held.values, held.offsets), shape).T.tocsr()
    components = _components(Ragged(holders.indptr.astype(np.int64), holders.indices), alpha)

    totals = np.bincount(components, scores[rows])
    best = np.argsort(-totals, kind="stable")
    ranks, totals = np.argsort(best)[components], totals[best]
    shares = csr_array(
        (scores[rows] / totals[ranks], (ranks, np.arange(len(rows)))), (len(best), len(rows))
    )[: count or None]
    members = shares @ holders
    if trims and len(rows):  # Those of its best base cluster stay.
        least = np.minimum(np.maximum.reduceat(shares.data, shares.indptr[:-1]), _MIN_SHARE)
        members.data[members.data < np.repeat(least, np.diff(members.indptr))] = 0
        members.eliminate_zeros()
    members.sort_indices()

    borders = offsets_of(np.bincount(ranks))[: members.shape[0] + 1]
    places = np.arange(borders[-1]) - np.repeat(borders[:-1], np.diff(borders))
    borders, named = keep_values(borders, places < MAX_PHRASES)
    named = rows[np.argsort(ranks, kind="stable")[named]]
    phrases = prose.spelt(bases.occurrences[named], lambda own, at: bases.spans(named[own], at))
    starts, lengths = (
        bases.starts[named].tolist(),
        bases.lengths[named].clip(max=_COMPARED).tolist(),
    )
    terms = (bases.terms[at : at + n].tolist() for at, n in zip(starts, lengths, strict=True))
    pairs = zip(phrases, terms, strict=True)
    return Merged(
        Ragged(members.indptr, members.indices),
        members.data,
        totals[: members.shape[0]],
        [dict(islice(pairs, size)) for size in np.diff(borders).tolist()],
    )


def _components(holders: Ragged, alpha: float) -> Array:
    """Numbered by their best base cluster. Equal sets, which abound, are compared once."""
    if alpha >= 1:
        return np.arange(len(holders))
    borders = holders.offsets * holders.values.itemsize
    sets, firsts = number(hash_spans(holders.values.view(np.uint8), borders[:-1], borders[1:]))
    distinct = holders.take(firsts)
    # Both overlaps exceed alpha exactly if the one with the larger set does.
    return single_link(shared(distinct, np.diff(distinct.offsets), larger=True), alpha)[sets]


def label(terms: dict[str, list[int]], longest_first: bool) -> str:
    """The first few phrases that share no term. One gives way to a short one that holds it."""
    phrases = [phrase for phrase in terms if len(phrase) > 1] or list(terms)
    words = {phrase: set(terms[phrase]) for phrase in phrases}
    chosen: list[str] = []
    used: set[int] = set()
    for phrase in sorted(phrases, key=lambda one: -len(words[one]) * longest_first):
        free = [one for one in phrases if words[phrase] <= words[one] and not words[one] & used]
        if free and len(chosen) < LABEL_PHRASES:
            longer = (one for one in free if len(words[phrase]) < len(words[one]) <= _LABEL_WORDS)
            chosen.append(next(longer, phrase))
            used |= words[chosen[-1]]
    return SEPARATOR.join(chosen)
