"""The whole graph in arrays, for drawing a map of every document. Reads only public views."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from indexer.hypertext.neighbourhoods import Related
from indexer.publishing.columns import Array, blocks, columns
from indexer.store.database import Connection

_IN_KEY_ORDER = """(SELECT id, coalesce(duplicate_of, id) AS leader FROM indexer.documents
                    ORDER BY key, collection) d"""


@dataclass(frozen=True)
class Shown:
    """The published documents. Of a group of copies, the first published one stands for all."""

    ids: Array  # In order of key.
    leaders: Array  # Of each.
    stand_ins: Array  # By a leader's id: the published document that stands for it, or 0.

    @classmethod
    def load(cls, connection: Connection, published: Iterable[int] | None = None) -> Shown:
        ids, leaders = columns(connection, _IN_KEY_ORDER, id=np.int32, leader=np.int32)
        stand_ins = np.zeros(ids.max(initial=0) + 1, np.int32)
        if published is not None:
            is_shown = np.isin(ids, np.fromiter(published, np.int64))
            ids, leaders = ids[is_shown], leaders[is_shown]
        groups, firsts = np.unique(leaders, return_index=True)
        stand_ins[groups] = ids[firsts]
        return cls(ids, leaders, stand_ins)

    def edges(self, connection: Connection) -> Iterator[tuple[Array, Array, Array]]:
        """The edges between them, in blocks: the two leaders, and sim2."""
        types = dict.fromkeys(("source_id", "target_id", "sim2"), np.int32)
        leaders = np.flatnonzero(self.stand_ins)
        for one, other, sim2 in blocks(connection, "indexer.edges", "source_id", leaders, **types):
            keep = (self.stand_ins[one] > 0) & (self.stand_ins[other] > 0)
            yield one[keep], other[keep], sim2[keep]


@dataclass(frozen=True)
class WholeGraph:
    """A `Graph` for `indexer.hypertext.maps`. Memory views are quicker to index than arrays."""

    leaders: Sequence[int]  # By id. The others go by the leader's id.
    edge_counts: Sequence[int]
    offsets: Sequence[int]
    neighbours: Sequence[int]
    scores: Sequence[float]
    sim2: Sequence[int]

    def related(self, document: int) -> Related:
        leader = self.leaders[document]
        span = slice(self.offsets[leader], self.offsets[leader + 1])
        return self.neighbours[span], self.scores[span], self.sim2[span]

    def edge_count(self, document: int) -> int:
        return self.edge_counts[self.leaders[document]]


def load_graph(connection: Connection, shown: Shown | None = None) -> WholeGraph:
    """The graph among the `shown` documents, or all. Call it in a repeatable-read snapshot.

    No other document is listed or counted. It takes 12 bytes for each neighbour.
    """
    shown = shown or Shown.load(connection)
    size = len(shown.stand_ins)
    types = {"document_id": np.int32, "neighbour_id": np.int32, "rank": np.int32, "score": "f4"}
    parts = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))]
    groups = np.flatnonzero(shown.stand_ins)
    for ones, others, ranks, scores in blocks(
        connection, "indexer.neighbours", "document_id", groups, **types
    ):
        kept = np.flatnonzero((shown.stand_ins[ones] > 0) & (shown.stand_ins[others] > 0))
        kept = kept[np.lexsort((ranks[kept], ones[kept]))]
        parts.append((ones[kept], others[kept], scores[kept]))
    ones, others, scores = map(np.concatenate, zip(*parts, strict=True))

    pairs = np.minimum(ones, others).astype(np.int64) << 32 | np.maximum(ones, others)
    order = np.argsort(pairs)
    pairs = pairs[order]
    sim2, edge_counts = np.zeros(len(pairs), np.int32), np.zeros(size, np.int64)
    for sources, targets, shared in shown.edges(connection):
        edge_counts += np.bincount(np.append(sources, targets), minlength=size)
        edges = sources.astype(np.int64) << 32 | targets
        firsts, ends = np.searchsorted(pairs, edges), np.searchsorted(pairs, edges, "right")
        is_listed = firsts < ends  # By one end or by both.
        sim2[order[firsts[is_listed]]] = sim2[order[ends[is_listed] - 1]] = shared[is_listed]
    leaders = np.zeros(size, np.int32)
    leaders[shown.ids] = shown.leaders
    offsets = np.searchsorted(ones, np.arange(size + 1))
    arrays = leaders, edge_counts, offsets, shown.stand_ins[others], scores, sim2
    return WholeGraph(*(array.data for array in arrays))
