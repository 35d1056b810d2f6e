"""The `descriptors` stage: vectors, postings and spellings of the documents that changed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from indexer.hashing import find, number
from indexer.ragged import Array, Lines, Ragged, joined, owners
from indexer.settings import Settings
from indexer.similarity.descriptors import describe, descriptors_of, productive_terms
from indexer.similarity.vectors import Vectors
from indexer.stages.differences import BATCH_BYTES, stored_documents
from indexer.stages.documents import Change, Shard, shards
from indexer.store import binary, lexicons
from indexer.store.writer import Writer
from indexer.text.vocabulary import Vocabulary, resolve
from indexer.workers import Workers

_IN_KEY_ORDER = """(
    SELECT d.id, hashtextextended(d.key, 0) AS tie_breaker
    FROM documents d JOIN collections c ON c.id = d.collection_id ORDER BY d.key, c.name
) AS in_key_order"""

_ADD_SPELLINGS = """
    MERGE INTO spellings AS old USING staged
    ON old.term_id = staged.term_id AND old.language = staged.language
        AND old.spelling = staged.spelling
    WHEN MATCHED AND old.occurrences + staged.occurrences = 0 THEN DELETE
    WHEN MATCHED THEN UPDATE SET occurrences = old.occurrences + staged.occurrences
    WHEN NOT MATCHED THEN INSERT (term_id, occurrences, language, spelling)
        VALUES (staged.term_id, staged.occurrences, staged.language, staged.spelling)
