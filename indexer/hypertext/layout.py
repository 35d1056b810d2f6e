"""Where a map's documents go.

A sheet has fixed seats, each with room for a node and the largest label, so nothing can overlap.
Laying out is choosing the seats that keep the lines short. All costs are whole numbers, so the
choice is the same on every machine.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SEAT_WIDTH = 128
NODE_ROOM = 15  # From a node's centre to the border of its room.

_RASTER = 8
_CLEAR_SPOKES = 12  # So many seats keep clear of each other's lines to the start.
_THROUGH_NODE, _THROUGH_LABEL = 150, 30  # In pixels of detour.


@dataclass(frozen=True)
class Sheet:
    """Seats around the start's, which is the first and at (0, 0). Nearer ones come first."""

    seats: list[tuple[int, int]]
    costs: Array  # Of a line between two seats.


def is_label_above(y: Any) -> Any:
    """Labels face away from the start, where fewer lines run."""
    return y < 0


@lru_cache(256)
def sheet(count: int, width: int, label_height: int) -> Sheet:
    """Each seat in turn takes the nearest free point at which lines and labels keep apart."""
    height = 2 * NODE_ROOM + label_height
    reach = (width - SEAT_WIDTH) // 2 // _RASTER
    rows = (count // max(width // SEAT_WIDTH - 1, 1) + 4) * height // _RASTER
    y, x = (np.mgrid[-rows : rows + 1, -reach : reach + 1] * _RASTER).reshape(2, -1)
    tops = y - NODE_ROOM - label_height * is_label_above(y)
    points, costs = x + 1j * y, np.rint(np.hypot(0.7 * x, y))
    seats: list[complex] = []
    while len(seats) < count:
        best = costs.argmin()
        seats.append(seat := points[best])
        is_free = (abs(points.real - seat.real) >= SEAT_WIDTH) | (abs(tops - tops[best]) >= height)
        points, tops, costs = points[is_free], tops[is_free], costs[is_free]
        if 1 < len(seats) <= _CLEAR_SPOKES:
            costs += _in_the_way(0j, seat, points, label_height)
            costs += _in_the_way(0j, points, seat, label_height)
    at = np.array(seats)
    lines = np.rint(abs(at[:, None] - at) ** 1.5 / 12)
    for place, seat in enumerate(seats[: 3 * _CLEAR_SPOKES]):
        detours = _in_the_way(at[:, None], at, seat, label_height)
        detours[place] = detours[:, place] = 0
        lines += np.maximum(detours, detours.T)
    np.fill_diagonal(lines, 0)
    return Sheet([(int(seat.real), int(seat.imag)) for seat in seats], lines)


def arrange(pulls: Array, costs: Array) -> list[int]:
    """A seat for each document, such that no exchange of two lowers the sum of pull times cost.

    `pulls` is symmetric with a zero diagonal. The first document keeps the first seat.
    """
    count = len(pulls)
    seats, costs, twice = list(range(count)), costs.copy(), 2 * pulls
    while count > 2:
        moved = pulls @ costs  # What a document's lines would cost from each one's seat.
        moved -= moved.diagonal()[:, None]
        changes = (moved + moved.T + twice * costs)[1:, 1:]
        one, other = divmod(int(changes.argmin()), count - 1)
        if changes[one, other] >= 0:
            break
        one, other = one + 1, other + 1
        seats[one], seats[other] = seats[other], seats[one]
        costs[one], costs[other] = costs[other], costs[one].copy()
        costs[:, one], costs[:, other] = costs[:, other], costs[:, one].copy()
    return seats


def _in_the_way(start: Any, end: Any, seat: Any, label_height: int) -> Array:
    """What it costs that the line from `start` to `end` runs through a seat's node or label."""
    label = seat + 1j * (NODE_ROOM + label_height / 2) * (1 - 2 * is_label_above(seat.imag))
    squeeze = (label_height + 8) / (0.8 * SEAT_WIDTH)  # Makes a circle of the label.
    squeezed = (point.real * squeeze + 1j * point.imag for point in (start, end, label))
    return _THROUGH_NODE * (_distance(start, end, seat) < NODE_ROOM + 3) + _THROUGH_LABEL * (
        _distance(*squeezed) < label_height / 2 + 4
    )


def _distance(start: Any, end: Any, point: Any) -> Array:
    line, offset = end - start, point - start
    along = (offset * np.conj(line)).real / np.maximum(abs(line) ** 2, 1)
    return np.round(abs(offset - np.clip(along, 0, 1) * line), 3)
