import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

from swarmseg.atlas.packaged import load_atlas
from swarmseg.geometry import resample
from swarmseg.sections.published.templates import (
    GRID_UM,
    Template,
    atlas_template,
    landmarks,
    to_chain,
    to_points,
)

QUARTER = np.pi / 2


def test_a_chain_starts_at_the_corner_and_goes_from_point_to_point():
    points = np.array([[3.0, 4], [3, 6], [10, 6]])
    chain = np.array([[5, np.arctan(4 / 3)], [2, QUARTER], [7, 0]])
    assert to_chain(points) == pytest.approx(chain)
    assert to_points(chain) == pytest.approx(points)


@given(st.integers(0, 1000))
def test_points_survive_the_round_trip_and_angles_stay_near(seed):
    points, near = np.random.default_rng(seed).uniform(-50, 50, (2, 8, 2))
    chain = to_chain(points, near)
    assert to_points(chain) == pytest.approx(points)
    assert abs(chain - near)[:, 1].max() <= np.pi


def test_training_takes_the_median_least_and_greatest_shifts():
    examples = np.array([[[1.0, 0], [1, 2]], [[2, 0], [11, 0]], [[0, 6], [3, 9]]])
    template = Template.trained("SP", "dorsal", examples, np.array([[0, -3.0], [4, 0]]))
    assert template.model == pytest.approx(np.array([[2, 0], [18**0.5, QUARTER / 2]]))
    assert template.lower == pytest.approx(np.array([[1, 0], [2, 0]]))
    assert template.upper == pytest.approx(np.array([[6, QUARTER], [9, QUARTER]]))
    assert template.displacement == pytest.approx(np.array([[3, -QUARTER], [4, 0]]))
    assert template.outer_set(examples[0]) == pytest.approx(np.array([[1, -3], [5, 2]]))


def test_shifts_on_either_side_of_half_a_turn_train_a_narrow_range():
    examples = np.array([[[5.0, 5], [4, 6]], [[5, 5], [4, 4]]])
    template = Template.trained("SG", "dorsal", examples, np.ones((2, 2)))
    assert np.degrees([template.lower[1, 1], template.upper[1, 1]]) == pytest.approx([135, 225])


def test_landmarks_fall_on_the_corners():
    line = resample(np.array([[0.0, 0], [3, 0], [3, 12], [8, 12]]), 21)
    assert landmarks(line, 4) == [0, 3, 15, 20]


@pytest.mark.parametrize("plate", [p for p in load_atlas().plates if p.roi], ids=lambda p: p.number)
def test_an_atlas_template_lies_on_its_layer_and_its_outer_set_beside_it(plate):
    for curve in plate.main_curves:
        template = atlas_template(curve, plate.roi)
        assert template.model.shape == ({"SP": 8, "SG": 7}[curve.layer], 2)
        assert (template.lower < template.model).all()
        assert (template.model < template.upper).all()
        layer, inner = KDTree(curve.points - plate.roi[:2]), to_points(template.model)
        assert layer.query(inner * GRID_UM)[0].max() < 1e-6
        distances, nearest = layer.query(template.outer_set(inner) * GRID_UM)
        assert (distances > curve.half_widths[nearest]).all()
