"""The `descriptors` stage: vectors and postings of the documents that a change concerns.

Besides the new texts, those are the copies that have come to lead their group, and the documents
in which a passage or a template's term has crossed its threshold.
"""

from dataclasses import dataclass, replace

import numpy as np

from indexer.hashing import find, number
from indexer.ragged import Array, Lines, Ragged, joined, owners
from indexer.settings import Settings
from indexer.similarity.descriptors import descriptors_of, productive_terms
from indexer.similarity.templates import template_marks
from indexer.similarity.vectors import Vectors
from indexer.stages import duplicates
from indexer.stages.analysis import Analyser
from indexer.stages.archive import Archive, positions_of
from indexer.stages.documents import Change, Shard, stored_shards
from indexer.store import binary
from indexer.store.binary import Columns
from indexer.store.writer import ArrayQuery, Writer
from indexer.text.boilerplate import Boilerplate, body_passages, find_boilerplate, passage_texts
from indexer.workers import Workers

_VECTORS = "SELECT document_id, family, passages, terms, counts, marks FROM vectors"
_BOILERPLATE = "SELECT hash, passage FROM boilerplate"
_UNPRODUCTIVE = ArrayQuery("unproductive_terms", term_id=np.int64)
READS = _VECTORS, _BOILERPLATE, _UNPRODUCTIVE.sql


@dataclass(frozen=True)
class _Stored:
    ids: Array
    families: Array
    passages: Ragged
    vectors: Vectors


def update(
    writer: Writer, change: Change, settings: Settings, redo: bool, workers: Workers
) -> Archive:
    writer.prefetch(duplicates.IN_KEY_ORDER.sql)
    stored = _stored([] if redo else writer.fetch(_VECTORS))
    groups = duplicates.update(writer, settings.duplicates)
    [unproductive] = writer.fetch_arrays(_UNPRODUCTIVE)
    ids = groups.leaders
    was_stored = np.isin(ids, stored.ids) & ~np.isin(ids, change.ids)

    unread = np.setdiff1d(groups.all_ids if redo else ids[~was_stored], change.ids)
    again = list(stored_shards(writer, unread, workers))
    read = change.arrived + again
    passages = [stored.passages, *(body_passages(shard.words.result()) for shard in read)]
    rows = positions_of(ids, joined([stored.ids, *(shard.ids for shard in read)], np.int32))
    passages_by_row = Ragged.join(passages, np.int64).take(rows)
    boilerplate = find_boilerplate(passages_by_row, settings.boilerplate)
    crossed = was_stored.copy()
    crossed[was_stored] = stored.families[rows[was_stored]] != boilerplate.families[was_stored]
    again += stored_shards(writer, np.sort(ids[crossed]), workers)

    signed = [(shard, 1) for shard in read] if redo else change.signed + [(s, 0) for s in again]
    analyser = Analyser(writer, boilerplate.frequent, settings.stop_terms, workers)
    texts = analyser.analyse(signed, recount=redo)
    parts = [(stored.ids, stored.vectors)]
    done, total = 0, sum(len(text.shard.ids) for text in texts)
    described = workers.executor.map(lambda text: text.vectors(settings), texts)
    for text, vectors in zip(texts, described, strict=True):
        parts.append((text.shard.ids, vectors))
        workers.report(done := done + len(vectors), total)
    vectors, term_ids = _assemble(ids, parts)
    marks = template_marks(vectors, term_ids, boilerplate.families, settings.boilerplate)
    remarked = np.searchsorted(vectors.offsets, np.flatnonzero(marks != vectors.marks), "right") - 1
    differs = ~was_stored | crossed
    differs[remarked] = True

    vectors = replace(vectors, marks=marks)
    descriptors = descriptors_of(vectors)
    archive = Archive(
        ids,
        groups.tie_breakers,
        vectors,
        descriptors,
        term_ids,
        productive=productive_terms(descriptors, len(term_ids), settings.ceiling),
        was_productive=find(term_ids, unproductive) < 0,
        changed_ids=np.union1d(ids[differs], np.setdiff1d(stored.ids, ids, assume_unique=True)),
        texts_of=analyser.texts_of,
    )
    _store_boilerplate(writer, boilerplate, change.arrived + again, redo)
    _store(writer, archive, passages_by_row, boilerplate.families, redo)
    writer.index("spellings", "vectors", "postings")
    return archive


def forget(writer: Writer, ids: Array) -> None:
    for table in "vectors", "postings":
        writer.delete_ids(table, ids)
    duplicates.forget(writer, ids)
    writer.delete("boilerplate", "true")


def _assemble(ids: Array, parts: list[tuple[Array, Vectors]]) -> tuple[Vectors, Array]:
    """Each document's last vector among the parts, with terms numbered; and the terms' ids."""
    rows = positions_of(ids, joined([part_ids for part_ids, _ in parts], np.int32))
    vectors = Vectors.join([part for _, part in parts])
    parts.clear()
    numbers, firsts = number(vectors.terms)
    return replace(vectors, terms=numbers).take(rows), vectors.terms[firsts]


def _store(writer: Writer, archive: Archive, passages: Ragged, families: Array, redo: bool) -> None:
    scope = None if redo else archive.changed_ids
    rows = np.flatnonzero(archive.is_new)
    rows = rows[np.argsort(archive.ids[rows])]
    vectors, descriptors = archive.vectors.take(rows), archive.descriptors.take(rows)
    postings: Columns = {
        "document_id": archive.ids[rows][owners(descriptors.offsets)],
        "term_id": archive.term_ids[descriptors.terms],
        "relevance_class": descriptors.classes.astype(np.int16),
    }
    writer.replace_ids("postings", postings, scope)
    columns: Columns = {
        "document_id": archive.ids[rows],
        "family": families[rows],
        "passages": binary.packed(passages.take(rows)),
        "terms": binary.packed(Ragged(vectors.offsets, archive.term_ids[vectors.terms])),
        "counts": Ragged(vectors.offsets, vectors.counts),
        "marks": Ragged(vectors.offsets, vectors.marks),
    }
    writer.replace_ids("vectors", columns, scope)
    writer.replace("unproductive_terms", {"term_id": archive.term_ids[~archive.productive]})


def _store_boilerplate(writer: Writer, found: Boilerplate, read: list[Shard], redo: bool) -> None:
    """A passage that is newly ignored stands in a document that has just been read."""
    texts = {} if redo else dict(writer.fetch(_BOILERPLATE))
    for shard in read:
        wanted = np.setdiff1d(found.ignored, np.fromiter(texts, np.int64), assume_unique=True)
        if len(wanted):
            texts |= passage_texts(shard.words.result(), wanted)
    passages = Lines.of([texts[passage] for passage in found.ignored.tolist()])
    writer.replace(
        "boilerplate", {"hash": found.ignored, "documents": found.documents, "passage": passages}
    )


def _stored(rows: list[tuple[int, int, bytes, bytes, bytes, bytes]]) -> _Stored:
    ids, families, passages, terms, counts, marks = zip(*rows, strict=True) if rows else [()] * 6
    unpacked = binary.unpacked(terms, ">i8")
    small = (binary.unpacked(cells, np.uint8).values for cells in (counts, marks))
    return _Stored(
        np.array(ids, np.int32),
        np.array(families, np.int64),
        binary.unpacked(passages, ">i8"),
        Vectors(unpacked.offsets, unpacked.values, *small),
    )
