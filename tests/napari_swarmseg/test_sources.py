import dask.array
import numpy as np
import pytest
import zarr

from napari_swarmseg.planes import Plane
from napari_swarmseg.sources import section_of

RNG = np.random.default_rng(0)
GREY = RNG.integers(0, 255, (40, 60), np.uint8)
STACK = np.stack([GREY // 2, GREY, GREY // 3, GREY // 4])


def section(viewer, layer):
    return section_of(Plane.on_display(viewer, layer))()


@pytest.mark.parametrize(
    "data",
    [
        GREY,
        dask.array.from_array(GREY, 16),
        [GREY, GREY[::2, ::2]],
        np.dstack([GREY] * 3),
        np.dstack([GREY] * 3 + [np.full_like(GREY, 255)]),
        STACK,
        zarr.array(STACK),
        [STACK, STACK[::2], STACK[::2, ::2, ::2]],
        np.stack([STACK] * 3, axis=-1),
    ],
    ids=["plain", "dask", "pyramid", "rgb", "rgba", "stack", "zarr", "3d pyramid", "rgb stack"],
)
def test_any_layer_gives_the_pixels_on_display(viewer, data):
    layer = viewer.add_image(data)
    if layer.ndim == 3:
        viewer.dims.set_current_step(0, 1)
    np.testing.assert_array_equal(section(viewer, layer).read().pixels.mean(axis=-1), GREY)


def test_each_plane_and_each_split_channel_has_its_own_name(viewer):
    channels = viewer.add_image(STACK[:2], channel_axis=0, name=["GFP", "DAPI"])
    stack = viewer.add_image(STACK, name="series")
    viewer.dims.set_current_step(0, 2)
    names = [section(viewer, layer).source.name for layer in (*channels, stack)]
    assert names == ["GFP", "DAPI", "series_2"]


@pytest.mark.parametrize(
    ("geometry", "pixel_size"),
    [
        ({"scale": (4.2, 4.2)}, None),
        ({"scale": (4.2, 4.2), "units": "um", "rotate": 30}, 4.2),
        ({"scale": (650, 650), "units": "nm"}, 0.65),
        ({"scale": (2, 3), "units": "um"}, None),
    ],
)
def test_only_a_scale_with_a_unit_of_length_is_a_pixel_size(viewer, geometry, pixel_size):
    assert section(viewer, viewer.add_image(GREY, **geometry)).pixel_size == pixel_size
