"""The `edges` stage: the edges of changed documents, and of terms that crossed the ceiling."""

import numpy as np

from indexer.ragged import Array
from indexer.similarity import edges
from indexer.stages.archive import Archive
from indexer.store.binary import Columns
from indexer.store.writer import Writer
from indexer.workers import Workers

_NONE = np.empty((0, 5), np.int32)
_TOUCHING = "source_id = ANY(%s::integer[]) OR target_id = ANY(%s::integer[])"
_STAGED = "(source_id, target_id) IN (SELECT source_id, target_id FROM staged)"


def update(writer: Writer, archive: Archive, min_sim2: int, redo: bool, workers: Workers) -> None:
    # In order of id, so that the edges come in the order of their index.
    rows = np.argsort(archive.ids)
    ids, is_new, descriptors = (
        archive.ids[rows],
        archive.is_new[rows],
        archive.descriptors.take(rows),
    )
    sources = np.flatnonzero(is_new | redo)
    found = [_NONE, *edges.find_edges(descriptors, archive.productive, sources, min_sim2, workers)]
    where = () if redo else (_TOUCHING, archive.changed_ids, archive.changed_ids)
    writer.replace("edges", (_columns(found.pop(0), ids) for _ in range(len(found))), *where)
    if not redo and (archive.productive != archive.was_productive).any():
        lost, gained = edges.crossed_edges(
            descriptors,
            ~is_new,
            archive.was_productive,
            archive.productive,
            min_sim2,
            workers,
        )
        with writer.staged("edges", _columns(lost, ids)):
            writer.delete("edges", _STAGED)
        writer.insert("edges", _columns(gained, ids))
    writer.index("edges")


def forget(writer: Writer, ids: Array) -> None:
    writer.delete("edges", _TOUCHING, ids, ids)


def _columns(found: Array, ids: Array) -> Columns:
    sources, targets = ids[found[:, edges.SOURCE]], ids[found[:, edges.TARGET]]
    return {
        "source_id": np.minimum(sources, targets),
        "target_id": np.maximum(sources, targets),
        "sim1": found[:, edges.SIM1],
        "sim2": found[:, edges.SIM2],
        "sim2_weighted": found[:, edges.SIM2_WEIGHTED],
    }
