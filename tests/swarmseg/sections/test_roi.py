import numpy as np
import pytest

from swarmseg.geometry import Box, affine
from swarmseg.images.section import Patch, Section
from swarmseg.sections.roi import cut, layer_sign, read_tissue, resampled
from swarmseg.sections.tissue import Tissue

STAIN = Patch(np.arange(12.0).reshape(3, 4), Box(10, 20, 18, 26))


def test_pixels_off_the_tissue_are_read_as_nan():
    section = Section(np.full((4, 6), 5, np.uint8))
    tissue = Tissue(np.ones((2, 1), bool), affine(np.eye(2) * 2, target=(2, 0)), has_outline=True)
    row = read_tissue(section, tissue, None, section.box, 1).pixels[1]
    np.testing.assert_equal(row, [np.nan, np.nan, 5, 5, np.nan, np.nan])


def test_resampling_follows_pixel_centres_through_a_swap_of_axes():
    to_section = affine([[0, 2], [2, 0]], target=(10, 20))
    assert resampled(STAIN, to_section, (3, 2)) == pytest.approx(STAIN.pixels.T[:3, :2])
    assert np.isnan(resampled(STAIN, np.eye(3), (2, 2))).all()


def test_a_cut_takes_the_pixels_that_touch_the_box():
    part = cut(STAIN, Box(13, 23, 15, 99))
    assert (part.pixels.tolist(), part.box) == ([[5, 6], [9, 10]], Box(12, 22, 16, 26))
    assert cut(STAIN, Box(90, 0, 99, 9)).pixels.tolist() == [[3]]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_faint_thin_layer_decides_the_polarity_and_a_glaring_ventricle_does_not(sign):
    pixels = np.zeros((60, 60))
    pixels[15:18], pixels[35:], pixels[:, :5] = sign, -20 * sign, np.nan
    assert layer_sign(Patch(pixels, Box(0, 0, 60, 60)), 20, "auto") == sign


def test_a_given_polarity_stands():
    assert [layer_sign(STAIN, 10, polarity) for polarity in ("bright", "dark")] == [1, -1]
