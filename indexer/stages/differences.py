"""How a collection's sources differ from its stored documents. Nothing here writes."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import msgspec
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from indexer import sources
from indexer.errors import RemovalError, SourceError
from indexer.request import Request
from indexer.sources import jsonl
from indexer.sources.options import Options
from indexer.sources.records import Document, Fingerprints, Problem, Record
from indexer.stages.collections import Collection
from indexer.store.writer import Writer
from indexer.text.detection import detect

BATCH_BYTES = 4_000_000

# Raise this when a reader would make something else of the same bytes: all is then parsed again.
_READERS = 1


class Difference(NamedTuple):
    """An added document has no `id` and no `old`; a removed one has no `new`."""

    id: int | None
    old: Document | None
    new: Document | None
    fingerprint: int | None = None

    @property
    def action(self) -> str:
        if not self.old or not self.new:
            return "added" if self.new else "removed"
        return "unchanged" if _comparable(self.old) == _comparable(self.new) else "changed"


@dataclass
class Comparison:
    """One pass over a collection's sources. `problems` is complete once `batches` is spent."""

    writer: Writer | None  # None where there is no index yet.
    collection: Collection
    request: Request
    problems: list[Problem] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._sources = [Path(source) for source in self.collection.sources]
        if self.request.allow_removal:
            self._sources = [source for source in self._sources if os.path.lexists(source)]
        for source in self._sources:
            sources.check(source)
        self._options = f"{_READERS} {self.collection.language}"
        digest = self._digest()
        self.is_needed = self.request.rebuild or not digest or digest != self.collection.digest
        self.collection = replace(self.collection, digest=digest)

    def batches(self) -> Iterator[list[Difference]]:
        if not self.is_needed:
            return
        query = """SELECT key, id, fingerprint FROM documents JOIN fingerprints ON document_id = id
                   WHERE collection_id = %s"""
        rows = self.writer.fetch(query, self.collection.id) if self.writer else []
        ids = {key: document_id for key, document_id, _ in rows}
        keys = {} if self.request.rebuild else {fingerprint: key for key, _, fingerprint in rows}
        fingerprints = Fingerprints(keys, {}, xxh3_64_intdigest(self._options.encode()))
        seen: dict[str, Record] = {}
        batch: list[Record] = []
        size = 0
        for record in self._records(fingerprints, seen, guarded=bool(ids)):
            assert record.document
            batch.append(record)
            size += len(record.document.body)
            if size >= BATCH_BYTES or len(batch) >= self.request.shard_size:
                yield self._paired(batch, ids)
                batch, size = [], 0
        yield self._paired(batch, ids)
        if self.writer and not self.collection.append:
            yield from removals(self.writer, self._gone(ids, seen), self.request.shard_size)

    def _digest(self) -> str | None:
        """Lets a run skip single files that have not changed. A folder is always walked."""
        if any(source.is_dir() for source in self._sources):
            return None
        parts = [self._options, str(self.collection.append), *map(jsonl.digest, self._sources)]
        return xxh3_64_hexdigest(" ".join(parts).encode())

    def _records(
        self, fingerprints: Fingerprints, seen: dict[str, Record], guarded: bool
    ) -> Iterator[Record]:
        """The records that had to be parsed. `seen` gets all of them, without their text."""
        for source in self._sources:
            before = len(seen) + len(self.problems)
            for record in sources.read(source, Options(), fingerprints):
                if isinstance(record, Problem):
                    self.problems.append(record)
                    continue
                if first := seen.get(record.key):
                    raise SourceError(
                        f"{record.place}: the id {record.key!r} is repeated; "
                        f"it first stands in {first.place}"
                    )
                seen[record.key] = Record(record.key, 0, None, record.path, record.line)
                if record.document:
                    yield record
            if guarded and before == len(seen) + len(self.problems):
                self._confirm(f"{source} holds no documents")

    def _paired(self, records: list[Record], ids: dict[str, int]) -> list[Difference]:
        documents = [record.document for record in records if record.document]
        documents = _with_languages(documents, self.collection.language)
        known = [ids[record.key] for record in records if record.key in ids]
        old = stored_documents(self.writer, known) if self.writer and known else {}
        return [
            Difference(number := ids.get(new.key), old.get(number or 0), new, record.fingerprint)
            for record, new in zip(records, documents, strict=True)
        ]

    def _gone(self, ids: dict[str, int], seen: dict[str, Record]) -> list[int]:
        unreadable = {problem.key for problem in self.problems}
        below = tuple(key for key in unreadable if key.endswith("/"))
        gone = [ids[k] for k in ids.keys() - seen.keys() - unreadable if not k.startswith(below)]
        if 2 * len(gone) > len(ids):
            self._confirm(
                f"{len(gone):,} of the {len(ids):,} documents in the collection "
                f"{self.collection.name!r} are no longer in {', '.join(self.collection.sources)}"
            )
        return sorted(gone)

    def _confirm(self, finding: str) -> None:
        if not (self.request.allow_removal or self.collection.append):
            raise RemovalError(f"{finding}; if that is intended, pass --allow-removal")


def removals(writer: Writer, ids: list[int], batch_size: int) -> Iterator[list[Difference]]:
    for start in range(0, len(ids), batch_size):
        old = stored_documents(writer, ids[start : start + batch_size])
        yield [Difference(number, document, None) for number, document in old.items()]


def stored_documents(writer: Writer, ids: Iterable[int]) -> dict[int, Document]:
    rows = writer.fetch(
        """SELECT id, key, title, textsend(body), language, url, published, aliases, metadata::text
           FROM documents WHERE id = ANY(%s::integer[]) ORDER BY id""",
        list(ids),
    )
    return {row[0]: Document._make((*row[1:7], tuple(row[7]), row[8])) for row in rows}


def _with_languages(documents: list[Document], default: str | None) -> list[Document]:
    unnamed = [one for one in documents if not one.language]
    if default or not unnamed:
        found = iter([default] * len(unnamed))
    else:
        found = iter(detect([(one.title, one.body) for one in unnamed]))
    return [one if one.language else one._replace(language=next(found)) for one in documents]


def _comparable(document: Document) -> Document:
    """jsonb reorders and respaces metadata."""
    metadata = msgspec.json.encode(msgspec.json.decode(document.metadata), order="sorted")
    return document._replace(metadata=metadata.decode())
