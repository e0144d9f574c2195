from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from skimage.color import deltaE_ciede2000

from napari_swarmseg.colours import SERIES, label_colours
from napari_swarmseg.measure.scene import LABEL_COLOURS
from napari_swarmseg.nodules.layers import REVIEW_COLOURS
from napari_swarmseg.section_layers import PART_COLOURS
from napari_swarmseg.tissues.layers import COLOURS
from swarmseg.study.colours import LAYER_COLOURS
from tests.colour_vision import SIGHTS, seen_with

TOGETHER = {
    "a swarm or a plate": {*LAYER_COLOURS.values(), *PART_COLOURS.values()},
    "subfields": list(LABEL_COLOURS.values()),
    "plots": SERIES,
}
ON_A_SCAN = {
    "labels": (label_colours().map(np.arange(1, 4))[:, :3], 0.5),
    "tissues": (COLOURS.values(), 0.6),
    "reviews": (REVIEW_COLOURS.values(), 1),
}


@pytest.mark.parametrize("sight", ["protan", "deutan"])
@pytest.mark.parametrize("colours", TOGETHER.values(), ids=TOGETHER)
def test_colours_that_appear_together_stay_apart(sight, colours):
    seen = seen_with(sight, list(map(to_rgb, colours)))
    assert min(deltaE_ciede2000(a, b) for a, b in combinations(seen, 2)) > 15


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("palette", ON_A_SCAN)
def test_overlays_differ_from_each_other_and_from_the_scan(sight, palette):
    colours, opacity = ON_A_SCAN[palette]
    grey = np.full(3, 0.5)
    shown = np.array([grey, *(grey + opacity * (to_rgb(each) - grey) for each in colours)])
    seen = seen_with(sight, shown)
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 20
