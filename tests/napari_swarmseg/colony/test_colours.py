from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from skimage.color import rgb2lab

from napari_swarmseg.colony.colours import label_colours
from napari_swarmseg.nodules.layers import REVIEW_COLOURS
from napari_swarmseg.tissues.layers import COLOURS

# Machado, Oliveira and Fernandes 2009, on linear RGB.
SIGHTS = {
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
PALETTES = {
    "labels": (label_colours().map(np.arange(1, 4))[:, :3], 0.5),
    "tissues": (COLOURS.values(), 0.6),
    "reviews": (REVIEW_COLOURS.values(), 1),
}


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("palette", PALETTES)
def test_overlays_differ_from_each_other_and_from_the_scan(sight, palette):
    colours, opacity = PALETTES[palette]
    grey = np.full(3, 0.5)
    shown = np.array([grey, *(grey + opacity * (to_rgb(each) - grey) for each in colours)])
    seen = rgb2lab((shown**2.2 @ np.transpose(SIGHTS[sight])).clip(0, 1) ** (1 / 2.2))
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 20
