"""The `descriptors` stage: vectors and postings of the documents that a change concerns.

Besides the new texts, those are the copies that have come to lead their group, and the documents
in which a passage or a template's term has crossed its threshold.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from indexer.hashing import find
from indexer.ragged import Array, Lines, Ragged, joined
from indexer.settings import Settings
from indexer.similarity.descriptors import descriptors_of, productive_terms
from indexer.similarity.templates import template_marks
from indexer.similarity.vectors import Part, Vectors, assemble
from indexer.stages import duplicates, spellings
from indexer.stages.analysis import Analyser, Text
from indexer.stages.archive import Archive, positions_of
from indexer.stages.documents import Change, Shard, stored_shards
from indexer.store import binary
from indexer.store.binary import Columns, in_batches
from indexer.store.queries import Query, array_query, rows_query
from indexer.store.vectors import COLUMNS, part_of
from indexer.store.writer import Writer
from indexer.text.boilerplate import Boilerplate, body_passages, find_boilerplate, passage_texts
from indexer.workers import Workers


@dataclass(frozen=True)
class _Stored:
    part: Part
    families: Array
    passages: Ragged


def _unpacked(rows: list[tuple[Any, ...]]) -> _Stored:
    families, passages = np.array([row[-2] for row in rows], np.int64), [row[-1] for row in rows]
    return _Stored(part_of(rows), families, binary.unpacked(passages, ">i8"))


_VECTORS = Query(
    f"SELECT {COLUMNS}, family, passages FROM vectors", lambda rows: list(map(_unpacked, rows))
)
_BOILERPLATE = rows_query("SELECT hash, passage FROM boilerplate")
_UNPRODUCTIVE = array_query("unproductive_terms", term_id=np.int64)
READS = _VECTORS, _BOILERPLATE, _UNPRODUCTIVE


def update(
    writer: Writer, change: Change, settings: Settings, redo: bool, workers: Workers
) -> Archive:
    groups = duplicates.update(writer, settings.duplicates)
    stored = [] if redo else writer.before.read(_VECTORS)
    writer.before.discard(_VECTORS)
    stored_ids = joined([one.part.ids for one in stored], np.int32)
    [unproductive] = writer.before.read(_UNPRODUCTIVE)
    ids = groups.leaders
    was_stored = np.isin(ids, stored_ids) & ~np.isin(ids, change.ids)

    unread = np.setdiff1d(groups.all_ids if redo else ids[~was_stored], change.ids)
    again = list(stored_shards(writer.before, unread, workers))
    read = change.arrived + again
    rows = positions_of(ids, joined([stored_ids, *(shard.ids for shard in read)], np.int32))
    passages_by_row = Ragged.join(
        [one.passages for one in stored] + [body_passages(one.words.result()) for one in read],
        np.int64,
    ).take(rows)
    boilerplate = find_boilerplate(passages_by_row, settings.boilerplate)
    crossed = was_stored.copy()
    families = joined([one.families for one in stored], np.int64)
    crossed[was_stored] = families[rows[was_stored]] != boilerplate.families[was_stored]
    again += stored_shards(writer.before, np.sort(ids[crossed]), workers)

    signed = [(shard, 1) for shard in read] if redo else change.signed + [(s, 0) for s in again]
    analyser = Analyser(writer, boilerplate.frequent, settings.stop_terms, workers)
    texts = analyser.analyse(signed, recount=redo)
    parts = [one.part for one in stored]
    stored.clear()  # So that each part is freed once it has been put in its place.
    vectors, term_ids = put_together(ids, parts, texts, settings, workers)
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
        changed_ids=np.union1d(ids[differs], np.setdiff1d(stored_ids, ids, assume_unique=True)),
        texts_of=analyser.texts_of,
        lexicon_of=analyser.lexicon_of,
    )
    _store_boilerplate(writer, boilerplate, change.arrived + again, redo)
    with writer.unhurried():
        _store(writer, archive, passages_by_row, boilerplate.families, redo)
        if redo and change.departed:
            spellings.forget_unused_terms(writer)
        writer.index("spellings", "vectors", "postings")
    return archive


def forget(writer: Writer, ids: Array) -> None:
    for table in "vectors", "postings":
        writer.delete_ids(table, ids)
    duplicates.forget(writer, ids)
    writer.delete("boilerplate", "true")


def put_together(
    ids: Array, parts: list[Part], texts: list[Text], settings: Settings, workers: Workers
) -> tuple[Vectors, Array]:
    """Each document's vector from its text, or else from the parts; and the terms' ids."""
    done, total = 0, sum(len(text.shard.ids) for text in texts)
    for part in workers.executor.map(lambda text: text.vectors(settings, workers.machines), texts):
        parts.append(part)
        workers.report(done := done + len(part.ids), total)
    return assemble(parts, positions_of(ids, joined([part.ids for part in parts], np.int32)))


def _store(writer: Writer, archive: Archive, passages: Ragged, families: Array, redo: bool) -> None:
    def postings(rows: Array) -> Columns:
        descriptors = archive.descriptors.take(rows)
        return {
            "document_id": np.repeat(archive.ids[rows], np.diff(descriptors.offsets)),
            "term_id": archive.term_ids.take(descriptors.terms),
            "relevance_class": descriptors.classes.astype(np.int16),
        }

    def vectors(rows: Array) -> Columns:
        own = archive.vectors.take(rows)
        return {
            "document_id": archive.ids[rows],
            "family": families[rows],
            "passages": binary.packed(passages.take(rows)),
            "terms": binary.packed(Ragged(own.offsets, archive.term_ids.take(own.terms))),
            "counts": Ragged(own.offsets, own.counts),
            "marks": Ragged(own.offsets, own.marks),
        }

    scope = None if redo else archive.changed_ids
    rows = np.flatnonzero(archive.is_new)
    rows = rows[np.argsort(archive.ids[rows])]
    for table, columns in ("postings", postings), ("vectors", vectors):
        writer.replace_ids(table, in_batches(columns, rows), scope)
    writer.replace("unproductive_terms", {"term_id": archive.term_ids[~archive.productive]})


def _store_boilerplate(writer: Writer, found: Boilerplate, read: list[Shard], redo: bool) -> None:
    """A passage that is newly ignored stands in a document that has just been read."""
    texts = {} if redo else dict(writer.before.read(_BOILERPLATE))
    for shard in read:
        wanted = np.setdiff1d(found.ignored, np.fromiter(texts, np.int64), assume_unique=True)
        if len(wanted):
            texts |= passage_texts(shard.words.result(), wanted)
    passages = Lines.of([texts[passage] for passage in found.ignored.tolist()])
    writer.replace(
        "boilerplate", {"hash": found.ignored, "documents": found.documents, "passage": passages}
    )
