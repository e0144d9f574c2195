"""From an intensity to the fractions of the two tissues that it lies between."""

import numpy as np

from swarmseg.geometry import Array


def unmixed(values: Array, levels: Array, mask: Array) -> Array:
    """Shape (3, z, y, x). They sum to one in the mask, and are 0 outside it."""
    csf, gm, wm = levels.tolist()
    fractions = np.empty((3, *values.shape), np.float32)
    fractions[0] = ((gm - values) / (gm - csf)).clip(0, 1)
    fractions[2] = ((values - gm) / (wm - gm)).clip(0, 1)
    fractions[1] = 1 - fractions[0] - fractions[2]
    fractions *= mask
    return fractions
