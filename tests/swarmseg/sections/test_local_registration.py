import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

from swarmseg.atlas.packaged import load_atlas
from swarmseg.geometry import Box, affine, rotation, transform
from swarmseg.images.section import Patch
from swarmseg.jobs import drain
from swarmseg.sections.local_registration import (
    SAMPLE_UM,
    Trial,
    equalized,
    register_layers,
    squared_differences,
)


def test_equalizing_gives_each_pixel_the_sixth_power_of_the_share_below_it():
    roi = np.array([[900, -3, np.nan, 8, 7]])
    assert equalized(roi) == pytest.approx(np.array([[729, 0, 0, 64, 1]]) / 4096)


@given(st.integers(0, 1000))
def test_equalizing_undoes_any_rising_curve_of_intensity(seed):
    roi = np.random.default_rng(seed).random((9, 9))
    assert (equalized(roi) == equalized(5 + 40 * roi**2)).all()


@pytest.mark.parametrize("zoom", [1, 3])
def test_l_is_the_squared_difference_over_the_sum_of_squares(zoom):
    roi = np.kron([[1, 0.5], [0, 0.25]], np.ones((zoom, zoom)))
    # The reference is [[0.5, 0], [1, 0.25]], with one more sample of 0.5 beyond the ROI.
    samples = np.array([[0.5, 0.5, 0.5], [0.5, 1.5, 1], [1.5, 1.5, 0.25], [2.5, 0.5, 0.5]])
    samples[:, :2] *= SAMPLE_UM
    maps = affine(np.eye(2) * zoom / SAMPLE_UM)[None, None]
    cost = squared_differences(
        roi[None], np.array([(roi**2).sum()]), np.array([0]), samples[None], np.array([4]), maps
    )
    assert cost.item() == pytest.approx((0.25 + 0.25 + 1 + 0 + 0.25) / (1.3125 + 1.5625))


def test_a_known_affine_map_is_recovered_from_the_better_of_two_starts():
    plate, frame = load_atlas().plate(12), Box(0, 0, 140, 110)
    curves = np.concatenate([curve.points for curve in plate.curves])
    truth = affine(rotation(0.15) @ [[1.1, 0.05], [0, 0.95]] / 20, plate.roi.centre, (76, 50))
    centres = np.moveaxis(np.mgrid[0.5:110, 0.5:140][::-1], 0, -1)
    distances = KDTree(curves).query(transform(np.linalg.inv(truth), centres))[0]
    roi = Patch(np.exp(-0.5 * (distances / 40) ** 2), frame)

    starts = [affine(rotation(turn) / 20, plate.roi.centre, frame.centre) for turn in (0, np.pi)]
    trials = [Trial(plate, roi, start, turn=0.3, zoom=1.25) for start in starts]
    alignment = drain(register_layers(trials, np.random.default_rng(0)))[plate]
    assert alignment.cost < 0.15
    assert transform(alignment.to_section, curves) == pytest.approx(transform(truth, curves), abs=4)
