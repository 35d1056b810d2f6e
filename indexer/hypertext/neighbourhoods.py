"""Which documents and pairs a map shows. Documents are ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

NEAREST = 10  # The documents that the start brings into a map.
FURTHER = 2  # Those that each other document brings.
MAX_DOCUMENTS = 200
_LINES = 2  # For each document, besides the one to the document that brought it.
# A neighbour without an edge is noise if its score is both weak and a small part of the best one.
_WEAK, _FAR_BEHIND = 0.1, 6

# Other documents, best first; the strength of each pair from 0 to 1; its sim2, or 0 if no edge.
Related = tuple[Sequence[int], Sequence[float], Sequence[int]]
# Two places in `Neighbourhood.ids`, the lower first.
Pair = tuple[int, int]


class Graph(Protocol):
    def related(self, document: int) -> Related: ...

    def edge_count(self, document: int) -> int: ...


@dataclass(frozen=True)
class Neighbourhood:
    ids: list[int]  # The start first, then by depth.
    parents: list[int]  # The place of the document that brought each one. The start's is 0.
    pairs: dict[Pair, tuple[float, int]]  # Strength and sim2.


def neighbourhood(
    graph: Graph, start: int, depth: int = 1, nearest: int = NEAREST
) -> Neighbourhood:
    """The documents within `depth` steps, and the pairs among them that get a line."""
    ids, parents, depths, places = [start], [0], [0], {start: 0}
    pairs: dict[Pair, tuple[float, int]] = {}
    lists = []
    for place, document in enumerate(ids):  # The list grows meanwhile.
        lists.append(related := graph.related(document))
        if depths[place] < depth:
            full = min(len(ids) + (FURTHER if place else nearest), MAX_DOCUMENTS)
            floor = min(_WEAK, max(related[1], default=0) / _FAR_BEHIND)
            for other, strength, sim2 in zip(*related, strict=True):
                if len(ids) == full:
                    break
                if other not in places and (sim2 or strength >= floor):
                    places[other] = len(ids)
                    pairs[place, len(ids)] = strength, sim2
                    ids.append(other)
                    parents.append(place)
                    depths.append(depths[place] + 1)
    for place, (others, strengths, sim2s) in enumerate(lists):
        left = _LINES
        for rank, other in enumerate(others):
            if other in places and (end := places[other]) != parents[place]:
                pair = (place, end) if place < end else (end, place)
                if pair not in pairs:
                    pairs[pair] = strengths[rank], sim2s[rank]
                if not (left := left - 1):
                    break
    return Neighbourhood(ids, parents, pairs)
