"""Separable filters for whole lungs, compiled so that they run along rows at vector speed."""

import numpy as np
from numba import njit

from swarmseg.geometry import Array

_FAR = 2**14


def smoothed(image: Array, sigma: float) -> Array:
    """A Gaussian filter of a float32 image, with σ in voxels."""
    reach = int(np.ceil(2.7 * sigma))
    taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    return _convolved(image, (taps / taps.sum()).astype(np.float32))


def dilated(mask: Array, radius: float) -> Array:
    costs = np.where(mask, np.int16(0), np.int16(_FAR))
    return _lowest_parabolas(costs, int(radius)) <= int(radius**2)


def eroded(mask: Array, radius: float) -> Array:
    """The image's own sides do not erode."""
    return ~dilated(~mask, radius)


@njit(cache=True, nogil=True)
def _convolved(image: Array, taps: Array) -> Array:
    (depth, height, width), reach = image.shape, len(taps) // 2
    result = np.zeros(image.shape, np.float32)
    plane, row = np.empty((height, width), np.float32), np.empty(width + 2 * reach, np.float32)
    for z in range(depth):
        plane[:] = 0
        for tap in range(len(taps)):
            _add(plane.ravel(), image[min(max(z + tap - reach, 0), depth - 1)].ravel(), taps[tap])
        for y in range(height):
            row[:] = 0
            for tap in range(len(taps)):
                source = plane[min(max(y + tap - reach, 0), height - 1)]
                _add(row[reach : reach + width], source, taps[tap])
            row[:reach], row[reach + width :] = row[reach], row[reach + width - 1]
            for tap in range(len(taps)):
                _add(result[z, y], row[tap:], taps[tap])
    return result


@njit(cache=True, nogil=True, forceinline=True)
def _add(total: Array, values: Array, weight: float) -> None:
    for index in range(len(total)):
        total[index] += weight * values[index]


@njit(cache=True, nogil=True)
def _lowest_parabolas(costs: Array, reach: int) -> Array:
    depth, height, width = costs.shape
    result = np.full(costs.shape, _FAR, np.int16)
    plane, row = np.empty((height, width), np.int16), np.empty(width + 2 * reach, np.int16)
    for z in range(depth):
        plane[:] = _FAR
        for other in range(max(z - reach, 0), min(z + reach + 1, depth)):
            _lower(plane.ravel(), costs[other].ravel(), (other - z) ** 2)
        for y in range(height):
            row[:] = _FAR
            for other in range(max(y - reach, 0), min(y + reach + 1, height)):
                _lower(row[reach : reach + width], plane[other], (other - y) ** 2)
            for shift in range(2 * reach + 1):
                _lower(result[z, y], row[shift:], (shift - reach) ** 2)
    return result


@njit(cache=True, nogil=True, forceinline=True)
def _lower(lowest: Array, costs: Array, toll: int) -> None:
    for index in range(len(lowest)):
        lowest[index] = min(lowest[index], np.int16(costs[index] + toll))
