"""The `edges` stage: the edges of changed documents, and of terms that crossed the ceiling."""

from collections.abc import Iterable

import numpy as np

from indexer.ragged import Array
from indexer.similarity import edges
from indexer.stages.archive import Archive
from indexer.store.binary import Columns
from indexer.store.writer import Writer
from indexer.workers import Workers

_TOUCHING = "source_id = ANY(%s::integer[]) OR target_id = ANY(%s::integer[])"


def update(writer: Writer, archive: Archive, min_sim2: int, redo: bool, workers: Workers) -> None:
    is_new = archive.is_new
    sources = np.flatnonzero(is_new | redo)
    found = edges.find_edges(archive.descriptors, archive.productive, sources, min_sim2, workers)
    where = () if redo else (_TOUCHING, archive.changed_ids, archive.changed_ids)
    writer.replace("edges", _columns(found, archive.ids), *where)
    if not redo and (archive.productive != archive.was_productive).any():
        lost, gained = edges.crossed_edges(
            archive.descriptors,
            ~is_new,
            archive.was_productive,
            archive.productive,
            min_sim2,
            workers,
        )
        writer.stage("edges", _columns([lost], archive.ids))
        writer.delete(
            "edges", "(source_id, target_id) IN (SELECT source_id, target_id FROM staged)"
        )
        writer.insert("edges", _columns([gained], archive.ids))
    writer.index("edges")


def forget(writer: Writer, ids: Array) -> None:
    writer.delete("edges", _TOUCHING, ids, ids)


def _columns(blocks: Iterable[Array], ids: Array) -> Columns:
    found = np.concatenate([np.empty((0, 5), np.int32), *blocks])
    sources, targets = ids[found[:, edges.SOURCE]], ids[found[:, edges.TARGET]]
    return {
        "source_id": np.minimum(sources, targets),
        "target_id": np.maximum(sources, targets),
        "sim1": found[:, edges.SIM1],
        "sim2": found[:, edges.SIM2],
        "sim2_weighted": found[:, edges.SIM2_WEIGHTED],
    }
