"""The documents around a start document as SVG (Quasthoff and Wolff, figures 1 and 2).

Sizes and weights come in a few coarse steps, so most changes to an archive leave a map as it is.
"""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from indexer.hypertext import layout, palette
from indexer.hypertext.lettering import BOLD, FIT, FONTS, ems, wrap, xml_text
from indexer.hypertext.neighbourhoods import Graph, Neighbourhood, neighbourhood

NARROW = 392  # Legible when shrunk to a phone's width.

_WIDE = 520
_MAX_ON_RING = 12
_FONT_SIZE, _LEADING, _LABEL_LINES = 13, 15, 3
_MAX_TITLE = 200  # Characters.
_EDGE_STEPS, _RADII = (1, 4, 16, 64), (4, 8, 10, 12, 14)
_STRENGTH_STEPS, _PULLS = (0.1, 0.2, 0.4, 0.7), (2, 3, 4, 6, 8)
_MARGIN = 6
_UNLINKED = '<g tabindex="0">%s</g>'

_RULES = f"""\
.map{{direction:ltr;font-size:{_FONT_SIZE}px;font-family:{FONTS};{FIT};text-anchor:middle}}
.map path{{fill:none;stroke:%(faint)s;stroke-linecap:round;opacity:.6}}
.map path.e{{stroke:%(edge)s;opacity:.6}}
.map .w0{{stroke-width:.9}}.map .w1{{stroke-width:1.4}}.map .w2{{stroke-width:2.2}}
.map .w3{{stroke-width:3.1}}.map .w4{{stroke-width:4.4}}
.map circle{{fill:%(edge)s;stroke:%(paper)s;stroke-width:1.5}}
.map circle[r="{_RADII[0]}"]{{fill:%(paper)s;stroke:%(edge)s}}
.map text{{fill:%(ink)s;stroke:%(paper)s;stroke-width:3.5;stroke-linejoin:round;\
paint-order:stroke;unicode-bidi:plaintext}}
.map .n{{fill:%(paper)s;stroke:none;font-size:10px;font-weight:700}}
.map .start{{font-weight:700}}.map .start circle{{fill:%(ink)s;stroke:%(paper)s}}
.map rect{{fill:%(paper)s}}.map .start rect{{opacity:.85}}
.map a{{text-decoration:none}}
.map a:hover text,.map a:focus text{{text-decoration:underline}}
.map a:hover circle,.map a:focus circle{{stroke:%(ink)s;stroke-width:2.5}}
"""
CSS = palette.for_page(".map", _RULES) + ".map{max-width:100%;height:auto;letter-spacing:0}\n"


class _Label(NamedTuple):
    lines: tuple[str, ...]  # Escaped.
    width: int
    tooltip: str  # An element, if the lines do not spell the title.


class _Drawing(NamedTuple):
    content: str
    left: int
    top: int
    width: int
    height: int


def inline_maps(
    graph: Graph,
    starts: Sequence[int],
    title: Callable[[int], str],
    href: Callable[[int], str | None],
    name: str = "",
) -> Iterator[str]:
    """For each start an `<svg class="map">` for a page that has `CSS`, or "" if it is alone.

    `title` and `href` take a document's id and return plain text, which is escaped here.
    `name` is what a screen reader calls the map.
    """
    arounds = [neighbourhood(graph, start) for start in starts]
    for around, order in zip(arounds, _ring_orders(arounds), strict=True):
        start, *others = around.ids
        if not others:
            yield ""
            continue
        labels = [_label.__wrapped__(title(start), True)._replace(tooltip="")]  # Needed only once.
        labels += [_label(title(one), False) for one in others]
        content, left, top, width, height = _draw(graph, around, order, labels, href, NARROW)
        yield (
            f'<svg class="map" width="{width}" height="{height}" role="group" '
            f'viewBox="{left} {top} {width} {height}" aria-label="{xml_text(name)}">{content}</svg>'
        )


def map_file(
    graph: Graph,
    around: Neighbourhood,
    title: Callable[[int], str],
    href: Callable[[int], str | None],
    tooltip: Callable[[int], str],
    caption: Sequence[str],
    width: int | None = None,
) -> str:
    """A whole SVG file, with a caption below the map. Without `width` it is as wide as need be."""
    start = around.ids[0]
    labels = [
        _label(title(one), one == start)._replace(tooltip=_tooltip(tooltip(one)))
        for one in around.ids
    ]
    [order] = _ring_orders([around])
    content, left, top, width, height = _draw(graph, around, order, labels, href, width)
    height += _LEADING
    for sentence in caption:
        for line in wrap(sentence, (width - 2 * _MARGIN) / 11, _LABEL_LINES):
            place = f'x="{left + width // 2}" y="{top + height + 8}"'
            content += f'<text {place} font-size="11" opacity=".75">{xml_text(line)}</text>'
            height += _LEADING
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="map" width="{width}" height="{height}" '
        f'viewBox="{left} {top} {width} {height}">\n{_tooltip(title(start)[:_MAX_TITLE])}\n'
        f"<style>\n{palette.for_file(_RULES)}</style>\n"
        f'<rect x="{left}" y="{top}" width="{width}" height="{height}"/>\n{content}\n</svg>\n'
    )


