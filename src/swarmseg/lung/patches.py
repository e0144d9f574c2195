"""A cube of samples around each candidate, sized by its scale, so that all sizes look alike.

Values are relative: 0 in the lung around the candidate, and 1 in its core.
"""

import numpy as np
from numba import njit

from swarmseg.geometry import Array
from swarmseg.lung.anthills import SOFT_HU

HALF, STEP = 9, 0.7
"""Samples to each side of the centre, and their distance in scales."""
SIDE = 2 * HALF + 1
OFFSETS = (np.indices((SIDE,) * 3).reshape(3, -1).T - HALF) * STEP
"""Of the samples, in scales."""
_LEVELS, _LOWEST_LEVEL = 32, 4


@njit(cache=True, nogil=True, error_model="numpy")
def sample(image: Array, interior: Array, sites: Array) -> tuple[Array, Array]:
    """The values, and which samples are inside the lung, each of shape (sites, samples).

    A site is a row of z, y, x, scale, background and core.
    """
    values = np.empty((len(sites), SIDE**3), np.float32)
    inside = np.empty((len(sites), SIDE**3), np.bool_)
    low, near = np.empty((3, SIDE), np.uint64), np.empty((3, SIDE), np.uint64)
    share, one = np.empty((3, SIDE), np.float32), np.uint64(1)
    for number, site in enumerate(sites):
        for axis in range(3):
            for i in range(SIDE):
                place = site[axis] + (i - HALF) * STEP * site[3]
                place = min(max(place, 0), image.shape[axis] - 1.001)
                low[axis, i], near[axis, i] = int(place), int(place + 0.5)
                share[axis, i] = place - int(place)
        index, gain = 0, 1 / (site[5] - site[4])
        for i in range(SIDE):
            for j in range(SIDE):
                z, y, dz, dy = low[0, i], low[1, j], share[0, i], share[1, j]
                for k in range(SIDE):
                    x, dx = low[2, k], share[2, k]
                    below = _between(
                        _along(image, z, y, x, dx), _along(image, z, y + one, x, dx), dy
                    )
                    above = _between(
                        _along(image, z + one, y, x, dx), _along(image, z + one, y + one, x, dx), dy
                    )
                    value = (min(_between(below, above, dz), SOFT_HU) - site[4]) * gain
                    values[number, index] = min(max(value, -0.5), 2)
                    inside[number, index] = interior[near[0, i], near[1, j], near[2, k]]
                    index += 1
    return values, inside


@njit(cache=True, nogil=True, forceinline=True)
def _along(image: Array, z: int, y: int, x: int, share: float) -> float:
    return _between(image[z, y, x], image[z, y, x + np.uint64(1)], share)


@njit(cache=True, nogil=True, forceinline=True)
def _between(first: float, second: float, share: float) -> float:
    return first + (second - first) * share


@njit(cache=True, nogil=True)
def connections(patches: Array) -> Array:
    """For each sample, the highest level at which a path joins it to the centre.

    A vessel stays joined far out however it bends, and what merely lies near does not.
    """
    joined = np.zeros(patches.shape, np.float32)
    rim = np.ones((SIDE, SIDE, SIDE), np.bool_)
    rim[1:-1, 1:-1, 1:-1] = False
    steps = np.array(
        [
            ((i - 1) * SIDE + j - 1) * SIDE + k - 1
            for i, j, k in np.ndindex(3, 3, 3)
            if 1 <= abs(i - 1) + abs(j - 1) + abs(k - 1) <= 2
        ]
    )
    heads, following = np.empty(_LEVELS + 1, np.int64), np.empty(SIDE**3, np.int64)
    for number, patch in enumerate(patches):
        is_seen, centre = rim.ravel().copy(), SIDE**3 // 2
        heads[:] = -1
        heads[_LEVELS], following[centre], is_seen[centre] = centre, -1, True
        for level in range(_LEVELS, _LOWEST_LEVEL - 1, -1):
            while heads[level] >= 0:
                place = heads[level]
                heads[level], joined[number, place] = following[place], level / _LEVELS
                for step in steps:
                    other = np.uint64(place + step)
                    if not is_seen[other]:
                        own = min(max(int(patch[other] * _LEVELS), 0), level)
                        is_seen[other], following[other], heads[own] = True, heads[own], other
    return joined
