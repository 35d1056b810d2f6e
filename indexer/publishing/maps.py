"""One document's map, and the graph as GraphML. Reads only public views, and only what it needs."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from indexer.hypertext.graphml import graphml
from indexer.hypertext.maps import map_file
from indexer.hypertext.neighbourhoods import MAX_DOCUMENTS, Neighbourhood, Related, neighbourhood
from indexer.hypertext.site.addresses import host_of
from indexer.store.database import Connection

log = logging.getLogger("indexer")

_FULL_SIM2 = 30  # On a map of edges, a line with this sim2 counts as a score of 1.
_FIELD = re.compile(r"\{(key|collection|id)\}")

_LABEL = r"""coalesce(nullif(btrim(title), ''),
                      nullif(btrim(regexp_replace(left(body, 200), '\s+', ' ', 'g')), ''), key)"""
_DOCUMENTS = f"""SELECT id, {_LABEL}, collection, key, url FROM indexer.documents
                 WHERE id = ANY (%s)"""
_FOLDERS = "SELECT name, sources[1] FROM indexer.collections WHERE cardinality(sources) = 1"
_THRESHOLD = """SELECT (settings ->> 'min_sim2')::integer FROM indexer.runs
                WHERE status = 'finished' ORDER BY id DESC LIMIT 1"""
_REJECTED = """SELECT coalesce(a.duplicate_of, a.id), coalesce(b.duplicate_of, b.id)
               FROM indexer.pair_feedback f JOIN indexer.documents a ON a.id = f.document_id
               JOIN indexer.documents b ON b.id = f.other_id WHERE NOT accepted"""
_EDGES_OF = """(SELECT target_id AS id, sim2, sim1 FROM indexer.edges WHERE source_id = %(id)s
                UNION ALL
                SELECT source_id, sim2, sim1 FROM indexer.edges WHERE target_id = %(id)s)"""
_NEIGHBOURS = f"""SELECT neighbour_id, score, coalesce(sim2, 0) FROM indexer.neighbours
                  LEFT JOIN {_EDGES_OF} e ON e.id = neighbour_id
                  WHERE document_id = %(id)s ORDER BY rank"""
_STRONGEST = f"""SELECT id, sim2 / {_FULL_SIM2}::float8, sim2
                 FROM {_EDGES_OF} e JOIN indexer.documents USING (id) WHERE sim2 >= %(min_sim2)s
                 ORDER BY sim2 DESC, sim1 DESC, key, collection LIMIT {MAX_DOCUMENTS}"""

_NODES = f"""SELECT id, {_LABEL}, collection, key, language, url, to_char(published, 'YYYY-MM-DD'),
                    duplicate_of::text
             FROM indexer.documents WHERE %(ids)s::integer[] IS NULL OR id = ANY (%(ids)s)
             ORDER BY key, collection"""
_PAIRS = """
    SELECT source_id, target_id, score, sim1, sim2, sim2_weighted
    FROM (SELECT * FROM indexer.edges
          WHERE %(ids)s::integer[] IS NULL
             OR source_id = ANY (%(ids)s) AND target_id = ANY (%(ids)s)
    ) e FULL JOIN (
          SELECT least(document_id, neighbour_id) AS source_id,
                 greatest(document_id, neighbour_id) AS target_id, max(score) AS score
          FROM indexer.neighbours
          WHERE (%(ids)s::integer[] IS NULL
                 OR document_id = ANY (%(ids)s) AND neighbour_id = ANY (%(ids)s))
            AND NOT EXISTS (SELECT FROM indexer.documents
                            WHERE id = document_id AND duplicate_of IS NOT NULL)
          GROUP BY 1, 2
    ) n USING (source_id, target_id)
    WHERE coalesce(sim2, 0) >= %(min_sim2)s
    ORDER BY 1, 2"""
_STREAMED_ROWS = 10_000


@dataclass(frozen=True)
class Scope:
    """What a map shows. The start is a document's id and its leader's."""

    start: int
    leader: int
    depth: int
    nearest: int
    min_sim2: int  # 0: follow neighbours, not edges.


class _Document(NamedTuple):
    label: str
    collection: str
    key: str
    url: str | None


class _StoredGraph:
    """A `Graph` of leaders that asks the database for each one."""

    def __init__(self, connection: Connection, min_sim2: int) -> None:
        self._connection, self._min_sim2 = connection, min_sim2
        self.rejected = set(connection.execute(_REJECTED))
        for (threshold,) in connection.execute(_THRESHOLD):
            if 0 < min_sim2 < threshold:
                log.warning("the index holds only pairs with a sim2 of %d or more", threshold)

    def related(self, document: int) -> Related:
        query = _STRONGEST if self._min_sim2 else _NEIGHBOURS
        found = self._connection.execute(query, {"id": document, "min_sim2": self._min_sim2})
        rows = [row for row in found if (document, row[0]) not in self.rejected]
        return [row[0] for row in rows], [row[1] for row in rows], [row[2] for row in rows]

    def edge_count(self, document: int) -> int:
        [(count,)] = self._connection.execute(
            f"SELECT count(*) FROM {_EDGES_OF} e", {"id": document}
        )
        return count

    def around(self, scope: Scope) -> Neighbourhood:
        around = neighbourhood(self, scope.leader, scope.depth, scope.nearest)
        if len(around.ids) == 1:
            lacking = f"edge with a sim2 of {scope.min_sim2}" if scope.min_sim2 else "neighbour"
            log.warning("the document has no %s, so it is alone on its map", lacking)
        return around


def svg(connection: Connection, scope: Scope, width: int | None, href: str | None) -> str:
    """`href` is an address in which {key}, {collection} and {id} are filled in."""
    graph = _StoredGraph(connection, scope.min_sim2)
    around = graph.around(scope)
    rows = connection.execute(_DOCUMENTS, [[scope.start, *around.ids[1:]]])
    documents = {one: _Document(*rest) for one, *rest in rows}
    documents[scope.leader] = documents[scope.start]
    folders = dict(connection.execute(_FOLDERS).fetchall())

    def link(one: int) -> str | None:
        _, collection, key, url = documents[one]
        if href:
            values = {"key": key.lstrip("/"), "collection": collection, "id": str(one)}
            return _FIELD.sub(lambda field: quote(values[field[1]]), href)
        return url if host_of(url) else _original(folders.get(collection), key)

    def tooltip(one: int) -> str:
        label, _, key, _ = documents[one]
        return f"{label[:200]}\nkey: {key}\nedges: {graph.edge_count(one)}"

    lines = "Heavier line: higher score. Blue line: an edge."
    if scope.min_sim2:
        lines = f"Lines: edges with sim2 ≥ {scope.min_sim2}, heavier for more."
    towards = "on the way to" if any(around.parents) else "with"
    caption = [f"{lines} Larger node: more edges. Number: sim2 {towards} the start."]
    return map_file(graph, around, lambda one: documents[one].label, link, tooltip, caption, width)


def graph_lines(connection: Connection, scope: Scope | None, min_sim2: int) -> Iterator[str]:
    """GraphML of a map's documents or of all, with every pair of neighbours and every edge."""
    graph = _StoredGraph(connection, min_sim2)
    leaders = scope and graph.around(scope).ids
    shown = scope and leaders and [scope.start, *leaders[1:]]
    names = {scope.leader: scope.start} if scope else {}
    pairs = (
        (names.get(one, one), names.get(other, other), *measures)
        for one, other, *measures in _streamed(connection, _PAIRS, ids=leaders, min_sim2=min_sim2)
        if (one, other) not in graph.rejected
    )
    return graphml(_streamed(connection, _NODES, ids=shown), pairs)


def _streamed(connection: Connection, query: str, **parameters: Any) -> Iterator[Any]:
    with connection.cursor("graph") as cursor:
        cursor.execute(query, parameters)
        while rows := cursor.fetchmany(_STREAMED_ROWS):
            yield from rows


def _original(folder: str | None, key: str) -> str | None:
    """The address of a folder's file, if this machine has it."""
    try:
        if folder and Path(folder).is_dir() and (path := Path(folder, key)).is_file():
            return path.as_uri()
    except OSError, ValueError:
        pass
    return None
