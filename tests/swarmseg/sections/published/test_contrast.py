import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmseg.sections.published.contrast import binarized, stretched


def test_65_percent_go_to_zero_5_percent_to_one_and_the_rest_between():
    values = stretched(np.arange(101.0))
    assert values[[0, 65, 68, 80, 95, 100]] == pytest.approx([0, 0, 0.1, 0.5, 1, 1])


def test_the_threshold_falls_in_the_gap_between_weak_and_strong_stain():
    roi = np.repeat([10.0, 12, 40, 50], [70, 10, 10, 10])
    assert binarized(roi).tolist() == [0] * 80 + [1] * 20


def test_a_layer_on_under_5_percent_of_a_flat_roi_is_kept():
    assert binarized(np.repeat([3.0, 9], [98, 2])).tolist() == [0] * 98 + [1] * 2


def test_pixels_off_the_tissue_are_background_and_do_not_count():
    roi = np.repeat([np.nan, 1, 2], [900, 80, 20])
    assert binarized(roi).tolist() == [0] * 980 + [1] * 20


@pytest.mark.parametrize("value", [7.0, np.nan])
def test_an_empty_roi_has_no_layer(value):
    assert not binarized(np.full((5, 5), value)).any()


@given(st.integers(0, 1000), st.sampled_from([2.0**-8, 256.0]))
def test_the_files_units_do_not_matter(seed, gain):
    roi = np.random.default_rng(seed).random((20, 20))
    assert (binarized(roi) == binarized(gain * roi)).all()
