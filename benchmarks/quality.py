"""Scores for ranked neighbours, against editors' links and labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from math import log2
from statistics import fmean

from benchmarks.corpus import Truth

# Each document's neighbours, best first and without itself. A missing document has none.
Neighbours = Mapping[str, Sequence[str]]
# The documents that each document's editors linked to.
Links = Mapping[str, Sequence[str]]

PLACES = 10


def scores(neighbours: Neighbours, truth: Truth) -> dict[str, float]:
    """Every score that the truth supports, by name."""
    found = {}
    if truth.inline or truth.see_also:
        found["links nDCG@10"] = links_ndcg(neighbours, truth.inline, truth.see_also)
    if truth.see_also:
        found["see-also nDCG@10"] = see_also_ndcg(neighbours, truth.inline, truth.see_also)
    if truth.labels:
        found["P@10"] = label_precision(neighbours, truth.labels)
    return found


def links_ndcg(neighbours: Neighbours, inline: Links, see_also: Links) -> float:
    """Mean nDCG of the linked documents. Either kind of link counts, for both of its ends."""
    return fmean(
        ndcg(neighbours.get(key, ()), relevant)
        for key, relevant in _undirected(inline, see_also).items()
    )


def see_also_ndcg(neighbours: Neighbours, inline: Links, see_also: Links) -> float:
    """Mean nDCG for see-also links. A neighbour with only an inline link takes up no place."""
    mentioned = _undirected(inline)
    gains = []
    for key, relevant in _undirected(see_also).items():
        skipped = mentioned.get(key, set()) - relevant
        ranking = [other for other in neighbours.get(key, ()) if other not in skipped]
        gains.append(ndcg(ranking, relevant))
    return fmean(gains)


def label_precision(neighbours: Neighbours, labels: Mapping[str, str]) -> float:
    """Mean precision of the labelled documents. An empty place counts as a miss."""
    return fmean(
        sum(labels.get(other) == label for other in neighbours.get(key, ())[:PLACES]) / PLACES
        for key, label in labels.items()
    )


def ndcg(ranking: Sequence[str], relevant: Set[str]) -> float:
    """Normalised discounted cumulative gain of the first places. `relevant` is not empty."""
    discounts = [1 / log2(place + 2) for place in range(PLACES)]
    gain = sum(worth for worth, key in zip(discounts, ranking, strict=False) if key in relevant)
    return gain / sum(discounts[: len(relevant)])


def _undirected(*kinds: Links) -> dict[str, set[str]]:
    joined = defaultdict(set)
    for links in kinds:
        for source, targets in links.items():
            for target in set(targets) - {source}:
                joined[source].add(target)
                joined[target].add(source)
    return dict(joined)
