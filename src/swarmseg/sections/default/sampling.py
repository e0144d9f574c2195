"""Read a ridge map along a stretch of line, from compiled code."""

import numba
import numpy as np

from swarmseg.geometry import Array
from swarmseg.sections.default.ridges import DIRECTIONS

OUTSIDE = -1.0


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def direction_of(dx: float, dy: float) -> int:
    """The index of a ridge map's nearest direction.

    A cubic in |dy| / (|dx| + |dy|) stands in for the arctangent, to within half a degree.
    """
    one = np.float32(1)
    rise = abs(dy) / (abs(dx) + abs(dy) + np.float32(1e-9))
    quarter = rise + np.float32(0.46) * rise * (one - rise) * (rise + rise - one)
    steps = np.int32(quarter * np.float32(DIRECTIONS / 2) + np.float32(0.5))
    return np.int32(DIRECTIONS - steps) if dx * dy < 0 and steps > 0 else steps  # type: ignore[return-value]


@numba.njit(cache=True, nogil=True)
def strength_of(strength: Array, x0: float, y0: float, x1: float, y1: float) -> float:
    """The strength at the middle of a segment, in its direction, or `OUTSIDE`."""
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    if not (0 <= x < strength.shape[2] and 0 <= y < strength.shape[1]):
        return OUTSIDE
    return strength[direction_of(x1 - x0, y1 - y0), int(y), int(x)]


@numba.njit(cache=True, nogil=True)
def strengths_along(strength: Array, line: Array) -> Array:
    """`strength_of` each segment of a line."""
    values = np.empty(len(line) - 1)
    for i in range(len(values)):
        values[i] = strength_of(strength, line[i, 0], line[i, 1], line[i + 1, 0], line[i + 1, 1])
    return values


def pixels_at(image: Array, places: Array) -> Array:
    """The nearest pixel to each of the (..., 2) places."""
    x, y = np.moveaxis(places.astype(int), -1, 0)
    return image[y.clip(0, image.shape[0] - 1), x.clip(0, image.shape[1] - 1)]
