"""Each document's best neighbours, built afresh or brought up to date."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from indexer.kernel import kernel
from indexer.ragged import Array
from indexer.similarity.mentions import Mentions, pair_cosines, raised
from indexer.similarity.postings import SearchIndex
from indexer.similarity.search import partition, search
from indexer.workers import Workers

# Per neighbour wanted: postings that a query reads, and candidates that it rescores.
READ_PER_PLACE = 100
RESCORED_PER_PLACE = 2.5
_MIN_PLACES = 20
# Beyond this many documents both grow with the root of the archive's size, up to a factor.
LARGE_ARCHIVE = 100_000
_MAX_GROWTH = 4
# A newcomer searches this much wider, to reach the old documents whose lists it belongs on.
NEWCOMER_REACH = 8
_PAIRS_PER_ROW = 16


@dataclass(frozen=True)
class Neighbours:
    """A row per document: other rows, best first and ties to the lower, padded with -1 and 0."""

    rows: Array
    scores: Array

    @classmethod
    def none(cls, documents: int, places: int) -> Self:
        shape = documents, places
        return cls(np.full(shape, -1, np.int32), np.zeros(shape, np.float32))


def rank_neighbours(
    index: SearchIndex, mentions: Mentions, places: int, workers: Workers
) -> Neighbours:
    lists = Neighbours.none(len(index.vectors), places)
    _offer_mentions(lists, index, mentions, workers)
    _search_into(lists, index, np.arange(len(index.vectors)), 1, workers)
    return lists


def update_neighbours(
    index: SearchIndex, mentions: Mentions, stored: Neighbours, is_new: Array, workers: Workers
) -> Neighbours:
    """Bring lists up to date. In `stored`, -1 also stands where a neighbour has been removed.

    `is_new` marks the documents that were added or changed.
    """
    stays = (stored.rows >= 0) & ~is_new[stored.rows] & ~is_new[:, None]
    lists = Neighbours(stored.rows.copy(), stored.scores.copy())
    is_unfilled = np.asarray(~stays.all(axis=1))
    unfilled = np.flatnonzero(is_unfilled)
    order = np.argsort(~stays[unfilled], axis=1, kind="stable")
    for values, blank in (lists.rows, -1), (lists.scores, 0):
        kept = np.where(stays[unfilled], values[unfilled], blank)
        values[unfilled] = np.take_along_axis(kept, order, axis=1)
    concerned = mentions.where(is_unfilled[mentions.sources] | is_unfilled[mentions.targets])
    _offer_mentions(lists, index, concerned, workers)
    _search_into(lists, index, np.flatnonzero(is_new), NEWCOMER_REACH, workers)
    # A changed document mostly wins its place back. A list that now ends no lower than it did has
    # nothing to gain from the documents that it refused before.
    lowest = lists.scores[:, -1]
    is_short = is_unfilled & ~is_new & ((lowest < stored.scores[:, -1]) | (lowest == 0))
    _search_into(lists, index, np.flatnonzero(is_short), 1, workers)
    return lists


def _offer_mentions(
    lists: Neighbours, index: SearchIndex, mentions: Mentions, workers: Workers
) -> None:
    """Before any search: a list that has a pair, or has refused it, refuses its bare cosine."""
    ends = mentions.sources, mentions.targets
    pairs = Mentions(np.minimum(*ends), np.maximum(*ends), mentions.strengths).strongest()

    def scored(rows: Array) -> tuple[Array, Array, Array]:
        own = pairs.where(rows)
        exact = pair_cosines(index.vectors, own.sources, own.targets)
        scores = raised(exact, own.strengths * (exact > 0))
        return own.sources.astype(np.int64), own.targets.reshape(-1, 1), scores.reshape(-1, 1)

    by_pair = replace(workers, shard_size=workers.shard_size * _PAIRS_PER_ROW)
    for offers in by_pair.map(scored, np.arange(len(pairs.sources))):
        _offer(*offers, lists.rows, lists.scores)


def _search_into(
    lists: Neighbours, index: SearchIndex, queries: Array, reach: int, workers: Workers
) -> None:
    documents, places = lists.rows.shape
    growth = min(max(documents / LARGE_ARCHIVE, 1) ** 0.5, _MAX_GROWTH)
    effort = reach * max(places, _MIN_PLACES) * growth
    budget, rescored = int(effort * READ_PER_PLACE), int(effort * RESCORED_PER_PLACE)

    def ask(rows: Array) -> tuple[Array, Array, Array]:
        return rows, *search(index, budget, rescored, rows, each)

    with workers.machines.partition(partial(partition, index), len(index.vectors)) as each:
        for rows, found, scores in workers.map(ask, queries):
            _offer(rows, found, scores, lists.rows, lists.scores)


@kernel
def _offer(queries: Array, found: Array, scores: Array, rows: Array, best: Array) -> None:
    """Offer each scored pair to both of its lists. The order of the offers does not matter."""
    last = rows.shape[1] - 1
    for query in range(len(queries)):
        for candidate in range(found.shape[1]):
            score = scores[query, candidate]
            owner, other = np.int64(queries[query]), np.int64(found[query, candidate])
            for _ in range(2):
                owner, other = other, owner
                if score == 0 or score < best[owner, last]:
                    continue
                place, is_listed = 0, False
                for held in range(last + 1):
                    is_listed |= rows[owner, held] == other
                    place += (best[owner, held] > score) | (
                        (best[owner, held] == score) & (rows[owner, held] < other)
                    )
                if is_listed or place > last:
                    continue
                for moved in range(last, place, -1):
                    rows[owner, moved] = rows[owner, moved - 1]
                    best[owner, moved] = best[owner, moved - 1]
                rows[owner, place] = other
                best[owner, place] = score
