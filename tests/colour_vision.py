"""Colours as people see them who lack one kind of cone."""

import numpy as np
from skimage.color import rgb2lab

# Machado, Oliveira and Fernandes 2009, on linear RGB.
SIGHTS = {
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def seen_with(sight, colours):
    """CIELAB of rows of sRGB."""
    return rgb2lab((np.array(colours) ** 2.2 @ np.transpose(SIGHTS[sight])).clip(0, 1) ** (1 / 2.2))
