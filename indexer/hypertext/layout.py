"""Where a map's documents go. Labels never overlap, and the start is the first document.

A few documents take seats on a ring around the start, which is quick enough for every page of a
site. More are spread so that distances on the map follow those in the graph.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Point = tuple[int, int]
Seat = tuple[int, int, bool]  # A node's centre, and whether its label is above it.

LABEL_WIDTH = 128
NODE_ROOM = 15  # From a node's centre to its label, at most.

_MIN_ROW = 60
_MAX_RING_RADIUS = 170
_STEP = 105  # The length of the weakest line, if there is room.
_STRETCH = 1.4  # Labels are wide, so maps are too.
_AIR = 2.8  # A map's area in times that of its nodes and labels, at least.
_ROUNDS = 60
_RASTER = 8
_CHOICES = 48
_THROUGH_NODE, _THROUGH_LABEL = 60, 12  # What a line in the wrong place costs, in pixels of shift.


def ring_orders(pulls: Array) -> Array:
    """For maps of one size, each document's seat such that no exchange of two shortens the lines.

    `pulls[map]` holds the weight of each line twice, without the start, and has an even number of
    rows: the last may be empty. Weights and lengths are integers, so all machines choose alike.
    """
    count = pulls.shape[1]
    steps = abs(np.arange(count)[:, None] - np.arange(count))
    steps = np.minimum(steps, count - steps)
    lengths = (steps * (steps + 2)).astype(pulls.dtype)
    orders, unsettled = np.tile(np.arange(count), (len(pulls), 1)), np.arange(len(pulls))
    while count and len(unsettled):
        seats, own = orders[unsettled], pulls[unsettled]
        apart = lengths.take(seats[:, :, None] * count + seats[:, None])
        moved = own @ apart  # What a document's lines would cost from each one's seat.
        moved += own * apart - moved.diagonal(0, 1, 2)[:, None]
        changes = (moved + moved.transpose(0, 2, 1)).reshape(len(own), -1)
        gains = changes.min(axis=1) < 0
        unsettled, (one, other) = unsettled[gains], np.divmod(changes[gains].argmin(axis=1), count)
        orders[unsettled, one], orders[unsettled, other] = seats[gains, other], seats[gains, one]
    return orders


@lru_cache(256)
def ring_seats(rows: int, width: int, label_height: int) -> list[Seat]:
    """Two seats a row, clockwise around the start at (0, 0)."""
    pitch = max(2 * NODE_ROOM + label_height + 6, _MIN_ROW)
    radius = min((width - LABEL_WIDTH) // 2, _MAX_RING_RADIUS)
    right = []
    for row in range(rows):
        level = row - (rows - 1) / 2
        x = radius * math.sqrt(1 - (level / (rows / 2 - 0.15)) ** 2)
        right.append((radius if abs(level) < 1 else max(round(x), LABEL_WIDTH // 2), level * pitch))
    around = [*right, *((-x, y) for x, y in reversed(right))]
    return [(x, round(y), y < 0) for x, y in around]


def spread(pulls: Array, labels: list[Point], width: int | None) -> list[Seat]:
    """Seats for documents with labels of these widths and heights. The graph must be connected.

    With `width`, all lies within half of it on either side of x = 0.
    """
    count, sizes = len(pulls), np.array(labels) + np.array([8, 2 * NODE_ROOM + 4])
    sizes[:, 0] = np.maximum(sizes[:, 0], 2 * NODE_ROOM + 4)
    wanted = _by_stress(pulls)
    wanted = _STRETCH * wanted.real + 1j * wanted.imag
    area = math.pi * 4 * max(wanted.real.std() * wanted.imag.std(), 0.25)
    wanted *= max(_STEP, math.sqrt(_AIR * sizes.prod(axis=1).sum() / area))
    if width:
        if np.ptp(wanted.real) > 1.2 * width:  # The long side goes down the page.
            wanted = wanted.imag + 1j * wanted.real
        squeeze = min(1, (width - LABEL_WIDTH) / max(np.ptp(wanted.real), 1))
        middle = (wanted.real.min() + wanted.real.max()) / 2
        wanted = (wanted.real - middle) * squeeze + 1j * wanted.imag
    # A label goes to the side on which fewer of its node's lines leave.
    towards = wanted - wanted[:, None]
    is_above = ((pulls > 0) * towards.imag / np.maximum(abs(towards), 1)).sum(axis=1) > 0
    # From here on a box is its width, its height, and how far its middle lies below its node.
    boxes = np.c_[sizes, (sizes[:, 1] / 2 - NODE_ROOM) * np.where(is_above, -1, 1)]
    at, lines = wanted.copy(), np.argwhere(np.triu(pulls))
    for one in range(count):
        free = _free_points(wanted[one], boxes[one], at[:one], boxes[:one], width)
        at[one] = free[(abs(free - wanted[one]) + _crossings(one, free, at, boxes, lines)).argmin()]
    return [(int(p.real), int(p.imag), bool(above)) for p, above in zip(at, is_above, strict=True)]


def _by_stress(pulls: Array) -> Array:
    """Stress majorisation from a classical scaling, as complex numbers, longest along x."""
    count = len(pulls)
    apart = np.where(pulls > 0, (2 / np.maximum(pulls, 2)) ** 0.25, np.inf)
    np.fill_diagonal(apart, 0)
    for via in range(count):
        np.minimum(apart, apart[via, :, None] + apart[via], out=apart)
    centring = np.eye(count) - 1 / count
    values, axes = np.linalg.eigh(-centring @ apart**2 @ centring / 2)
    axes = axes * np.sqrt(abs(values)) * np.where(axes[-1] < 0, -1, 1)
    # The small turns part documents that have the same distances to all others.
    at = axes[:, -1] + 1j * axes[:, max(count - 2, 0)] + 0.05 * np.exp(2.4j * np.arange(count))
    inverse = 1 / (apart + np.eye(count)) - np.eye(count)
    solve = np.linalg.inv(np.diag((inverse**2).sum(axis=1)) - inverse**2 + 1 / count)
    for _ in range(_ROUNDS):
        between = at[:, None] - at
        at = solve @ (inverse / np.maximum(abs(between), 1e-9) * between).sum(axis=1)
    return np.round(at, 4)


def _free_points(
    wanted: complex, box: Array, others: Array, boxes: Array, width: int | None
) -> Array:
    """The nearest points of the raster at which a node and its label touch none of the others."""
    reach = 5
    while True:
        steps = np.arange(-reach, reach + 1)
        xs, ys = ((round(part / _RASTER) + steps) * _RASTER for part in (wanted.real, wanted.imag))
        xs = xs[2 * abs(xs) + box[0] <= (width or np.inf)]
        in_column = 2 * abs(xs[:, None] - others.real) < box[0] + boxes[:, 0]
        in_row = 2 * abs(ys[:, None] + box[2] - others.imag - boxes[:, 2]) < box[1] + boxes[:, 1]
        free = (xs[:, None] + 1j * ys)[in_column.astype(np.float32) @ in_row.T == 0]
        if len(free) >= _CHOICES:
            return free[np.argsort(abs(free - wanted), kind="stable")[: 2 * _CHOICES : 2]]
        reach *= 2


def _crossings(one: int, choices: Array, at: Array, boxes: Array, lines: Array) -> Array:
    """For each choice of a point, the cost of the lines that then run through nodes and labels."""
    is_own = (lines == one).any(axis=1)
    starts, ends = at[lines[~is_own]].T
    near = _distance(starts, ends, choices[0]) < LABEL_WIDTH
    costs = _in_the_way(starts[near], ends[near], choices[:, None], boxes[one]).sum(axis=1)
    for end in lines[is_own].sum(axis=1) - one:
        near = _distance(choices[0], at[end], at) < LABEL_WIDTH
        near[[one, end]] = False
        costs += _in_the_way(choices[:, None], at[end], at[near], boxes[near].T).sum(axis=1)
    return costs


def _in_the_way(start: Any, end: Any, node: Any, box: Array) -> Array:
    half = box[1] / 2 - NODE_ROOM
    label = node + 1j * np.sign(box[2]) * (NODE_ROOM + half)
    # Squeezed, the label is a circle.
    squeezed = (point.real * 2 * half / box[0] + 1j * point.imag for point in (start, end, label))
    costs = _THROUGH_LABEL * (_distance(*squeezed) < half)
    return costs + _THROUGH_NODE * (_distance(start, end, node) < NODE_ROOM)


def _distance(start: Any, end: Any, point: Any) -> Array:
    line, offset = end - start, point - start
    along = (offset * np.conj(line)).real / np.maximum(abs(line) ** 2, 1)
    return abs(offset - np.clip(along, 0, 1) * line)
