import dask.array
import numpy as np
import pytest
import zarr
from hypothesis import given
from hypothesis import strategies as st

from swarmseg.errors import InputError
from swarmseg.geometry import Box, transform
from swarmseg.images.section import Section

PIXELS = np.random.default_rng(0).integers(0, 256, (97, 131, 3), np.uint8)


@given(
    left=st.floats(-20, 130),
    top=st.floats(-20, 96),
    side=st.floats(21, 200),
    step=st.floats(0.1, 40),
)
def test_a_patch_holds_the_means_of_exactly_its_box(left, top, side, step):
    patch = Section(PIXELS).read(Box(left, top, left + side, top + side), step)
    rows, columns, _ = patch.pixels.shape
    true_step = patch.box.width / columns
    assert true_step == patch.box.height / rows
    assert step / 2 < true_step <= max(step, 1)
    wanted = Box(left, top, left + side, top + side).clipped(Box(0, 0, 131, 97))
    assert np.abs(np.subtract(patch.box, wanted)).max() < 2 * true_step
    x0, y0, x1, y1 = map(int, patch.box)
    squares = PIXELS[y0:y1, x0:x1].reshape(rows, int(true_step), columns, int(true_step), 3)
    np.testing.assert_allclose(patch.pixels, squares.mean(axis=(1, 3)), rtol=1e-6)


@pytest.mark.parametrize(
    "pixels",
    [
        np.moveaxis(PIXELS, -1, 0),
        dask.array.from_array(PIXELS, 32),
        zarr.create_array({}, data=PIXELS, chunks=(32, 32, 3)),
        np.dstack([PIXELS, np.full((97, 131), 255, np.uint8)]),
        np.dstack([PIXELS, np.zeros((97, 131), np.uint8)]),
        PIXELS.astype(">u2"),
    ],
    ids=["channels first", "dask", "zarr", "opaque", "unused alpha", "big-endian"],
)
def test_every_kind_of_array_reads_alike(pixels):
    box = Box(10, 20, 100, 90)
    expected = Section(PIXELS).read(box, 5).pixels
    np.testing.assert_array_equal(Section(pixels).read(box, 5).pixels, expected)


@pytest.mark.parametrize("coarse_shape", [(250, 375), (251, 376), (333, 500), (400, 600)])
def test_a_pyramid_is_read_from_its_coarse_level_in_the_right_place(coarse_shape):
    rows, columns = coarse_shape
    factor = {375: 4, 376: 4, 500: 3, 600: 1501 / 600}[columns]
    x_of_centres = np.tile((np.arange(columns) + 0.5) * factor, (rows, 1))
    patch = Section([np.zeros((1001, 1501)), x_of_centres]).read(Box(700, 0, 1501, 1001), 9)
    centres = np.arange(patch.pixels.shape[1]) + 0.5
    placed = transform(patch.to_section, np.column_stack([centres, centres]))
    np.testing.assert_allclose(patch.pixels[0, :, 0], placed[:, 0], atol=0.01)


@pytest.mark.parametrize("step", [1, 4])
def test_values_that_are_not_finite_leave_no_trace(step):
    pixels = np.full((40, 40), 7.0)
    pixels[:9, :9], pixels[20, 20], pixels[20, 21] = np.nan, np.inf, -np.inf
    assert (Section(pixels).read(step=step).pixels == 7).all()
    assert np.isnan(pixels[0, 0])


@pytest.mark.parametrize(("tissue", "backdrop"), [(180, 255), (40, 0)])
def test_transparent_pixels_become_the_background_that_suits_the_stain(tissue, backdrop):
    pixels = np.full((20, 20, 4), (99, 99, 99, 0), np.uint8)
    pixels[5:15, 5:15] = tissue, tissue, tissue, 255
    read = Section(pixels).read().pixels
    assert (read[0, 0, 0], read[10, 10, 0]) == (backdrop, tissue)


def test_a_big_image_gets_lazy_levels_down_to_a_screenful():
    pixels = np.random.default_rng(0).integers(0, 4096, (21, 9001), np.uint16)
    levels = Section(pixels).levels()
    assert [level.shape for level in levels] == [(21, 9001), (10, 4500), (5, 2250), (2, 1125)]
    assert {level.dtype for level in levels} == {pixels.dtype}
    np.testing.assert_allclose(levels[-1], Section(pixels).read(step=8).pixels[..., 0], atol=1.5)


def test_a_constant_or_noisy_channel_is_empty_unless_all_are():
    noise = np.random.default_rng(0).poisson(100, (70, 90)).astype(np.uint16)
    stain = noise + np.arange(90, dtype=np.uint16)
    assert Section(np.stack([0 * noise, stain, noise, 0 * noise + 7])).empty_channels == (0, 2, 3)
    assert Section(np.stack([0 * noise, noise])).empty_channels == ()


def test_channels_are_named():
    assert Section(PIXELS).is_rgb
    assert Section(np.zeros((2, 9, 9))).channels == ("channel 1", "channel 2")
    stains = Section(np.zeros((9, 9, 4), np.uint8), channels=["DAPI", "GFP", "Cy3", "Cy5"])
    assert stains.read().pixels.shape == (9, 9, 4)
    assert not stains.is_rgb


def test_the_source_tells_images_apart_by_content():
    other = PIXELS.copy()
    other[50, 60, 1] ^= 1
    source = Section(PIXELS, name="a", pixel_size=2).source
    assert (source.name, source.path, source.size, source.pixel_size) == ("a", None, (131, 97), 2)
    assert source.digest == Section(dask.array.from_array(PIXELS)).source.digest
    assert source.digest != Section(other).source.digest


@pytest.mark.parametrize(
    ("pixels", "options", "cause"),
    [
        (np.zeros((30, 40, 50)), {}, "not one section"),
        (np.zeros(5), {}, "not one section"),
        (np.zeros((0, 5)), {}, "no pixels"),
        (np.zeros((5, 5), complex), {}, "complex128"),
        ([np.zeros((5, 5)), np.zeros((10, 10))], {}, "fine to coarse"),
        ("section.png", {}, "made of an array"),
        (PIXELS, {"channels": ["DAPI"]}, "3 channels"),
        (PIXELS, {"pixel_size": 0}, "pixel size"),
    ],
)
def test_bad_arrays_are_refused(pixels, options, cause):
    with pytest.raises(InputError, match=cause):
        Section(pixels, **options)


def test_a_box_outside_the_image_is_refused():
    with pytest.raises(InputError, match="outside the image"):
        Section(PIXELS).read(Box(200, 0, 300, 50))