def _ring_orders(arounds: Sequence[Neighbourhood]) -> list[list[int] | None]:
    """None for a map that is no ring. NumPy seats all rings of one size at once."""
    by_seats = defaultdict(list)
    for place, around in enumerate(arounds):
        if len(around.ids) <= _MAX_ON_RING + 1 and not any(around.parents):
            by_seats[len(around.ids) // 2 * 2].append(place)
    orders: dict[int, list[int]] = {}
    for seats, places in by_seats.items():
        pulls = _pulls([arounds[place] for place in places], seats + 1)
        orders |= zip(places, layout.ring_orders(pulls[:, 1:, 1:]).tolist(), strict=True)
    return [orders.get(place) for place in range(len(arounds))]


def _pulls(arounds: Sequence[Neighbourhood], size: int) -> layout.Array:
    """For each map, the weights of its lines as a symmetric matrix."""
    pulls = np.zeros((len(arounds), size, size), np.float32)
    cells = pulls.reshape(-1).data
    for place, around in enumerate(arounds):
        for (one, other), (strength, _) in around.pairs.items():
            cells[(place * size + one) * size + other] = _PULLS[bisect(_STRENGTH_STEPS, strength)]
    return pulls + pulls.transpose(0, 2, 1)


def _draw(
    graph: Graph,
    around: Neighbourhood,
    order: list[int] | None,
    labels: list[_Label],
    href: Callable[[int], str | None],
    width: int | None,
) -> _Drawing:
    """`order` has the seats on a ring. Without it the documents are spread."""
    if is_ring := order is not None:
        width = width or _WIDE
        lines_at_most = max([len(label.lines) for label in labels])
        ring = layout.ring_seats(len(order) // 2, width, _LEADING * lines_at_most)
        seats = [(0, 0, False)] + [ring[seat] for seat in order]
    else:
        sizes = [(label.width, _LEADING * len(label.lines)) for label in labels]
        seats = layout.spread(_pulls([around], len(labels))[0].astype(float), sizes, width)

    paths = [""] * 2 * len(_PULLS)  # For each weight the other lines, then the edges.
    for (one, other), (strength, sim2) in around.pairs.items():
        kind = 2 * bisect(_STRENGTH_STEPS, strength) + (sim2 > 0)
        paths[kind] += _line(seats[one], seats[other], is_ring and one > 0)
    parts = [
        f'<path class="w{kind // 2}{" e" * (kind % 2)}" d="{path}"/>'
        for kind, path in enumerate(paths)
        if path
    ]

    top = bottom = seats[0][1]
    for place, (lines, label_width, tooltip) in enumerate(labels):
        document = around.ids[place]
        radius = _RADII[bisect(_EDGE_STEPS, graph.edge_count(document))]
        node, upper, lower = _node(
            seats[place], radius, label_width, len(lines), is_ring, not place
        )
        node = tooltip + node % lines
        top, bottom = upper if upper < top else top, lower if lower > bottom else bottom
        if not place:
            parts.append(f'<g class="start">{node}</g>')
            continue
        if sim2 := around.pairs[around.parents[place], place][1]:
            node += _number(seats[place], sim2)
        link = href(document)
        parts.append(f'<a href="{xml_text(link)}">{node}</a>' if link else _UNLINKED % node)
    middle = 0
    if not width:
        left, right = min(seats)[0], max(seats)[0]
        middle, width = (left + right) // 2, max(right - left + layout.LABEL_WIDTH + 8, NARROW)
    height = bottom - top + 2 * _MARGIN
    return _Drawing("".join(parts), middle - width // 2, top - _MARGIN, width, height)


@lru_cache(4096)
def _line(start: layout.Seat, end: layout.Seat, is_bent: bool) -> str:
    """A line between two seats of the ring bends inwards, away from the labels."""
    (x, y, _), (to_x, to_y, _) = start, end
    inwards = 0.5 - min(math.hypot(to_x - x, to_y - y) / 850, 0.17)
    bend = f"Q{(x + to_x) * inwards:.0f} {(y + to_y) * inwards:.0f}" if is_bent else ""
    return f"M{x} {y}{bend} {to_x} {to_y}"


@lru_cache(4096)
def _number(seat: layout.Seat, sim2: int) -> str:
    (x, y, _), number = seat, sim2 if sim2 < 1000 else f"{sim2 // 1000}k"
    return f'<text class="n" x="{x}" y="{y + 3.5}">{number}</text>'


@lru_cache(1 << 16)
def _node(
    seat: layout.Seat, radius: int, width: int, lines: int, is_on_ring: bool, is_start: bool
) -> tuple[str, int, int]:
    """A node with `%s` for each line of its label, and their upper and lower end."""
    (x, y, is_above), height = seat, _LEADING * lines
    markup = f'<circle cx="{x}" cy="{y}" r="{radius}"/>'
    top = y - radius - 1 - height if is_above else y + radius + 1
    if is_on_ring and x:  # The label moves away from the lines, as far as its seat allows.
        shift = min(layout.LABEL_WIDTH - 8 - width, width - 16) // 2
        x += max(shift, 0) * (1 if x > 0 else -1)
    if is_start:
        box = f'x="{x - width // 2 - 3}" y="{top}" width="{width + 6}" height="{height}"'
        markup += f'<rect {box} rx="4"/>'
    for line in range(lines):
        markup += f'<text x="{x}" y="{top + _FONT_SIZE - 1 + line * _LEADING}">%s</text>'
    return markup, min(top, y - radius), max(top + height, y + radius)


@lru_cache(1 << 16)
def _label(title: str, is_bold: bool) -> _Label:
    title, size = " ".join(title[:_MAX_TITLE].split()), _FONT_SIZE * (BOLD if is_bold else 1)
    lines = wrap(title, (layout.LABEL_WIDTH - 8) / size, _LABEL_LINES)
    tooltip = _tooltip(title) if " ".join(lines) != title else ""
    width = math.ceil(max(map(ems, lines)) * size / 4) * 4
    return _Label(tuple(map(xml_text, lines)), width, tooltip)


def _tooltip(text: str) -> str:
    return f"<title>{xml_text(text)}</title>"
