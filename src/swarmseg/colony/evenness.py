"""How even an image is around each voxel, which tells pure tissue from mixtures."""

import numpy as np

from swarmseg.geometry import Array

_SMOOTH_SHARE = 0.25


def roughness_of(means: Array) -> Array:
    """The sum of squared differences from the six neighbours. It is low in pure tissue."""
    roughness = np.zeros_like(means)
    for axis in range(3):
        squares = np.square(np.diff(means, axis=axis)).swapaxes(0, axis)
        roughness.swapaxes(0, axis)[1:] += squares
        roughness.swapaxes(0, axis)[:-1] += squares
    return roughness


def purity(roughness: Array, sample: Array) -> Array:
    """From 1 in cells as smooth as the smoothest of a sample, to 0 on edges."""
    uneven = sample[sample > 0]
    usual = float(np.quantile(uneven, _SMOOTH_SHARE)) if uneven.size else 1.0
    return np.square(usual / (usual + roughness))
