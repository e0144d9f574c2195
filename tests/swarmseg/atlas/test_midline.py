import numpy as np
import pytest

from swarmseg.atlas.midline import upright
from swarmseg.atlas.packaged import load_atlas
from swarmseg.atlas.plates import Plate
from swarmseg.geometry import rotation


@pytest.mark.parametrize("degrees", [-4, 0, 3])
def test_a_tilted_hemisphere_is_stood_on_its_midline(degrees):
    half = np.array([(0, -3000), (4000, -1000), (3000, 3000), (0, 2500), (0, -3000)], float)
    drawn = half @ rotation(np.radians(degrees)).T + (5000, 4000)
    np.testing.assert_allclose(upright(Plate(1, (drawn,), ())).outline[0], half, atol=1e-6)


def test_the_coronal_atlas_is_a_right_hemisphere_with_layers_on_plates_64_to_91():
    plates = load_atlas("coronal").plates
    assert [plate.number for plate in plates] == list(range(1, 133))
    assert [plate.number for plate in plates if plate.curves] == list(range(64, 92))
    assert {plate.box.left for plate in plates} == {0}
    assert plates[70].doubled.box.left == -plates[70].box.right
