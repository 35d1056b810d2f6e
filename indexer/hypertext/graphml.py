"""GraphML, line by line, for Gephi, yEd, NetworkX and the like."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from indexer.hypertext.lettering import xml_text

NODE_DATA = ("label", "collection", "key", "language", "url", "published", "duplicate_of")
EDGE_DATA = {"score": "double", "sim1": "int", "sim2": "int", "sim2_weighted": "int"}


def graphml(nodes: Iterable[Sequence[Any]], edges: Iterable[Sequence[Any]]) -> Iterator[str]:
    """A node is an id and `NODE_DATA` as text, an edge two ids and `EDGE_DATA`. Skips None."""
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for element, types in ("node", dict.fromkeys(NODE_DATA, "string")), ("edge", EDGE_DATA):
        for name, kind in types.items():
            yield f'<key id="{name}" for="{element}" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="undirected">\n'
    for node, *texts in nodes:
        data = _data(NODE_DATA, [text and xml_text(text) for text in texts])
        yield f'<node id="{node}">{data}</node>\n'
    for source, target, *numbers in edges:
        yield f'<edge source="{source}" target="{target}">{_data(EDGE_DATA, numbers)}</edge>\n'
    yield "</graph>\n</graphml>\n"


def _data(names: Iterable[str], values: Sequence[Any]) -> str:
    pairs = zip(names, values, strict=True)
    return "".join([f'<data key="{name}">{one}</data>' for name, one in pairs if one is not None])
