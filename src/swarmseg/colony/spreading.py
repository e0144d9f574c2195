"""Masks that spread from face to face."""

import numpy as np
from numba import njit

from swarmseg.geometry import Array


def widened(mask: Array, steps: int, within: Array | None = None) -> Array:
    """Dilated by so many steps from face to face: several times faster than SciPy's."""
    for _ in range(steps):
        before, mask = mask, mask.copy()
        for axis in range(3):
            old, new = before.swapaxes(0, axis), mask.swapaxes(0, axis)
            new[1:] |= old[:-1]
            new[:-1] |= old[1:]
        if within is not None:
            mask &= within | before
    return mask


def joined(is_open: Array, seeds: Array) -> Array:
    """The open cells that a path from face to face joins to one of (n, 3) seeds."""
    left = np.pad(is_open, 1)
    starts = np.ravel_multi_index(tuple(seeds.T + 1), left.shape)
    _drain(left.reshape(-1), starts, np.array(left.strides))
    return is_open & ~left[1:-1, 1:-1, 1:-1]


@njit(cache=True, nogil=True)
def _drain(is_open: Array, starts: Array, strides: Array) -> None:
    stack, count = np.empty(len(is_open) + len(starts), np.int64), 0
    for start in starts:
        if is_open[start]:
            is_open[start], stack[count] = False, start
            count += 1
    while count:
        count -= 1
        place = stack[count]
        for stride in strides:
            for beside in (place - stride, place + stride):
                if is_open[beside]:
                    is_open[beside], stack[count] = False, beside
                    count += 1
