from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from napari_swarmseg.colony.colours import label_colours
from napari_swarmseg.nodules.layers import REVIEW_COLOURS
from napari_swarmseg.tissues.layers import COLOURS
from tests.colour_vision import SIGHTS, seen_with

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
    seen = seen_with(sight, shown)
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 20
