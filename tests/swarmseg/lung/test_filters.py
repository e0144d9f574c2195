import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from swarmseg.lung.filters import dilated, smoothed

SHAPES = st.tuples(*[st.integers(1, 12)] * 3)


@given(SHAPES, st.floats(0.5, 3))
def test_smoothing_is_gaussian(shape, sigma):
    image = np.random.default_rng(0).random(shape, np.float32)
    expected = ndimage.gaussian_filter(image, sigma, mode="nearest")
    np.testing.assert_allclose(smoothed(image, sigma), expected, atol=0.01)


@given(SHAPES, st.sampled_from([0, 1, 1.5, 2.3, 8]))
def test_dilation_is_by_a_ball(shape, radius):
    mask = np.random.default_rng(0).random(shape) < 0.02
    mask[0, 0, 0] = True
    assert np.array_equal(dilated(mask, radius), ndimage.distance_transform_edt(~mask) <= radius)
