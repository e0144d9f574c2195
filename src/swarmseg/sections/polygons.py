"""The area and the pixels of closed outlines."""

from collections.abc import Iterable

import numpy as np
from numba import njit

from swarmseg.geometry import Array, Box


def area_of(ring: Array) -> float:
    x, y = (ring - ring[0]).T
    return abs(float(x[:-1] @ y[1:] - x[1:] @ y[:-1])) / 2


def pixels_in(rings: Iterable[Array], box: Box, shape: tuple[int, ...]) -> Array:
    """Which pixels of a grid over `box` have their centres inside. A ring in a ring is a hole.

    Drawing libraries add the pixels that an outline touches, which would fatten a thin layer.
    """
    crossings = np.zeros(shape[:2], bool)
    zoom = shape[1] / box.width, shape[0] / box.height
    for ring in rings:
        _mark_crossings((ring - box[:2]) * zoom - 0.5, crossings)
    return np.logical_xor.accumulate(crossings, axis=1)


@njit(cache=True, nogil=True)
def _mark_crossings(ring: Array, crossings: Array) -> None:
    rows, columns = crossings.shape
    for index in range(len(ring)):
        x0, y0, x1, y1 = ring[index - 1, 0], ring[index - 1, 1], ring[index, 0], ring[index, 1]
        for row in range(max(0, int(np.ceil(min(y0, y1)))), min(rows, int(np.ceil(max(y0, y1))))):
            column = max(0, int(np.ceil(x0 + (row - y0) * (x1 - x0) / (y1 - y0))))
            if column < columns:
                crossings[row, column] = not crossings[row, column]
