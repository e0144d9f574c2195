"""Deposition rules: from intensities to Δ, from 0 to 1."""

import numpy as np

from swarmseg.geometry import Array

HALF_WIDTH = float(np.sqrt(2 * np.log(2)))
"""Of a Gaussian at half its height, in standard deviations."""


def ramp(values: Array, barren: float, fertile: float) -> Array:
    """Equation 4: the linear rule if `fertile` is the brighter, and else the inverse one."""
    return np.clip((values - float(barren)) / float(fertile - barren), 0, 1)


def gaussian(values: Array, mean: float, deviation: float) -> Array:
    return np.exp(-0.5 * ((values - float(mean)) / float(deviation)) ** 2)
