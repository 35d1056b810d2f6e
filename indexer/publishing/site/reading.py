"""The published documents: first a little of each, then whole and shard by shard."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from indexer.hashing import find
from indexer.hypertext.site import addresses
from indexer.hypertext.site.catalogue import OPENING_LENGTH, Entry
from indexer.hypertext.site.documents import Document, Links
from indexer.hypertext.site.shared_words import Terms
from indexer.publishing.columns import columns
from indexer.publishing.graph import Shown
from indexer.ragged import Array, joined
from indexer.similarity.vectors import assemble
from indexer.similarity.weights import weigh
from indexer.store.database import Connection
from indexer.store.vectors import OF_DOCUMENTS, part_of

_SHARD_DOCUMENTS, _SHARD_BYTES = 1024, 4_000_000
_SHARDS, _SMALL_SHARD = 8, 128  # A small site too must keep all processes busy.
_BLOCK = 8192

_HEADS = f"""SELECT id, collection, key, title, substr(body, 1, {3 * OPENING_LENGTH}), published,
                    language, octet_length(body)
             FROM indexer.documents WHERE id = ANY(%b::integer[]) ORDER BY id"""
_DOCUMENTS = f"""SELECT {", ".join(Document._fields)} FROM indexer.documents
                 WHERE id = ANY(%b::integer[]) ORDER BY id"""
_OUTGOING = """SELECT source_id, target_id, score, anchor, start_offset, end_offset
               FROM indexer.links WHERE source_id = ANY(%b::integer[])"""
_INCOMING = """SELECT target_id, source_id, score, kind = 'inline'
               FROM indexer.links WHERE target_id = ANY(%b::integer[])"""


@dataclass(frozen=True)
class Catalogue:
    entries: dict[int, Entry]
    shards: list[list[int]]  # Each of one language.
    languages: Counter[str]
    collections: set[str]


def load_catalogue(connection: Connection, shown: Shown) -> Catalogue:
    catalogue = Catalogue({}, [], Counter(), set())
    filling: dict[str, list[int]] = {}
    sizes: Counter[str] = Counter()
    taken: set[str] = set()
    full = min(max(len(shown.ids) // _SHARDS + 1, _SMALL_SHARD), _SHARD_DOCUMENTS)
    for block in _blocks(np.sort(shown.ids)):
        for one, collection, key, title, start, day, language, size in _fetch(
            connection, _HEADS, block
        ):
            taken.add(address := addresses.of_document(collection, key, taken))
            catalogue.entries[one] = Entry.of(address, key, title, start, day)
            catalogue.languages[language] += 1
            catalogue.collections.add(collection)
            if language not in filling:
                catalogue.shards.append(filling.setdefault(language, []))
            filling[language].append(one)
            sizes[language] += size
            if len(filling[language]) == full or sizes[language] >= _SHARD_BYTES:
                del filling[language], sizes[language]
    return catalogue


def load_terms(connection: Connection, shown: Shown) -> Terms:
    """The ranking's vectors, and after them an empty one."""
    blocks = (_fetch(connection, OF_DOCUMENTS, ids) for ids in _blocks(np.unique(shown.leaders)))
    parts = [*map(part_of, filter(None, blocks)), part_of([(0, b"", b"", b"")])]
    ids = joined([part.ids for part in parts], np.int32)
    vectors, term_ids = assemble(parts, np.arange(len(ids)))
    counted, counts = columns(connection, "frequencies", term_id=np.int64, documents=np.int32)
    [(size,)] = connection.execute("SELECT archive_size()")
    weighted = weigh(vectors, np.append(counts, 1)[find(term_ids, counted)], size)
    rows_by_id = np.zeros(len(shown.stand_ins), np.int64)
    rows_by_id[shown.ids] = find(shown.leaders, ids) % len(ids)
    return Terms(weighted, term_ids, rows_by_id)


class ShardReader:
    """Of a group of copies, links lead to the one that stands for it and come from that one."""

    def __init__(self, connection: Connection, shown: Shown) -> None:
        self._connection = connection
        self._stand_ins = shown.stand_ins.tolist()
        self._leaders = dict(zip(shown.ids.tolist(), shown.leaders.tolist(), strict=True))
        self._places = {one: place for place, one in enumerate(self._leaders)}

    def read(self, ids: list[int]) -> tuple[list[Document], list[Links]]:
        documents = list(map(Document._make, _fetch(self._connection, _DOCUMENTS, ids)))
        bodies = {document.id: document.body for document in documents}
        inline, related, incoming = (defaultdict[int, list[Any]](list) for _ in range(3))
        for source, leader, score, anchor, start, end in _fetch(self._connection, _OUTGOING, ids):
            if not (target := self._stand_in(leader)):
                continue
            if anchor is None:
                related[source].append((-score, self._places[target], target))
            elif bodies[source][start:end] == anchor:  # Links lag behind after `run --until`.
                inline[source].append((start, end, target))
        leaders = [self._leaders[one] for one in ids]
        for target, leader, score, is_inline in _fetch(self._connection, _INCOMING, leaders):
            if source := self._stand_in(leader):
                incoming[target].append((not is_inline, -score, self._places[source], source))
        return documents, [
            Links(
                sorted(inline[one]),
                [(target, -score) for score, _, target in sorted(related[one])],
                [(row[-1], not row[0]) for row in sorted(incoming[leader])],
            )
            for one, leader in zip(ids, leaders, strict=True)
        ]

    def _stand_in(self, leader: int) -> int:
        return self._stand_ins[leader] if leader < len(self._stand_ins) else 0


def _blocks(ids: Array) -> Iterator[list[int]]:
    return (ids[start : start + _BLOCK].tolist() for start in range(0, len(ids), _BLOCK))


def _fetch(connection: Connection, query: str, ids: list[int]) -> list[Any]:
    return connection.execute(query, [ids], binary=True, prepare=False).fetchall()
