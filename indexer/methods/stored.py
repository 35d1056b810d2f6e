"""Documents of an index as one snapshot shows them, and storing their clusters."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np

from indexer.clustering.labels import EXCERPT_CHARACTERS, Excerpt
from indexer.errors import UsageError
from indexer.methods.documents import Documents
from indexer.methods.running import Cluster, left_out
from indexer.ragged import Array, joined
from indexer.similarity.vectors import Part
from indexer.sources.records import Document
from indexer.stages.archive import positions_of
from indexer.stages.differences import stored_documents
from indexer.store import lexicons, runs, state
from indexer.store.clusters import NEW_IDS
from indexer.store.database import Database
from indexer.store.vectors import COLUMNS, part_of
from indexer.store.writer import Writer
from indexer.text.lexicon import Lexicon

_CHOSEN = """
    SELECT id, octet_length(title) + octet_length(body) FROM indexer.documents
    WHERE id IN (SELECT CASE WHEN %s THEN id ELSE coalesce(duplicate_of, id) END
                 FROM indexer.documents WHERE %s OR id = ANY(%s::integer[]))
    ORDER BY key, collection
"""
_EXCERPTS = f"""SELECT title, substr(body, 1, {EXCERPT_CHARACTERS}), language
                FROM unnest(%s::integer[]) WITH ORDINALITY AS wanted (id, place)
                JOIN documents USING (id) ORDER BY place"""
_VECTORS = f"SELECT {COLUMNS} FROM vectors WHERE document_id = ANY(%s::integer[])"
_VECTORS_AT_ONCE = 20_000
# A run that changes documents has written to their table before it comes to the clusters. So
# either it waits for this short transaction or this waits for it, and neither is turned away.
_LOCK = "LOCK TABLE documents IN SHARE ROW EXCLUSIVE MODE"
_STILL_LEADING = """SELECT id FROM indexer.documents
                    WHERE id = ANY(%s::integer[]) AND duplicate_of IS NULL"""


class Stored(Documents):
    """In order of key. None chooses all. Unless `copies` are wanted, leaders stand for them."""

    def __init__(self, writer: Writer, chosen: Sequence[int] | None, copies: bool) -> None:
        self._writer, self._state = writer, state.load(writer)
        self._lexicons: dict[str, Lexicon] = {}
        self.settings = self._state.settings
        rows = writer.fetch(_CHOSEN, copies, chosen is None, np.array(chosen or [], np.int32))
        self.ids, self.sizes = np.array(rows, np.int32).reshape(-1, 2).T

    def read(self, rows: Array) -> Sequence[Document]:
        ids = self.ids[rows].tolist()
        return list(map(stored_documents(self._writer, ids).__getitem__, ids))

    def excerpts(self, rows: list[int]) -> Sequence[Excerpt]:
        return [Excerpt(*row) for row in self._writer.fetch(_EXCERPTS, self.ids[rows])]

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
            part = part_of(self._writer.fetch(_VECTORS, wanted))
            parts.append(replace(part, ids=positions_of(part.ids, self.ids)))
        return parts

    def boilerplate(self) -> Array:
        return np.array(self._writer.fetch("SELECT hash FROM boilerplate"), np.int64).ravel()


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


def store(database: Database, method: str, ids: Array, clusters: Sequence[Cluster]) -> None:
    """Replace the method's earlier result. Documents that a run has removed since stay out."""
    with _transaction(database) as writer:
        writer.execute(_LOCK)
        stays = np.isin(ids, np.array(writer.fetch(_STILL_LEADING, ids), np.int32))
        own = "cluster_id IN (SELECT id FROM clusters WHERE method = %s)"
        for table in "cluster_members", "cluster_labels":
            writer.delete(table, own, method)
        for table in "clusters", "unassigned":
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
            if stays[one.members].any()
        ]
        types = "int4", "text", "int4", "text", "text[]", "float4"
        writer.insert_rows("clusters (id, method, parent_id, label, key_terms, score)", types, rows)
        members = joined([one.members for one in clusters], np.int64)
        owners = np.repeat(np.array(numbers, np.int32), [len(one.members) for one in clusters])
        centralities = joined([one.centralities for one in clusters], np.float32)
        columns = {"cluster_id": owners, "document_id": ids[members], "centrality": centralities}
        writer.insert("cluster_members", {n: one[stays[members]] for n, one in columns.items()})
        writer.index("cluster_members")
        outside = left_out(clusters, len(ids))
        writer.insert("unassigned", {"document_id": ids[outside[stays[outside]]], "method": method})
        writer.execute("ANALYZE (SKIP_LOCKED) clusters, cluster_members")
        writer.commit()


@contextmanager
def _transaction(database: Database) -> Iterator[Writer]:
    with database.reporting(), closing(database.connect()) as connection:
        runs.prepare(connection)
        with Writer(connection) as writer:
            yield writer
