from itertools import permutations, product

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from swarmseg.images.upright import Upright
from swarmseg.images.volume import Volume

TURNS = [
    np.eye(3)[:, order] * signs
    for order in permutations(range(3))
    for signs in product((1, -1), repeat=3)
]


def numbered(direction):
    array = np.arange(60).reshape(3, 4, 5)
    return Volume(array, (2.5, 0.7, 1.1), origin=(10, -20, 30), direction=direction)


def test_every_voxel_is_shown_where_it_lies_in_the_patient():
    voxels = np.argwhere(np.ones((3, 4, 5)))
    for direction in TURNS:
        volume = numbered(direction)
        upright = Upright.of(volume)
        shown, points = upright.shown(volume.array), upright.shown_voxels(voxels)
        place = upright.placement(volume)
        np.testing.assert_allclose(
            points * place["scale"] + place["translate"], volume.to_patient(voxels)[:, ::-1]
        )
        np.testing.assert_array_equal(shown[tuple(points.T)], volume.array.ravel())
        np.testing.assert_array_equal(upright.filed(shown), volume.array)
        np.testing.assert_array_equal(upright.filed_voxels(points), voxels)
        assert np.shares_memory(shown, volume.array)


@pytest.mark.parametrize("direction", TURNS[::11])
def test_a_tilted_scan_is_shown_along_its_nearest_axes(direction):
    tilt = Rotation.from_euler("xyz", (15, -10, 20), degrees=True).as_matrix()
    assert Upright.of(numbered(tilt @ direction)) == Upright.of(numbered(direction))
