"""How noisy an image is."""

import numpy as np

from swarmseg.geometry import Array

_MOST_SAMPLES = 50_000
_DEVIATIONS_IN_A_MAD = 1.4826


def noise_of(values: Array) -> float:
    """The standard deviation of the noise in a 3D array, which edges and slopes do not sway.

    It is judged from the chequered part of squares of 2×2 voxels, across the two longest axes.
    Squares with a voxel that has no value are left out.
    """
    slices = np.moveaxis(values, np.argmin(values.shape), 0)
    slices = slices[:: max(1, slices.size // (4 * _MOST_SAMPLES))]
    with np.errstate(invalid="ignore"):
        across = slices[:, 1::2] - slices[:, :-1:2]
        chequer = (across[:, :, 1::2] - across[:, :, :-1:2]) / 2
    chequer = chequer[np.isfinite(chequer)]
    return float(_DEVIATIONS_IN_A_MAD * np.median(abs(chequer))) if chequer.size else 0.0
