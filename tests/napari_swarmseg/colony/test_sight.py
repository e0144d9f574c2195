import dask.array
import numpy as np
import pytest
from napari.layers import Image

from napari_swarmseg.scans.sight import seen_along

ALONG_X = np.array([6.0, 9, -100]), np.array([0.0, 0, 1])


@pytest.mark.parametrize("rendering", ["mip", "attenuated_mip", "iso", "translucent"])
@pytest.mark.parametrize("wrap", [np.asarray, dask.array.from_array])
def test_a_ray_picks_a_voxel_within_the_object(bar, rendering, wrap):
    layer = Image(wrap(bar), rendering=rendering, contrast_limits=(130, 750))
    assert bar[tuple(seen_along(layer, *ALONG_X))] > 400


def test_the_darkest_and_the_plane_are_picked_where_they_are_shown(bar):
    assert seen_along(Image(-bar, rendering="minip"), *ALONG_X)[2] in range(12, 22)
    plane = {"position": (0, 0, 33), "normal": (0, 0, 1)}
    assert seen_along(Image(bar, depiction="plane", plane=plane), *ALONG_X).tolist() == [6, 9, 33]


def test_a_ray_that_shows_nothing_picks_nothing(bar):
    layer = Image(bar, contrast_limits=(300, 700))
    assert seen_along(layer, np.array([-5.0, 9, 0]), ALONG_X[1]) is None
    assert seen_along(layer, np.array([1.0, 1, 0]), ALONG_X[1]) is None
