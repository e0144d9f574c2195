import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.measure import points_in_poly

from swarmseg.geometry import Box
from swarmseg.images.section import Patch
from swarmseg.sections.measuring.tears import outlines_of
from swarmseg.sections.polygons import area_of, pixels_in

BOX = Box(10, 20, 50, 80)
seeds = st.integers(0, 2**32 - 1)


@given(seeds)
def test_a_pixel_is_inside_if_its_centre_is(seed):
    ring = np.random.default_rng(seed).uniform(0, 90, (7, 2))
    centres = (np.argwhere(np.ones((30, 20)))[:, ::-1] + 0.5) * 2 + BOX[:2]
    assert np.array_equal(pixels_in([ring], BOX, (30, 20)).ravel(), points_in_poly(centres, ring))


@given(seeds)
def test_a_mask_comes_back_from_its_outlines_with_its_holes(seed):
    mask = np.random.default_rng(seed).random((30, 20)) < 0.6
    assert np.array_equal(pixels_in(outlines_of(Patch(mask, BOX)), BOX, mask.shape), mask)


def test_the_area_does_not_depend_on_the_direction():
    assert area_of(BOX.corners) == area_of(BOX.corners[::-1]) == pytest.approx(2400)
