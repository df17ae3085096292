"""Scores a packing of circles in the unit square. `trial --feedback` shows the agent the reason for a rejection."""

import math
from itertools import combinations
from typing import Any

_TOLERANCE = 1e-9


class InvalidPacking(Exception):
    pass


def sum_of_radii(task: dict[str, Any], circles: Any) -> float:
    if not isinstance(circles, list) or len(circles) != task["circles"]:
        raise InvalidPacking(f"it must be a list of {task['circles']} circles")
    for number, circle in enumerate(circles, 1):
        # Asked this way round, NaN fails too.
        if not (isinstance(circle, list) and len(circle) == 3 and all(map(_is_inside_unit, circle))):
            raise InvalidPacking(f"circle {number} must be [x, y, radius], each above 0 and below 1")
        x, y, radius = circle
        if (excess := radius - min(x, y, 1 - x, 1 - y)) > _TOLERANCE:
            raise InvalidPacking(f"circle {number} crosses a side by {excess:.3g}")
    for (first, a), (second, b) in combinations(enumerate(circles, 1), 2):
        if (excess := a[2] + b[2] - math.dist(a[:2], b[:2])) > _TOLERANCE:
            raise InvalidPacking(f"circles {first} and {second} overlap by {excess:.3g}")
    return math.fsum(radius for _, _, radius in circles)


def _is_inside_unit(value: Any) -> bool:
    return isinstance(value, float) and 0 < value < 1
