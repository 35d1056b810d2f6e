"""How a collection's sources differ from its stored documents. Nothing here writes."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

import msgspec
from msgspec import structs
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from indexer.errors import RemovalError, SourceError, UsageError
from indexer.languages import LANGUAGES, SPACELESS_SCRIPTS, why_unsupported
from indexer.request import Request
from indexer.sources.records import Document, Fingerprints, Problem, Record
from indexer.stages.collections import Collection
from indexer.stages.inputs import inputs_of
from indexer.stages.languages import LanguageAssigner
from indexer.store import lexicons
from indexer.store.reader import Reader
from indexer.store.writer import Writer

BATCH_BYTES = 4_000_000

# Raise this when a reader would make something else of the same bytes: all is then parsed again.
_READERS = 1


class Difference(msgspec.Struct, frozen=True, gc=False):
    """An added document has no `id` and no `old`; a removed one has no `new`."""

    id: int | None
    old: Document | None
    new: Document | None
    fingerprint: int | None = None

    @property
    def action(self) -> str:
        if not self.old or not self.new:
            return "added" if self.new else "removed"
        old, new = self.old, self.new
        is_alike = structs.replace(old, metadata=new.metadata) == new
        is_same = is_alike and _values(old.metadata) == _values(new.metadata)
        return "unchanged" if is_same else "changed"


class Comparison:
    """One pass over a collection's sources. `writer` is None where there is no index yet.

    Once `batches` is spent, `collection` and `problems` are as they should be stored.
    """

    def __init__(self, writer: Writer | None, collection: Collection, request: Request) -> None:
        self._writer, self._request = writer, request
        imported = lexicons.imported(writer) if writer else {}
        self._supported = {*LANGUAGES, *imported} - SPACELESS_SCRIPTS.keys()
        if collection.language and collection.language not in self._supported:
            raise UsageError(f"{collection.name}: {why_unsupported(collection.language)}")
        self._inputs = inputs_of(collection, request)
        self._options = _parsing(collection, imported)
        digests = [one.digest for one in self._inputs]
        digest = xxh3_64_hexdigest(self._options + f"{collection.append} {digests}".encode())
        self.collection = replace(collection, digest=digest if all(digests) else None)
        self.is_needed = request.rebuild or not all(digests) or digest != collection.digest
        self.problems: dict[str, Problem] = {}

    def batches(self, on_change: Callable[[], None] = lambda: None) -> Iterator[list[Difference]]:
        if self.collection.digest:  # It differs from the stored one.
            on_change()
        ids, fingerprints = self._stored()
        seen: dict[str, Record] = {}
        assigner = LanguageAssigner(self.collection)
        parsed = _batched(self._records(fingerprints, seen, bool(ids)), self._request.shard_size)
        for batch in assigner.assign(parsed):
            paired = self._paired(batch, ids)
            on_change()
            yield paired
        drafts = sorted(fingerprints.drafts_met)
        self.collection = replace(self.collection, main_language=assigner.main, drafts=drafts)
        if self._writer and self.collection.append:
            self._keep_problems(self._writer, seen)
        elif self._writer:
            yield from removals(self._writer, self._gone(ids, seen), self._request.shard_size)

    def _stored(self) -> tuple[dict[str, int], Fingerprints]:
        documents, problems = [], []
        if self._writer:
            documents = self._writer.fetch(
                """SELECT key, id, fingerprint FROM documents JOIN fingerprints ON document_id = id
                   WHERE collection_id = %s""",
                self.collection.id,
            )
            query = "SELECT fingerprint, message FROM problems WHERE collection_id = %s"
            problems = self._writer.fetch(query, self.collection.id)
        ids = {key: document_id for key, document_id, _ in documents}
        seed = xxh3_64_intdigest(self._options)
        if self._request.rebuild:
            return ids, Fingerprints({}, {}, seed)
        keys = {fingerprint: key for key, _, fingerprint in documents}
        return ids, Fingerprints(keys, dict(problems), seed, set(self.collection.drafts))

    def _records(
        self, fingerprints: Fingerprints, seen: dict[str, Record], is_guarded: bool
    ) -> Iterator[Record]:
        """The records that had to be parsed. `seen` gets all of them, without their text."""
        for source in self._inputs:
            before = len(seen) + len(self.problems)
            for record in source.read(fingerprints):
                if isinstance(record, Problem):
                    self.problems[record.key] = record
                    continue
                if first := seen.get(record.key):
                    raise SourceError(
                        f"{record.place}: the id {record.key!r} is repeated; "
                        f"it first stands in {first.place}"
                    )
                if record.document:
                    yield record
                    record = structs.replace(record, document=None)
                elif message := fingerprints.problems.get(record.fingerprint):
                    self.problems[record.key] = Problem(record.key, message, record.fingerprint)
                seen[record.key] = record
            if is_guarded and before == len(seen) + len(self.problems):
                self._confirm(f"{source.name} holds no documents")

    def _paired(self, records: list[Record], ids: dict[str, int]) -> list[Difference]:
        known = [ids[record.key] for record in records if record.key in ids]
        old = stored_documents(self._writer, known) if self._writer and known else {}
        batch = []
        for record in records:
            key, fingerprint, new = record.key, record.fingerprint, record.document
            assert new and new.language
            if new.language not in self._supported:
                self.problems[key] = Problem(key, why_unsupported(new.language), fingerprint)
            batch.append(Difference(ids.get(key), old.get(ids.get(key, 0)), new, fingerprint))
        return batch

    def _keep_problems(self, writer: Writer, seen: dict[str, Record]) -> None:
        """A document that stays after leaving its source keeps the problem that it came with."""
        rows = writer.fetch(
            """SELECT p.key, message, fingerprint FROM problems p
               JOIN documents USING (collection_id, key)
               WHERE collection_id = %s
                 AND fingerprint = (SELECT fingerprint FROM fingerprints WHERE document_id = id)""",
            self.collection.id,
        )
        self.problems = {
            row[0]: Problem(*row) for row in rows if row[0] not in seen
        } | self.problems

    def _gone(self, ids: dict[str, int], seen: dict[str, Record]) -> list[int]:
        unreadable = self.problems.keys() - seen.keys()
        inside = tuple(key if key.endswith("/") else f"{key}#" for key in unreadable)
        gone = [ids[k] for k in ids.keys() - seen.keys() - unreadable if not k.startswith(inside)]
        if 2 * len(gone) > len(ids):
            self._confirm(
                f"{len(gone):,} of the {len(ids):,} documents in the collection "
                f"{self.collection.name!r} are no longer in "
                f"{', '.join(source.name for source in self._inputs)}"
            )
        return sorted(gone)

    def _confirm(self, finding: str) -> None:
        if not (self._request.allow_removal or self.collection.append):
            raise RemovalError(f"{finding}; if that is intended, pass --allow-removal")


def _parsing(collection: Collection, imported: Iterable[str]) -> bytes:
    """All that bears on it. Patterns only choose among files, so new ones parse nothing again."""
    options = replace(collection.options, include=(), exclude=())
    return msgspec.json.encode([_READERS, collection.language, options, [*imported]])


def hashing(writer: Writer, collection: Collection) -> Fingerprints:
    """Takes fingerprints as a run does for this collection."""
    return Fingerprints({}, {}, xxh3_64_intdigest(_parsing(collection, lexicons.imported(writer))))


def removals(writer: Writer, ids: list[int], batch_size: int) -> Iterator[list[Difference]]:
    for start in range(0, len(ids), batch_size):
        old = stored_documents(writer, ids[start : start + batch_size])
        yield [Difference(number, document, None) for number, document in old.items()]


def stored_documents(reader: Reader, ids: Iterable[int]) -> dict[int, Document]:
    rows = reader.fetch(
        """SELECT id, key, title, textsend(body), language, url, published, aliases, metadata::text
           FROM documents WHERE id = ANY(%s::integer[]) ORDER BY id""",
        list(ids),
    )
    return {
        number: Document(key, title, body, language, url, published, tuple(aliases), metadata)
        for number, key, title, body, language, url, published, aliases, metadata in rows
    }


def _batched(records: Iterable[Record], limit: int) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += len(record.document.body) if record.document else 0
        if size >= BATCH_BYTES or len(batch) >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _values(metadata: str) -> Any:
    """jsonb respaces, reorders and respells. A number is wrapped, or 1 would equal true."""

    def number(digits: str) -> tuple[Decimal]:
        return (Decimal(digits),)

    return json.loads(metadata, parse_int=number, parse_float=number)
