import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage

from swarmseg.sections.masks import depths, filled, is_right_angled


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)))
def test_filling_agrees_with_scipy(mask):
    assert np.array_equal(filled(mask), ndimage.binary_fill_holes(mask))


def test_the_frame_bounds_the_depth():
    assert depths(np.ones((5, 9), bool)).max() == 3


@pytest.mark.parametrize("degrees", [0, 10, 30, 45])
def test_a_rectangle_is_right_angled_and_an_ellipse_is_not(degrees):
    y, x = np.mgrid[-80:80, -80:80]
    turned = (x + 1j * y) * np.exp(1j * np.radians(degrees))
    assert is_right_angled((abs(turned.real) < 60) & (abs(turned.imag) < 30))
    assert not is_right_angled(np.hypot(turned.real / 60, turned.imag / 30) < 1)
