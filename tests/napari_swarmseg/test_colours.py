from itertools import combinations

import pytest
from matplotlib.colors import to_rgb
from skimage.color import deltaE_ciede2000

from napari_swarmseg.colours import SERIES
from napari_swarmseg.measure.scene import LABEL_COLOURS
from napari_swarmseg.section_layers import PART_COLOURS
from swarmseg.study.colours import LAYER_COLOURS
from tests.colour_vision import seen_with

TOGETHER = {
    "a swarm or a plate": {*LAYER_COLOURS.values(), *PART_COLOURS.values()},
    "subfields": list(LABEL_COLOURS.values()),
    "plots": SERIES,
}


@pytest.mark.parametrize("sight", ["protan", "deutan"])
@pytest.mark.parametrize("colours", TOGETHER.values(), ids=TOGETHER)
def test_colours_that_appear_together_stay_apart(sight, colours):
    seen = seen_with(sight, list(map(to_rgb, colours)))
    assert min(deltaE_ciede2000(a, b) for a, b in combinations(seen, 2)) > 15
