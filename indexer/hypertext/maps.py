"""The documents around a start document as SVG (Quasthoff and Wolff, figures 1 and 2).

For a site: put `CSS` into the stylesheet, load the graph once with
`indexer.publishing.graph.load_graph`, and call `inline_map` for each page.

Sizes and weights come in a few coarse steps, so most changes to an archive leave a map as it is.
"""

from bisect import bisect
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from indexer.hypertext import layout
from indexer.hypertext.lettering import FONTS, ems, wrap, xml_text
from indexer.hypertext.neighbourhoods import NEAREST, Graph, neighbourhood

NARROW = 392  # Legible when shrunk to a phone's width.

_FONT_SIZE, _LEADING, _LABEL_LINES = 13, 15, 3
_LABEL_EMS = (layout.SEAT_WIDTH - 8) / _FONT_SIZE
_BOLD = 1.14  # How much wider bold type may be.
_MAX_TITLE = 200  # Characters.
_LINES = 2  # For each document, besides the one to the document that brought it.
_EDGE_STEPS, _RADII = (1, 4, 16, 64), (4, 8, 10, 12, 14)
_STRENGTH_STEPS, _PULLS = (0.1, 0.2, 0.35, 0.55), (2, 3, 4, 6, 8)

# A page may set the four --map-* colours. `--map-paper` must be the colour behind the map.
COLOURS = """\
.map{--paper:var(--map-paper,#fff);--ink:var(--map-ink,#1c2128);--edge:var(--map-edge,#2f6aa8);\
--faint:var(--map-faint,#8b949e)}
@media (prefers-color-scheme:dark){.map{--paper:var(--map-paper,#14171c);\
--ink:var(--map-ink,#e3e7ec);--edge:var(--map-edge,#7fb2e8);--faint:var(--map-faint,#7d8793)}}
"""
CSS = f"""{COLOURS}\
.map{{max-width:100%;height:auto;direction:ltr;font:{_FONT_SIZE}px {FONTS};letter-spacing:0;\
text-anchor:middle}}
.map path{{fill:none;stroke:var(--faint);stroke-linecap:round;opacity:.5}}
.map path.e{{stroke:var(--edge);opacity:.6}}
.map .w0{{stroke-width:.7}}.map .w1{{stroke-width:1.3}}.map .w2{{stroke-width:2.2}}
.map .w3{{stroke-width:3.4}}.map .w4{{stroke-width:5}}
.map circle{{fill:var(--edge);stroke:var(--paper);stroke-width:1.5}}
.map circle[r="{_RADII[0]}"]{{fill:var(--paper);stroke:var(--edge)}}
.map text{{fill:var(--ink);stroke:var(--paper);stroke-width:4;stroke-linejoin:round;\
paint-order:stroke;unicode-bidi:plaintext}}
.map .n{{fill:var(--paper);stroke:none;font-size:10px;font-weight:700}}
.map .start{{font-weight:700}}.map .start circle{{fill:var(--ink);stroke:var(--paper)}}
.map rect{{fill:var(--paper);opacity:.85}}
.map a{{text-decoration:none}}
.map a:is(:hover,:focus) text:not(.n){{fill:var(--edge);text-decoration:underline}}
.map a:focus-visible circle{{stroke:var(--ink);stroke-width:3}}
"""


def inline_map(
    graph: Graph,
    start: int,
    title: Callable[[int], str],
    href: Callable[[int], str | None],
    name: str = "",
    *,
    depth: int = 1,
    nearest: int = NEAREST,
    width: int = NARROW,
) -> str:
    """An `<svg class="map">` for an HTML page, or "" if the document has no neighbour.

    `title` and `href` take a document's id and return plain text, which is escaped here. Pass
    something to show for a document without a title. `name` is what a screen reader calls the map.
    For a caption: a node is larger for more edges, a line heavier for a higher score and coloured
    if the pair is an edge, and the number in a node is the sim2 of its edge with the start.
    """
    around = neighbourhood(graph, start, depth, nearest, _LINES)
    ids, count = around.ids, len(around.ids)
    if count == 1:
        return ""
    labels = [_label(title(one), one == start) for one in ids]
    label_height = _LEADING * max(len(lines) for lines, _, _ in labels)
    sheet = layout.sheet(count, width, label_height)
    pulls = np.zeros((count, count))
    weights = [bisect(_STRENGTH_STEPS, strength) for strength, _ in around.pairs.values()]
    for pair, weight in zip(around.pairs, weights, strict=True):
        pulls[pair] = _PULLS[weight]
    seats = [sheet.seats[seat] for seat in layout.arrange(pulls + pulls.T, sheet.costs)]

    paths: dict[tuple[bool, int], str] = {}
    for ((one, other), (_, sim2)), weight in zip(around.pairs.items(), weights, strict=True):
        (x, y), (to_x, to_y), kind = seats[one], seats[other], (sim2 > 0, weight)
        paths[kind] = f"{paths.get(kind, '')}M{x} {y} {to_x} {to_y}"
    parts = [
        f'<path class="{"e " * is_edge}w{weight}" d="{path}"/>'
        for (is_edge, weight), path in sorted(paths.items())
    ]
    top = bottom = 0
    for place, (x, y) in enumerate(seats):
        lines, tooltip, label_width = labels[place]
        radius = _RADII[bisect(_EDGE_STEPS, graph.edge_count(ids[place]))]
        height = _LEADING * len(lines)
        label_top = y - radius - 1 - height if layout.is_label_above(y) else y + radius + 1
        top, bottom = min(top, label_top), max(bottom, label_top + height)
        text = f'<text x="{x}" y="{label_top + _FONT_SIZE - 1}">{lines[0]}'
        for line in lines[1:]:
            text += f' <tspan x="{x}" dy="{_LEADING}">{line}</tspan>'
        node = f'{tooltip}<circle cx="{x}" cy="{y}" r="{radius}"/>{text}</text>'
        if not place:
            box = f'x="{-label_width // 2}" y="{label_top}" width="{label_width}" height="{height}"'
            parts.append(f'<g class="start"><rect {box} rx="4"/>{node}</g>')
            continue
        if sim2 := around.pairs[around.parents[place], place][1]:
            number = sim2 if sim2 < 1000 else f"{sim2 // 1000}k"
            node += f'<text class="n" x="{x}" y="{y + 3.5}">{number}</text>'
        link = href(ids[place])
        parts.append(f'<a href="{xml_text(link)}">{node}</a>' if link else f"<g>{node}</g>")
    top = min(top, -layout.NODE_ROOM) - 4
    height = max(bottom, layout.NODE_ROOM) + 4 - top
    return (
        f'<svg class="map" width="{width}" height="{height}" '
        f'viewBox="{-width // 2} {top} {width} {height}" role="group" '
        f'aria-label="{xml_text(name)}">{"".join(parts)}</svg>'
    )


@lru_cache(1 << 16)
def _label(title: str, is_bold: bool) -> tuple[list[str], str, int]:
    """A title's escaped lines, a tooltip if they leave some of it out, and their width."""
    title, scale = title[:_MAX_TITLE], _BOLD if is_bold else 1
    lines = wrap(title, _LABEL_EMS / scale, _LABEL_LINES)
    tooltip = f"<title>{xml_text(title)}</title>" if lines[-1].endswith("…") else ""
    width = round(max(map(ems, lines)) * scale * _FONT_SIZE) + 6 if is_bold else 0
    return list(map(xml_text, lines)), tooltip, width
