"""Read a ridge map along a stretch of line, from compiled code."""

import numba
import numpy as np

from swarmseg.geometry import Array
from swarmseg.sections.default.ridges import DIRECTIONS

OUTSIDE = -1.0

# dx / (|dx| + |dy|) falls steadily from 1 to -1 over half a turn, and is cheaper than an arctangent.
_SLOPES = np.linspace(-1, 1, 129)
_DIRECTION_OF = (
    np.rint(np.arctan2(1 - np.abs(_SLOPES), _SLOPES) * DIRECTIONS / np.pi).astype(np.uint8)
    % DIRECTIONS
)


@numba.njit(cache=True, nogil=True)
def direction_of(dx: float, dy: float) -> int:
    """The index of a ridge map's nearest direction."""
    slope = (dx if dy >= 0 else -dx) / (abs(dx) + abs(dy) + 1e-9)
    return _DIRECTION_OF[np.uint32(64 * slope + 64.5)]


@numba.njit(cache=True, nogil=True)
def strength_of(strength: Array, x0: float, y0: float, x1: float, y1: float) -> float:
    """The strength at the middle of a segment, in its direction, or `OUTSIDE`."""
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    if not (0 <= x < strength.shape[2] and 0 <= y < strength.shape[1]):
        return OUTSIDE
    return strength[direction_of(x1 - x0, y1 - y0), np.uint32(y), np.uint32(x)]


@numba.njit(cache=True, nogil=True)
def strengths_along(strength: Array, line: Array) -> Array:
    """`strength_of` each segment of a line."""
    values = np.empty(len(line) - 1)
    for i in range(len(values)):
        values[i] = strength_of(strength, line[i, 0], line[i, 1], line[i + 1, 0], line[i + 1, 1])
    return values
