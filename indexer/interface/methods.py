"""Clustering on demand from Python."""

import logging
from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any, Unpack

from indexer.arguments import Key, Location, strings
from indexer.errors import UsageError
from indexer.methods import options
from indexer.methods.options import Clustering, MethodArguments, TreeArguments
from indexer.methods.subsets import SubsetArguments, Subsets
from indexer.session import Row
from indexer.store.clusters import TOPICS
lazy from indexer.methods import overlap, running, stored
lazy from indexer.methods.files import read_lines

Keys = Key | Iterable[Key]

# Topics of a subset are stored under this name, so that the nightly ones stay.
SUBSET_TOPICS = "subset-topics"

# One statement, so one snapshot. The row without an id has the documents that were left out.
_RESULT = """
    SELECT c.id, c.parent_id, c.label, m.size, c.score, c.key_terms, m.keys, m.document_ids
    FROM (SELECT cluster_id, count(*)::integer AS size,
                 array_agg(d.key ORDER BY centrality DESC, d.key, d.collection) AS keys,
                 array_agg(d.id ORDER BY centrality DESC, d.key, d.collection) AS document_ids
          FROM (SELECT cluster_id, document_id, centrality FROM indexer.cluster_members
                WHERE cluster_id IN (SELECT id FROM indexer.clusters WHERE method = %(method)s)
                UNION ALL
                SELECT NULL, document_id, 0 FROM indexer.unassigned WHERE method = %(method)s) m
          JOIN indexer.documents d ON d.id = document_id
          GROUP BY cluster_id) m
    LEFT JOIN indexer.clusters c ON c.id = cluster_id
    ORDER BY c.parent_id IS NOT NULL, c.score DESC, m.size DESC, c.id
"""
_NAMES = "SELECT id, collection, key FROM indexer.documents WHERE id = ANY(%s::integer[])"

log = logging.getLogger("indexer")


class ClusterArguments(MethodArguments, SubsetArguments):
    pass


class OverlapArguments(TreeArguments, SubsetArguments):
    pass


class Methods(Subsets):
    def cluster(
        self,
        method: str = TOPICS,
        *,
        keys: Keys | None = None,
        keys_file: Location | None = None,
        **given: Unpack[ClusterArguments],
    ) -> Clustering:
        """Cluster the archive or a subset, and store the result in place of the method's last."""
        subset, own = _apart(given)
        chosen = options.of_method(method, own)
        self._require_index()
        ids = self._chosen(subset, self._keyed(keys, keys_file, subset.get("collection")))
        if ids == []:
            raise UsageError("no document is in that subset")
        if method == TOPICS and ids is None:
            self._rerun(settings={"topics": given.get("count")})
        else:
            with stored.snapshot(self._database, ids) as documents:
                log.info("clustering %s documents by %s", f"{len(documents):,}", method)
                clusters = running.cluster(documents, chosen)
            method = SUBSET_TOPICS if method == TOPICS else method
            stored.store(self._database, method, documents.given, clusters)
        rows = self.sql(_RESULT, {"method": method})
        left_out = [key for row in rows if row["id"] is None for key in row["keys"]]
        return Clustering(method, [row for row in rows if row["id"] is not None], left_out)

    def overlap(
        self,
        keys: Keys | None = None,
        *,
        keys_file: Location | None = None,
        **given: Unpack[OverlapArguments],
    ) -> list[Row]:
        """The suffix-tree similarity of each pair of the keys, or without any of the subset.

        The tree is that of the keys and the subset together.
        """
        subset, own = _apart(given)
        chosen = options.of_overlap(own)
        self._require_index()
        keyed = self._keyed(keys, keys_file, subset.get("collection"))
        is_keys_only = keyed is not None and subset.keys() <= {"collection"}
        others = None if is_keys_only else self._chosen(subset, None)
        if keyed is None and others is None:
            raise UsageError("name two or more keys, or a subset such as --where CONDITION")
        ids = [*(keyed or ()), *(others or ())]
        names = {row.pop("id"): row for row in self.sql(_NAMES, [ids])}

        with stored.snapshot(self._database, list(names), copies=True) as documents:
            rows = {number: row for row, number in enumerate(documents.ids.tolist())}
            wanted = rows if keyed is None else dict.fromkeys(keyed)
            compared = {rows[number]: names[number] for number in wanted if number in rows}
            return overlap.overlaps(documents, compared, chosen)

    def _keyed(
        self, keys: Keys | None, path: Location | None, collection: str | None
    ) -> list[int] | None:
        if keys is None and path is None:
            return None
        listed = strings(keys)
        if path is not None:
            listed += filter(None, read_lines(path))
        return self._ids_of(listed, repeat(collection))


def _apart(given: Mapping[str, Any]) -> tuple[Row, Row]:
    """The choices of documents that are given, and all other options."""
    names = SubsetArguments.__annotations__
    subset = {name: given[name] for name in names if given.get(name) is not None}
    return subset, {name: value for name, value in given.items() if name not in names}
