"""The `documents` stage: store what differs, and hand the texts concerned to the workers."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from msgspec.structs import astuple

from indexer.errors import UsageError
from indexer.ragged import Array, joined
from indexer.request import Removal, Request
from indexer.shelf import Kept
from indexer.similarity.titles import names_of
from indexer.sources.records import Document
from indexer.stages import collections, duplicates, problems
from indexer.stages.collections import Collection
from indexer.stages.differences import (
    BATCH_BYTES,
    Comparison,
    Difference,
    removals,
    stored_documents,
)
from indexer.store import lexicons
from indexer.store.reader import Reader
from indexer.store.writer import Writer
from indexer.text.words import Words, split
from indexer.workers import Workers

# Bound the texts held in memory while PostgreSQL and the workers catch up.
_QUEUED_REQUESTS = 32
_QUEUED_SHARDS = 32
# In binary format the body's bytes are already text, and jsonb is a version and then text.
_TYPES = (
    "int4",
    "int4",
    "int8",
    "text",
    "text",
    "bytea",
    "text",
    "text",
    "date",
    "text[]",
    "text",
)
_JSONB_VERSION = "\x01"

Batches = Iterable[tuple[Collection, list[Difference]]]


@dataclass(frozen=True)
class Shard:
    """Documents of one language. Rows `2i` and `2i + 1` of `words` are a title and its body."""

    ids: Array
    language: str
    words: Kept[Words]
    names: Kept[Words]  # The titles and aliases by which other texts would mention them.
    name_ids: Array


@dataclass(frozen=True)
class Change:
    """A document whose title, aliases, text or language has changed both departs and arrives."""

    arrived: list[Shard]
    departed: list[Shard]
    actions: Counter[str]
    last_id: int

    @property
    def signed(self) -> list[tuple[Shard, int]]:
        return [(shard, 1) for shard in self.arrived] + [(shard, -1) for shard in self.departed]

    @property
    def ids(self) -> Array:
        shards = self.arrived + self.departed
        return np.unique(joined([shard.ids for shard in shards], np.int32))


def update(
    writer: Writer, request: Request, last_id: int, on_change: Callable[[], None], workers: Workers
) -> Change:
    """`on_change` is called early, and perhaps often, once a change is likely."""
    known = collections.stored(writer)
    actions: Counter[str] = Counter()
    if request.removal:
        batches = _removed(writer, known, request.removal, workers.shard_size)
    else:
        chosen = collections.to_sync(known, request)
        # Every source is checked before the first is read.
        comparisons = [Comparison(writer, collection, request) for collection in chosen]
        batches = _synced(writer, comparisons, actions, on_change)
    arrived: list[Shard] = []
    departed: list[Shard] = []
    fingerprints: dict[int, int | None] = {}
    first_new = last_id + 1
    for collection, batch in batches:
        numbered = {one.id or (last_id := last_id + 1): one for one in batch}
        actions.update(_store(writer, collection, numbered))
        fingerprints |= {number: one.fingerprint for number, one in numbered.items()}
        reworded = {n: one for n, one in numbered.items() if _text(one.old) != _text(one.new)}
        arrived += shards({n: one.new for n, one in reworded.items() if one.new}, workers)
        departed += shards({n: one.old for n, one in reworded.items() if one.old}, workers)
        workers.report(actions["added"] + actions["changed"] + actions["removed"], None)
        writer.wait(leaving=_QUEUED_REQUESTS)
        _keep_pace(arrived)
    if fingerprints:
        _store_fingerprints(writer, fingerprints, first_new)
    return Change(arrived, departed, actions, last_id)


def shards(documents: dict[int, Document], workers: Workers) -> Iterator[Shard]:
    """Start splitting the documents into words."""
    for language in sorted({str(document.language) for document in documents.values()}):
        alike = {number: one for number, one in documents.items() if one.language == language}
        texts = [text for one in alike.values() for text in (one.title.encode(), one.body)]
        names = [names_of(one.title, one.aliases) for one in alike.values()]
        ids = np.fromiter(alike, np.int32)
        encoded = [name.encode() for own in names for name in own]
        name_ids = np.repeat(ids, list(map(len, names)))
        yield Shard(
            ids, language, workers.start(split, texts), workers.start(split, encoded), name_ids
        )


def stored_shards(reader: Reader, ids: Array, workers: Workers) -> Iterator[Shard]:
    """The stored texts of these documents, in shards bounded by count and by size."""
    if not len(ids):
        return
    query = "SELECT octet_length(body) FROM documents WHERE id = ANY(%s::integer[]) ORDER BY id"
    load = np.maximum(np.ravel(reader.fetch(query, ids)), BATCH_BYTES // workers.shard_size)
    batches = np.cumsum(load, dtype=np.int64) // BATCH_BYTES
    started: list[Shard] = []
    for batch in np.split(ids, np.flatnonzero(np.diff(batches)) + 1):
        for shard in shards(stored_documents(reader, batch.tolist()), workers):
            started.append(shard)
            yield shard
        _keep_pace(started)


def _keep_pace(started: list[Shard]) -> None:
    if len(started) > _QUEUED_SHARDS:
        started[-_QUEUED_SHARDS].words.future.result()


def _text(document: Document | None) -> tuple[object, ...] | None:
    return (
        (document.title, document.body, document.language, document.aliases) if document else None
    )


def _synced(
    writer: Writer,
    comparisons: list[Comparison],
    actions: Counter[str],
    on_change: Callable[[], None],
) -> Batches:
    for comparison in comparisons:
        if comparison.is_needed:
            for batch in comparison.batches(on_change):
                yield comparison.collection, batch
            actions["new problems"] += problems.update(
                writer, comparison.collection, comparison.problems
            )
        collections.save(writer, comparison.collection)
        if language := comparison.collection.language:
            lexicons.ensure(writer, language)


def _removed(writer: Writer, known: list[Collection], removal: Removal, size: int) -> Batches:
    chosen = [collections.named(known, removal.collection)] if removal.collection else known
    rows = writer.fetch(
        """SELECT id, collection_id, key FROM documents
           WHERE collection_id = ANY(%s::integer[]) AND (%s OR key = ANY(%s::text[]))""",
        [collection.id for collection in chosen],
        not removal.keys,
        list(removal.keys),
    )
    found = Counter(key for _, _, key in rows)
    for key in removal.keys:
        if not found[key]:
            raise UsageError(f"there is no document with the key {key!r}")
        if found[key] > 1:
            raise UsageError(f"the key {key!r} is in several collections; name one")
    for collection in chosen:
        ids = [number for number, owner, _ in rows if owner == collection.id]
        for batch in removals(writer, ids, size):
            yield collection, batch
        if not removal.keys:
            writer.delete("problems", "collection_id = %s", collection.id)
            writer.delete("collections", "id = %s", collection.id)
        elif ids:  # The next sync must look at the source again.
            writer.execute("UPDATE collections SET digest = NULL WHERE id = %s", collection.id)
            keys = list(removal.keys)
            writer.delete("problems", "collection_id = %s AND key = ANY(%s)", collection.id, keys)


def _store(writer: Writer, collection: Collection, batch: dict[int, Difference]) -> list[str]:
    actions = {number: difference.action for number, difference in batch.items()}
    outdated = [number for number, action in actions.items() if action in ("changed", "removed")]
    writer.delete_ids("documents", outdated, "id")
    rows = [
        (
            number,
            collection.id,
            duplicates.digest(new),
            *astuple(new)[:-2],
            list(new.aliases),
            _JSONB_VERSION + new.metadata,
        )
        for number, difference in batch.items()
        if (new := difference.new) and actions[number] != "unchanged"
    ]
    if rows:
        writer.insert_rows("documents", _TYPES, rows)
    return list(actions.values())


def _store_fingerprints(
    writer: Writer, fingerprints: dict[int, int | None], first_new: int
) -> None:
    present = {number: value for number, value in fingerprints.items() if value is not None}
    ids, values = np.fromiter(present, np.int32), np.fromiter(present.values(), np.int64)
    writer.delete_ids("fingerprints", [number for number in fingerprints if number < first_new])
    writer.insert("fingerprints", {"document_id": ids, "fingerprint": values})
