"""The `links` stage: related links from the neighbours, and inline links from the texts.

A night links the new texts, and a bounded number of old ones: those that have lost a link, and
those that mention a new title or have a term whose home is a new document.
"""

from collections.abc import Iterable

import numpy as np

from indexer.hypertext.anchors import Anchors
from indexer.hypertext.names import Name
from indexer.hypertext.prose import Prose
from indexer.hypertext.related import RELATED_PLACES, related
from indexer.ragged import Array, Ragged, gather, joined, owners
from indexer.settings import Settings
from indexer.stages.anchors import Linker
from indexer.stages.archive import Archive
from indexer.stages.mentions import reread_limit
from indexer.stages.neighbours import Ranking
from indexer.store.binary import Columns
from indexer.store.writer import Writer
from indexer.workers import Workers

_INBOUND = """SELECT source_id, target_id, reason FROM links
              WHERE kind = 'inline' AND target_id = ANY(%s::integer[])"""
_OF_PAIRS = """kind = 'inline' AND (source_id, target_id)
               IN (SELECT * FROM unnest(%s::integer[], %s::integer[]))"""
_INLINE_TYPES = {
    **dict.fromkeys(["source_id", "target_id", "start_offset", "end_offset"], np.int32),
    "score": np.float32,
    "reason": np.int64,
}


def update(
    writer: Writer,
    archive: Archive,
    ranking: Ranking,
    settings: Settings,
    redo: bool,
    workers: Workers,
) -> None:
    linker = Linker(writer, archive, ranking, ranking.mentions.titles, settings)
    rows = np.flatnonzero(ranking.differs[:, :RELATED_PLACES].any(axis=1) | archive.is_new | redo)
    sources, targets, scores = related(
        ranking.lists, rows, settings.min_link_score, linker.is_blocked
    )
    columns: Columns = {
        "source_id": archive.ids[sources],
        "target_id": archive.ids[targets],
        "score": scores,
    }
    with writer.unhurried():
        _replace(writer, "related", columns, archive, None if redo else rows)
        rows = np.arange(len(archive.ids)) if redo else _due(writer, archive, ranking, linker)
        columns = _inline_columns(linker.links(rows), archive.ids, len(rows), workers)
        _replace(writer, "inline", columns, archive, None if redo else rows)
        writer.index("links")


def forget(writer: Writer, ids: Array) -> None:
    for end in "source_id", "target_id":
        writer.delete_ids("links", ids, end)


def _inline_columns(
    parts: Iterable[tuple[Prose, Anchors]], ids: Array, total: int, workers: Workers
) -> Columns:
    numbers: list[tuple[Array, ...]] = []
    texts, done = [], 0
    for prose, anchors in parts:
        ends = ids[prose.rows[prose.bodies_of(anchors.starts)]], ids[anchors.targets]
        offsets = prose.characters(anchors.starts), prose.characters(anchors.ends)
        numbers.append((*ends, *offsets, anchors.scores, anchors.reasons))
        texts.append(Ragged(*gather(prose.data, anchors.starts, anchors.ends)))
        workers.report(done := done + len(prose.rows), total)
    return {
        name: joined([part[place] for part in numbers], dtype)
        for place, (name, dtype) in enumerate(_INLINE_TYPES.items())
    } | {"anchor": Ragged.join(texts)}


def _replace(
    writer: Writer, kind: str, columns: Columns, archive: Archive, rows: Array | None
) -> None:
    """The links of one kind from these rows and from the departed documents, or with None all."""
    columns = {**columns, "kind": kind}
    if rows is None:
        writer.replace("links", columns, "kind = %s", kind)
    else:
        ids = np.union1d(archive.ids[rows], archive.changed_ids)
        writer.replace("links", columns, "kind = %s AND source_id = ANY(%s::integer[])", kind, ids)


def _due(writer: Writer, archive: Archive, ranking: Ranking, linker: Linker) -> Array:
    """The rows to link tonight. The links that have lost their reason are deleted."""
    new, mentions = np.flatnonzero(archive.is_new), ranking.mentions
    vectors, new_ids = archive.vectors.take(new), archive.ids[new]
    by_name = [
        Name.of(name).hash + number
        for number, names in zip(new_ids.tolist(), linker.names(new_ids), strict=True)
        for name in names
    ]
    by_term = archive.term_ids[vectors.terms] + new_ids[owners(vectors.offsets)]
    inbound = np.array(writer.before.fetch(_INBOUND, archive.changed_ids), np.int64).reshape(-1, 3)
    held = np.append(by_term, np.array(by_name, np.int64))
    sources, targets, _ = inbound[~np.isin(inbound[:, 2] + inbound[:, 1], held)].T
    if len(sources):
        writer.delete("links", _OF_PAIRS, sources, targets)

    renamed = archive.rows_of(np.union1d(mentions.renamed, targets))
    mentioning = mentions.where(np.isin(mentions.targets, renamed))
    proposals = linker.proposals(np.flatnonzero(archive.is_new[ranking.lists.rows].any(axis=1)))
    is_offered = archive.is_new[proposals.targets]
    urgency = np.zeros(len(archive.ids) + 1, np.float32)
    urgency[archive.rows_of(sources)] = np.finfo(np.float32).tiny
    np.maximum.at(urgency, mentioning.sources, mentioning.strengths)
    np.maximum.at(urgency, proposals.sources[is_offered], proposals.scores[is_offered])
    old = np.flatnonzero((urgency[:-1] > 0) & ~archive.is_new)
    return np.union1d(new, old[np.argsort(-urgency[old], kind="stable")[: reread_limit(archive)]])