"""


@dataclass(frozen=True)
class Archive:
    """All documents, a row each, in order of key. So a tie that goes by row goes by key."""

    ids: Array
    tie_breakers: Array  # A hash of each key.
    vectors: Vectors  # With terms as positions in `term_ids`.
    descriptors: Vectors
    term_ids: Array
    productive: Array
    was_productive: Array
    changed_ids: Array  # Added, reworded or removed by this run.

    @property
    def is_new(self) -> Array:
        return np.isin(self.ids, self.changed_ids)

    def rows_of(self, ids: Array) -> Array:
        """-1 for an id that is no longer there, and for -1."""
        rows = np.full(max(self.ids.max(initial=0), ids.max(initial=0)) + 2, -1, np.int32)
        rows[self.ids] = np.arange(len(self.ids))
        return rows[ids]


def update(
    writer: Writer, change: Change, settings: Settings, redo: bool, workers: Workers
) -> Archive:
    changed = change.ids
    ids, tie_breakers = writer.fetch_arrays(_IN_KEY_ORDER, id=np.int32, tie_breaker=np.int64)
    [unproductive] = writer.fetch_arrays("unproductive_terms", term_id=np.int64)
    if redo:
        arrived = [*change.arrived, *_stored_shards(writer, np.setdiff1d(ids, changed), workers)]
        parts = list(_analyse(writer, arrived, [], settings, redo, workers))
    else:
        parts = list(_analyse(writer, change.arrived, change.departed, settings, redo, workers))
    part_ids = joined([part_ids for part_ids, _ in parts], np.int32)
    vectors = Vectors.join([part for _, part in parts])
    del parts
    kept = None if redo else _stored_vectors(writer, changed)
    _store(writer, part_ids, vectors, None if redo else changed)
    if kept:
        part_ids, vectors = np.append(kept[0], part_ids), Vectors.join([kept[1], vectors])

    numbers, firsts = number(vectors.terms)
    term_ids = vectors.terms[firsts]
    by_id = np.argsort(part_ids)
    vectors = replace(vectors, terms=numbers).take(
        by_id[np.searchsorted(part_ids, ids, sorter=by_id)]
    )
    descriptors = descriptors_of(vectors)
    productive = productive_terms(descriptors, len(term_ids), settings.ceiling)
    writer.replace("unproductive_terms", {"term_id": term_ids[~productive]})
    was_productive = find(term_ids, unproductive) < 0
    return Archive(
        ids, tie_breakers, vectors, descriptors, term_ids, productive, was_productive, changed
    )


def forget(writer: Writer, ids: Array) -> None:
    for table in "vectors", "postings":
        writer.delete_ids(table, ids)


def _analyse(
    writer: Writer,
    arrived: list[Shard],
    departed: list[Shard],
    settings: Settings,
    redo: bool,
    workers: Workers,
) -> Iterator[tuple[Array, Vectors]]:
    """Yield the vectors of the arrived. Count spellings up for them, and down for the departed."""
    languages = sorted({shard.language for shard in arrived + departed})
    loaded = [lexicons.load(writer, language) for language in languages]
    writer.index("documents", "fingerprints", "forms", "terms")
    if redo:
        writer.delete("spellings", "language <> ALL(%s::text[])", languages)
    total, done = sum(len(shard.ids) for shard in arrived), 0
    for lexicon in loaded:
        plus = [shard for shard in arrived if shard.language == lexicon.language]
        minus = [shard for shard in departed if shard.language == lexicon.language]
        words = [shard.words.result() for shard in plus + minus]
        vocabulary = resolve(words, lexicon)
        signs = [1] * len(plus) + [-1] * len(minus)
        _store_spellings(writer, lexicon.language, vocabulary, vocabulary.occurrences(signs), redo)

        def of_shard(shard: int, vocabulary: Vocabulary = vocabulary) -> Vectors:
            return describe(*vocabulary.running_text(shard), vocabulary.terms, settings)

        results = workers.executor.map(of_shard, range(len(plus)))
        for shard, vectors in zip(plus, results, strict=True):
            workers.report(done := done + len(shard.ids), total)
            yield shard.ids, vectors


def _store_spellings(
    writer: Writer, language: str, vocabulary: Vocabulary, occurrences: Array, redo: bool
) -> None:
    differing = np.flatnonzero(occurrences)
    spellings: Lines = vocabulary.spellings
    columns: binary.Columns = {
        "term_id": vocabulary.terms.ids[vocabulary.spelling_terms[differing]],
        "occurrences": occurrences[differing],
        "spelling": spellings if len(differing) == len(spellings) else spellings.take(differing),
        "language": language,
    }
    if redo:
        writer.replace("spellings", columns, "language = %s", language)
    else:
        writer.stage("spellings", columns)
        writer.execute(_ADD_SPELLINGS)


def _store(writer: Writer, ids: Array, vectors: Vectors, scope: Array | None) -> None:
    where = () if scope is None else ("document_id = ANY(%s::integer[])", scope)
    columns: binary.Columns = {
        "document_id": ids,
        "terms": Ragged(vectors.offsets, vectors.terms),
        "counts": Ragged(vectors.offsets, vectors.counts),
        "marks": Ragged(vectors.offsets, vectors.marks),
    }
    writer.replace("vectors", columns, *where)
    descriptors = descriptors_of(vectors)
    columns = {
        "document_id": ids[owners(descriptors.offsets)],
        "term_id": descriptors.terms,
        "relevance_class": descriptors.classes.astype(np.int16),
    }
    writer.replace("postings", columns, *where)
    writer.index("spellings", "vectors", "postings")


def _stored_vectors(writer: Writer, without: Array) -> tuple[Array, Vectors]:
    rows = writer.fetch(
        f"""SELECT document_id, {binary.elements("terms")}, counts, marks FROM vectors
            WHERE document_id <> ALL(%s::integer[])""",
        without,
    )
    ids, terms, counts, marks = zip(*rows, strict=True) if rows else ((), (), (), ())
    ragged = binary.decode(terms, np.int64)
    counts, marks = (binary.decode(cells, np.uint8).values for cells in (counts, marks))
    return np.array(ids, np.int32), Vectors(ragged.offsets, ragged.values, counts, marks)


def _stored_shards(writer: Writer, ids: Array, workers: Workers) -> Iterator[Shard]:
    """The stored texts of these documents, in shards bounded by count and by size."""
    if not len(ids):
        return
    sized = "(SELECT id, octet_length(body) AS size FROM documents ORDER BY id) AS sized"
    all_ids, sizes = writer.fetch_arrays(sized, id=np.int32, size=np.int32)
    load = np.maximum(sizes[np.isin(all_ids, ids)], BATCH_BYTES // workers.shard_size)
    batches = np.cumsum(load, dtype=np.int64) // BATCH_BYTES
    for batch in np.split(ids, np.flatnonzero(np.diff(batches)) + 1):
        yield from shards(stored_documents(writer, batch.tolist()), workers)
