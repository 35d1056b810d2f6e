"""What SQL needs to weigh the stored vectors and to search past the stored neighbours."""

import numpy as np

from indexer.ragged import Array, Ragged, gather
from indexer.similarity.postings import SearchIndex, build_index
from indexer.stages.archive import Archive
from indexer.store.binary import Columns, in_batches
from indexer.store.writer import Writer

_ENTRY = np.dtype([("id", ">i4"), ("weight", ">u2")])
_FREQUENCY = np.dtype([("high", "u1"), ("low", ">u2")])
_MAX_FREQUENCY = 2**24 - 1


def update(
    writer: Writer, archive: Archive, index: SearchIndex, frequencies: Array, redo: bool
) -> None:
    """`frequencies` are those that the weights were made with."""
    rows = np.flatnonzero(archive.is_new | redo)
    _store_norms(writer, archive, rows, index.vectors.norms, frequencies, redo)
    if not redo:
        index = build_index(index.vectors.take(rows), archive.tie_breakers[rows])
    _store_lists(writer, archive.ids[rows], archive.term_ids, index, redo)
    writer.index("term_lists", "norms")


def _store_norms(
    writer: Writer, archive: Archive, rows: Array, norms: Array, frequencies: Array, redo: bool
) -> None:
    by_term = frequencies.clip(1, _MAX_FREQUENCY).astype(np.int32)
    vectors = archive.vectors

    def columns(rows: Array) -> Columns:
        offsets, terms = gather(vectors.terms, vectors.offsets[rows], vectors.offsets[rows + 1])
        own, cells = by_term.take(terms), np.empty(len(terms), _FREQUENCY)
        cells["high"], cells["low"] = own >> 16, own
        packed = _bytes(offsets, cells)
        return {"document_id": archive.ids[rows], "norm": norms[rows], "frequencies": packed}

    batches = in_batches(columns, rows[np.argsort(archive.ids[rows])])
    if redo:
        writer.replace("norms", batches)
    else:
        writer.delete_ids("norms", archive.changed_ids)
        writer.insert("norms", batches)


def _store_lists(
    writer: Writer, ids: Array, term_ids: Array, index: SearchIndex, redo: bool
) -> None:
    def columns(terms: Array) -> Columns:
        starts, ends = index.term_offsets[terms], index.term_offsets[terms + 1]
        offsets, rows = gather(index.documents, starts, ends)
        entries = np.empty(len(rows), _ENTRY)
        entries["id"], entries["weight"] = ids.take(rows), gather(index.weights, starts, ends)[1]
        return {"term_id": term_ids[terms], "entries": _bytes(offsets, entries)}

    terms = np.flatnonzero(index.vectors.holders)
    lists = in_batches(columns, terms[np.argsort(term_ids[terms])])
    if redo:
        writer.replace("term_lists", lists)
    else:
        writer.insert("term_lists", lists)


def _bytes(offsets: Array, cells: Array) -> Ragged:
    return Ragged(offsets * cells.itemsize, cells.view(np.uint8))
