"""Documents of an index as one snapshot shows them, and storing their clusters."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from indexer.clustering.labels import Excerpt
from indexer.errors import UsageError
from indexer.methods.documents import Documents
from indexer.methods.running import Cluster
from indexer.ragged import Array, Ragged, joined, keep_values, offsets_of
from indexer.similarity.vectors import Part
from indexer.sources.records import Document
from indexer.stages.archive import positions_of
from indexer.stages.differences import stored_documents
from indexer.stages.excerpts import read_boilerplate, read_excerpts
from indexer.store import lexicons, runs, state
from indexer.store.clusters import NEW_IDS
from indexer.store.database import Database
from indexer.store.vectors import OF_DOCUMENTS, part_of
from indexer.store.writer import Writer
from indexer.text.lexicon import Lexicon

_CHOSEN = """SELECT id, coalesce(duplicate_of, id) FROM indexer.documents
             WHERE %s OR id = ANY(%s::integer[])"""
_SIZES = """SELECT id, octet_length(title) + octet_length(body) FROM indexer.documents
            WHERE id = ANY(%s::integer[]) ORDER BY key, collection"""
_VECTORS_AT_ONCE = 20_000
# A run that changes documents has written to their table before it comes to the clusters. So
# either it waits for this short transaction or this waits for it, and neither is turned away.
_LOCK = "LOCK TABLE documents IN SHARE ROW EXCLUSIVE MODE"
_STILL_THERE = "SELECT id FROM documents WHERE id = ANY(%s::integer[])"


class Stored(Documents):
    """In order of key. None chooses all. Unless `copies` are wanted, leaders stand for them."""

    def __init__(self, writer: Writer, chosen: Sequence[int] | None, copies: bool) -> None:
        self._writer, self._state = writer, state.load(writer)
        self._lexicons: dict[str, Lexicon] = {}
        self.settings = self._state.settings
        ids, leaders = self._pairs(_CHOSEN, chosen is None, np.array(chosen or [], np.int32))
        stand_ins = ids if copies else leaders
        self.ids, self.sizes = self._pairs(_SIZES, stand_ins)
        rows = positions_of(stand_ins, self.ids)
        # Per row, the ids of the chosen documents that it stands for.
        self.given = Ragged(offsets_of(np.bincount(rows)), ids[np.argsort(rows, kind="stable")])

    def _pairs(self, query: str, *parameters: object) -> Array:
        return np.array(self._writer.fetch(query, *parameters), np.int32).reshape(-1, 2).T

    def read(self, rows: Array) -> Sequence[Document]:
        ids = self.ids[rows].tolist()
        return list(map(stored_documents(self._writer, ids).__getitem__, ids))

    def excerpts(self, rows: list[int]) -> Sequence[Excerpt]:
        return read_excerpts(self._writer.fetch, self.ids[rows].tolist())

    def lexicon(self, language: str) -> Lexicon:
        if language not in self._lexicons:
            self._lexicons[language] = lexicons.load(self._writer, language)
        return self._lexicons[language]

    def parts(self) -> list[Part]:
        if "descriptors" not in self._state.bases:
            raise UsageError("the last run stopped before the descriptors; first do: indexer run")
        parts = []
        for start in range(0, len(self), _VECTORS_AT_ONCE):
            wanted = self.ids[start : start + _VECTORS_AT_ONCE]
            part = part_of(self._writer.fetch(OF_DOCUMENTS, wanted))
            parts.append(replace(part, ids=positions_of(part.ids, self.ids)))
        return parts

    def boilerplate(self) -> Sequence[str]:
        return read_boilerplate(self._writer.fetch)


@contextmanager
def snapshot(
    database: Database, chosen: Sequence[int] | None, copies: bool = False
) -> Iterator[Stored]:
    """It holds no lock that a run would wait for, and is never committed."""
    with _transaction(database) as writer:
        writer.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        # With its schema, so that a role without rights is told so, and not that there is no table.
        writer.execute("SELECT FROM indexer_private.state")
        yield Stored(writer, chosen, copies)


def store(database: Database, method: str, given: Ragged, clusters: Sequence[Cluster]) -> None:
    """Replace the method's earlier result. Documents that a run has removed since stay out."""
    with _transaction(database) as writer:
        writer.execute(_LOCK)
        staying = np.array(writer.fetch(_STILL_THERE, given.values), np.int32).ravel()
        offsets, kept = keep_values(given.offsets, np.isin(given.values, staying))
        given, counts = Ragged(offsets, given.values[kept]), np.diff(offsets)
        own = "cluster_id IN (SELECT id FROM clusters WHERE method = %s)"
        for table in "cluster_members", "cluster_labels":
            writer.delete(table, own, method)
        for table in "clusters", "cluster_inputs":
            writer.delete(table, "method = %s", method)

        numbers = [new for (new,) in writer.fetch(NEW_IDS, len(clusters))]
        rows = [
            (
                new,
                method,
                None if one.parent is None else numbers[one.parent],
                one.label,
                list(one.key_terms),
                one.score,
            )
            for new, one in zip(numbers, clusters, strict=True)
            if counts[one.members].any()
        ]
        types = "int4", "text", "int4", "text", "text[]", "float4"
        writer.insert_rows("clusters (id, method, parent_id, label, key_terms, score)", types, rows)
        members = joined([one.members for one in clusters], np.int64)
        owners = np.repeat(np.array(numbers, np.int32), [len(one.members) for one in clusters])
        centralities = joined([one.centralities for one in clusters], np.float32)
        columns = {
            "cluster_id": owners.repeat(counts[members]),
            "document_id": given.take(members).values,
            "centrality": centralities.repeat(counts[members]),
        }
        writer.insert("cluster_members", columns)
        writer.index("cluster_members")
        writer.insert("cluster_inputs", {"document_id": given.values, "method": method})
        writer.execute("ANALYZE (SKIP_LOCKED) clusters, cluster_members, cluster_inputs")
        writer.commit()


@contextmanager
def _transaction(database: Database) -> Iterator[Writer]:
    with runs.connected(database) as connection, Writer(connection) as writer:
        yield writer
