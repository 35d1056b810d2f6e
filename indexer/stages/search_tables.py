"""What SQL needs to search past the stored neighbours: the vectors' norms and each term's list."""

import numpy as np

from indexer.ragged import Array, Ragged, gather
from indexer.similarity.postings import SearchIndex, build_index
from indexer.stages.archive import Archive
from indexer.store.binary import Columns, in_batches
from indexer.store.writer import Writer


def update(writer: Writer, archive: Archive, index: SearchIndex, redo: bool) -> None:
    rows = np.flatnonzero(archive.is_new | redo)
    ids = archive.ids[rows]
    if not redo:
        index = build_index(index.vectors.take(rows), archive.tie_breakers[rows])

    def columns(terms: Array) -> Columns:
        starts, ends = index.term_offsets[terms], index.term_offsets[terms + 1]
        offsets, weights = gather(index.weights, starts, ends)
        entries = weights.astype(np.int64) << 32 | ids.take(
            gather(index.documents, starts, ends)[1]
        )
        return {"term_id": archive.term_ids[terms], "entries": Ragged(offsets, entries)}

    terms = np.flatnonzero(index.vectors.holders)
    lists = in_batches(columns, terms[np.argsort(archive.term_ids[terms])])
    norms: Columns = {"document_id": ids, "norm": index.vectors.norms}
    if redo:
        writer.replace("term_lists", lists)
    else:
        writer.insert("term_lists", lists)
    writer.replace_ids("norms", norms, None if redo else archive.changed_ids)
    writer.index("term_lists", "norms")
