"""Listing and naming clusters from Python."""

from indexer.arguments import count, text
from indexer.errors import UsageError
from indexer.session import Row, Session
from indexer.store.clusters import TOPICS

MAX_LABEL = 200  # Characters.

# One statement, so that the clusters and the count of the rest are from one snapshot.
_TREE = """
    WITH own AS MATERIALIZED (
        SELECT id, parent_id, size, label, key_terms, labelled_by_user, score
        FROM indexer.clusters WHERE method = %(method)s)
    SELECT id, parent_id, size, label, key_terms, labelled_by_user
    FROM (SELECT c.*, coalesce(top.size, c.size) AS top_size, coalesce(top.id, c.id) AS top_id
          FROM own c LEFT JOIN own top ON top.id = c.parent_id
          UNION ALL
          SELECT NULL, NULL, count(*), NULL, '{}', false, NULL, -1, 0
          FROM indexer.unassigned WHERE method = %(method)s) tree
    WHERE parent_id IS NULL OR %(subtopics)s
    ORDER BY score DESC NULLS LAST, top_size DESC, top_id, parent_id IS NOT NULL, size DESC, id
"""
_METHODS = f"""SELECT method FROM indexer.clusters UNION SELECT '{TOPICS}'
               UNION SELECT method FROM indexer.unassigned WHERE method <> '{TOPICS}' ORDER BY 1"""
_MEMBERS = """
    SELECT d.collection, d.key, d.title, m.centrality
    FROM indexer.cluster_members m JOIN indexer.documents d ON d.id = m.document_id
    WHERE m.cluster_id = %s
    ORDER BY m.centrality DESC, d.key, d.collection LIMIT %s
"""
_UNASSIGNED = """
    SELECT d.collection, d.key, d.title
    FROM indexer.unassigned u JOIN indexer.documents d ON d.id = u.document_id
    WHERE u.method = %s ORDER BY d.collection, d.key
"""


class Topics(Session):
    def topic_list(self, method: str = TOPICS, subtopics: bool = True) -> list[Row]:
        """A method's clusters, best or largest first, each followed by its subtopics.

        The last row has no id and no label, and counts the unassigned documents.
        """
        self._require_method(method)
        return self._call(_TREE, {"method": method, "subtopics": subtopics})

    def topic_show(self, cluster: int, k: int | None = None) -> list[Row]:
        """A cluster's members, or its `k` most central ones."""
        self._require_cluster(cluster)
        return self._call(_MEMBERS, [cluster, None if k is None else count("k", k)])

    def topic_unassigned(self, method: str = TOPICS) -> list[Row]:
        """The documents that a method was given and put in no cluster."""
        self._require_method(method)
        return self._call(_UNASSIGNED, [method])

    def topic_label(self, cluster: int, label: str) -> None:
        """Give a cluster a label of your own, which no run replaces."""
        label = " ".join(text(label).split())
        if not 0 < len(label) <= MAX_LABEL:
            raise UsageError(f"a label has 1 to {MAX_LABEL} characters, not {len(label)}")
        self._require_cluster(cluster)
        self._call(
            """INSERT INTO indexer_private.cluster_labels VALUES (%s, %s)
               ON CONFLICT (cluster_id) DO UPDATE SET label = excluded.label""",
            [cluster, label],
        )

    def topic_unlabel(self, cluster: int) -> None:
        """Go back to the label that is made from the cluster's documents."""
        self._require_cluster(cluster)
        self._call("DELETE FROM indexer_private.cluster_labels WHERE cluster_id = %s", [cluster])

    def _require_method(self, method: str) -> None:
        methods = [row["method"] for row in self._call(_METHODS)]
        if method not in methods:
            raise UsageError(
                f"no clusters are stored for the method {method[:200]!r}; "
                f"choose {' or '.join(methods)}, or make them with: indexer cluster --method"
            )

    def _require_cluster(self, cluster: int) -> None:
        query = "SELECT id FROM indexer.clusters WHERE id = %s"
        if not (isinstance(cluster, int) and self._call(query, [cluster])):
            raise UsageError(f"there is no cluster {cluster!r}; list them with: indexer topic list")
