"""The `links` stage: related links of the documents whose best neighbours changed."""

import numpy as np

from indexer.hypertext.related import RELATED_PLACES, related
from indexer.ragged import Array
from indexer.settings import Settings
from indexer.stages.archive import Archive
from indexer.stages.neighbours import Ranking
from indexer.store.binary import Columns
from indexer.store.writer import Writer
from indexer.workers import Workers

READS: tuple[str, ...] = ()


def update(
    writer: Writer,
    archive: Archive,
    ranking: Ranking,
    settings: Settings,
    redo: bool,
    workers: Workers,
) -> None:
    rows = np.flatnonzero(ranking.differs[:, :RELATED_PLACES].any(axis=1) | archive.is_new | redo)
    sources, targets, scores = related(ranking.lists, rows, settings.min_link_score)
    columns: Columns = {
        "source_id": archive.ids[sources],
        "target_id": archive.ids[targets],
        "score": scores,
        "kind": "related",
    }
    scope = None if redo else np.union1d(archive.ids[rows], archive.changed_ids)
    writer.replace_ids("links", columns, scope, "source_id")
    writer.index("links")


def forget(writer: Writer, ids: Array) -> None:
    for end in "source_id", "target_id":
        writer.delete_ids("links", ids, end)
