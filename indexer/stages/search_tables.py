"""What SQL needs to search past the stored neighbours: the vectors' norms and each term's list."""

import numpy as np

from indexer.ragged import Ragged
from indexer.similarity.search import SearchIndex, build_index
from indexer.stages.archive import Archive
from indexer.store.binary import Columns
from indexer.store.writer import Writer


def update(writer: Writer, archive: Archive, index: SearchIndex, redo: bool) -> None:
    rows = np.flatnonzero(archive.is_new | redo)
    ids = archive.ids[rows]
    if not redo:
        index = build_index(index.vectors.take(rows), archive.tie_breakers[rows])
    terms = np.flatnonzero(np.diff(index.term_offsets))
    entries = index.weights.astype(np.int64)
    entries <<= 32
    entries |= ids[index.documents]
    lists: Columns = {
        "term_id": archive.term_ids[terms],
        "entries": Ragged(np.append(index.term_offsets[terms], len(entries)), entries),
    }
    norms: Columns = {"document_id": ids, "norm": index.vectors.norms}
    if redo:
        writer.replace("term_lists", lists)
    else:
        writer.insert("term_lists", lists)
    writer.replace_ids("norms", norms, None if redo else archive.changed_ids)
    writer.index("term_lists", "norms")
