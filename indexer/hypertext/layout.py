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

LABEL_WIDTH = 128
NODE_ROOM = 15  # From a node's centre to its label, at most.

_MIN_ROW = 60
_MAX_RING_RADIUS = 170
_STEP = 105  # The length of the weakest line, if there is room.
_STRETCH = 1.4  # Labels are wide, so maps are too.
_ROUNDS = 60
_RASTER = 8
_CHOICES = 48
_THROUGH_NODE, _THROUGH_LABEL = 60, 12  # What a line in the wrong place costs, in pixels of shift.


def ring(pulls: Array, width: int, label_height: int) -> list[Point]:
    """Seats such that no exchange of two shortens the lines. Labels go above a node with y < 0.

    `pulls` holds each line's weight twice, and has an odd number of rows: the last may be empty.
    Weights and lengths are whole numbers, so every machine chooses alike.
    """
    count = len(pulls)
    points, lengths = _ring_seats(count // 2, width, label_height)
    seats, twice = np.arange(count), 2 * pulls
    while True:
        apart = lengths.take(seats, 0).take(seats, 1)
        moved = pulls.dot(apart)  # What a document's lines would cost from each one's seat.
        moved -= moved.diagonal()[:, None]
        changes = (moved + moved.T + twice * apart)[1:, 1:]
        one, other = divmod(int(changes.argmin()), count - 1)
        if changes[one, other] >= 0:
            return [points[seat] for seat in seats.tolist()]
        seats[one + 1], seats[other + 1] = seats[other + 1], seats[one + 1]


@lru_cache(256)
def _ring_seats(rows: int, width: int, label_height: int) -> tuple[list[Point], Array]:
    """The start's seat, two seats a row clockwise, and the cost of a line between any two."""
    pitch = max(2 * NODE_ROOM + label_height + 6, _MIN_ROW)
    radius = min((width - LABEL_WIDTH) // 2, _MAX_RING_RADIUS)
    right = []
    for row in range(rows):
        level = row - (rows - 1) / 2
        x = radius * math.sqrt(1 - (level / (rows / 2 - 0.15)) ** 2)
        right.append((radius if abs(level) < 1 else max(round(x), LABEL_WIDTH // 2), level * pitch))
    around = [(0, 0), *right, *((-x, y) for x, y in reversed(right))]
    steps = abs(np.arange(len(around))[:, None] - np.arange(len(around)))
    steps = np.minimum(steps, 2 * rows - steps)
    steps[0] = steps[:, 0] = 0
    return [(x, round(y)) for x, y in around], steps * (steps + 2.0)


def spread(pulls: Array, labels: list[Point], width: int | None) -> list[Point]:
    """Points for documents whose labels, of these widths and heights, go below their nodes.

    The graph must be connected. With `width`, all lies within half of it on either side of x = 0.
    """
    wanted = _by_stress(pulls)
    sizes = np.array(labels) + np.array([8, 2 * NODE_ROOM + 4])
    sizes[:, 0] = np.maximum(sizes[:, 0], 2 * NODE_ROOM + 4)
    scale = _STEP * max(1, math.sqrt(sizes.prod(axis=1).mean()) / 62)
    wanted = scale * (_STRETCH * wanted.real + 1j * wanted.imag)
    if width:
        squeeze = min(1, (width - LABEL_WIDTH) / max(np.ptp(wanted.real), 1))
        middle = (wanted.real.min() + wanted.real.max()) / 2
        wanted = (wanted.real - middle) * squeeze + 1j * wanted.imag / max(squeeze, 0.3)
    at, lines = wanted.copy(), np.argwhere(np.triu(pulls))
    for one in range(len(at)):
        free = _free_points(wanted[one], sizes[one], at[:one], sizes[:one], width)
        at[one] = free[(abs(free - wanted[one]) + _crossings(one, free, at, sizes, lines)).argmin()]
    return [(int(point.real), int(point.imag)) for point in at]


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
    wanted: complex, size: Array, others: Array, sizes: Array, width: int | None
) -> Array:
    """The nearest points of the raster at which a node and its label touch none of the others."""
    reach = 5
    while True:
        steps = np.arange(-reach, reach + 1)
        xs, ys = ((round(part / _RASTER) + steps) * _RASTER for part in (wanted.real, wanted.imag))
        in_column = 2 * abs(xs[:, None] - others.real) < size[0] + sizes[:, 0]
        below = ys[:, None] - others.imag
        in_row = (-size[1] < below) & (below < sizes[:, 1])
        is_free = in_column.astype(np.float32) @ in_row.T == 0
        is_free[2 * abs(xs) + size[0] > (width or np.inf)] = False
        free = (xs[:, None] + 1j * ys)[is_free]
        if len(free) >= _CHOICES:
            return free[np.argsort(abs(free - wanted), kind="stable")[: 2 * _CHOICES : 2]]
        reach *= 2


def _crossings(one: int, choices: Array, at: Array, sizes: Array, lines: Array) -> Array:
    """For each choice of a point, the cost of the lines that then run through nodes and labels."""
    is_own = (lines == one).any(axis=1)
    starts, ends = at[lines[~is_own]].T
    near = _distance(starts, ends, choices[0]) < 2 * LABEL_WIDTH
    costs = _in_the_way(starts[near], ends[near], choices[:, None], sizes[one]).sum(axis=1)
    for end in lines[is_own].sum(axis=1) - one:
        near = _distance(choices[0], at[end], at) < 2 * LABEL_WIDTH
        near[[one, end]] = False
        costs += _in_the_way(choices[:, None], at[end], at[near], sizes[near].T).sum(axis=1)
    return costs


def _in_the_way(start: Any, end: Any, node: Any, size: Array) -> Array:
    half = size[1] / 2 - NODE_ROOM
    label = node + 1j * (NODE_ROOM + half)
    # Squeezed, the label is a circle.
    squeezed = (point.real * 2 * half / size[0] + 1j * point.imag for point in (start, end, label))
    through_label = _distance(*squeezed) < half
    return (
        _THROUGH_NODE * (_distance(start, end, node) < NODE_ROOM) + _THROUGH_LABEL * through_label
    )


def _distance(start: Any, end: Any, point: Any) -> Array:
    line, offset = end - start, point - start
    along = (offset * np.conj(line)).real / np.maximum(abs(line) ** 2, 1)
    return abs(offset - np.clip(along, 0, 1) * line)
