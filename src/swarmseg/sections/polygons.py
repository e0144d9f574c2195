"""The area and the pixels of closed outlines."""

from collections.abc import Iterable

import numpy as np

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


def _mark_crossings(ring: Array, crossings: Array) -> None:
    """Flip the first pixel to the right of each place where an edge crosses a row."""
    rows, columns = crossings.shape
    (x0, y0), (x1, y1) = np.roll(ring, 1, axis=0).T, ring.T
    first, stop = np.ceil(np.sort([y0, y1], axis=0)).clip(0, rows).astype(int)
    edge = np.repeat(np.arange(len(ring)), stop - first)
    row = np.arange(len(edge)) + (stop - np.cumsum(stop - first))[edge]
    x = x0[edge] + (row - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    column = np.ceil(x).clip(0, columns).astype(int)
    np.logical_xor.at(crossings, (row[column < columns], column[column < columns]), True)
