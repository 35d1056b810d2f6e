"""The `neighbours` stage: rank afresh after a refresh, and otherwise mend the stored lists."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from indexer.hashing import find
from indexer.ragged import Array, Ragged, offsets_of, owners
from indexer.similarity.neighbours import Neighbours, rank_neighbours, update_neighbours
from indexer.similarity.postings import build_index
from indexer.similarity.weights import Weighted, document_frequencies, weigh
from indexer.stages import mentions, search_tables
from indexer.stages.archive import Archive
from indexer.stages.mentions import Mentioned
from indexer.store import binary
from indexer.store.queries import array_query, list_query
from indexer.store.writer import Writer
from indexer.workers import Workers

_FREQUENCIES = array_query("frequencies", term_id=np.int64, documents=np.int32)
_LISTS = list_query("neighbours", "neighbour_ids", "scores")
READS = _FREQUENCIES, _LISTS

_FORGET = """
    UPDATE neighbours SET (neighbour_ids, scores) = (
        SELECT coalesce(array_agg(id ORDER BY rank), '{}'),
               coalesce(array_agg(score ORDER BY rank), '{}')
        FROM unnest(neighbour_ids, scores) WITH ORDINALITY AS n (id, score, rank)
        WHERE id <> ALL(%s::integer[]))
    WHERE EXISTS (SELECT FROM unnest(neighbour_ids) AS id WHERE id = ANY(%s::integer[]))
"""


@dataclass(frozen=True)
class Ranking:
    weighted: Weighted
    mentions: Mentioned
    lists: Neighbours
    differs: Array  # Per row and place: whether it holds something else than before the run.


def update(
    writer: Writer, archive: Archive, places: int, frozen_size: int | None, workers: Workers
) -> Ranking:
    """`frozen_size` is the archive's size at the last refresh, or None to refresh now."""
    if frozen_size is None:
        writer.before.discard(*READS, *mentions.READS)
        frequencies = document_frequencies(archive.vectors, len(archive.term_ids))
        shared = np.flatnonzero(frequencies > 1)
        shared = shared[np.argsort(archive.term_ids[shared])]
        counts = frequencies[shared].astype(np.int32)
        writer.replace("frequencies", {"term_id": archive.term_ids[shared], "documents": counts})
        writer.index("frequencies")
        frozen, size = frequencies, len(archive.ids)
    else:
        term_ids, counts = writer.before.read(_FREQUENCIES)
        frozen, size = np.append(counts, 1)[find(archive.term_ids, term_ids)], frozen_size
    weighted = weigh(archive.vectors, frozen, size)
    index = build_index(weighted, archive.tie_breakers, workers.executor.map)
    mentioned = mentions.update(writer, archive, index, frozen_size is None, workers)
    with writer.unhurried():
        search_tables.update(writer, archive, index, frozen, redo=frozen_size is None)

    if frozen_size is None:
        lists = rank_neighbours(index, mentioned, places, workers)
        differs = np.ones(lists.rows.shape, bool)
        rows, outdated = np.arange(len(archive.ids)), None
    else:
        stored = _stored(writer, archive, places)
        lists = update_neighbours(index, mentioned, stored, archive.is_new, workers)
        differs = (lists.rows != stored.rows) | (lists.scores != stored.scores)
        rows = np.flatnonzero(differs.any(axis=1))
        outdated = np.append(
            archive.ids[rows], np.setdiff1d(archive.changed_ids, archive.ids, assume_unique=True)
        )
    rows = rows[np.argsort(archive.ids[rows])]
    batches = binary.in_batches(partial(_columns, archive.ids, lists), rows)
    with writer.unhurried():
        if outdated is None:
            writer.replace("neighbours", batches)
        else:
            writer.delete_ids("neighbours", outdated)
            writer.insert("neighbours", batches)
        writer.index("neighbours")
    return Ranking(weighted, mentioned, lists, differs)


def forget(writer: Writer, ids: Array) -> None:
    for table in "neighbours", "norms", "titles", "mentions":
        writer.delete_ids(table, ids)
    writer.execute(_FORGET, ids, ids)


def _columns(ids: Array, lists: Neighbours, rows: Array) -> binary.Columns:
    rows = rows[lists.rows[rows, 0] >= 0]
    neighbours = lists.rows[rows]
    filled = neighbours >= 0
    offsets = offsets_of(filled.sum(axis=1))
    return {
        "document_id": ids[rows],
        "neighbour_ids": Ragged(offsets, ids[neighbours[filled]]),
        "scores": Ragged(offsets, lists.scores[rows][filled]),
    }


def _stored(writer: Writer, archive: Archive, places: int) -> Neighbours:
    lists = Neighbours.none(len(archive.ids), places)
    ids, neighbours, scores = writer.before.read(_LISTS)
    owner = owners(neighbours.offsets)
    rows = archive.rows_of(ids)[owner]
    stays = rows >= 0
    cells = rows[stays], (np.arange(len(owner)) - neighbours.offsets[owner])[stays]
    lists.rows[cells] = archive.rows_of(neighbours.values[stays])
    lists.scores[cells] = scores[stays]
    return lists
