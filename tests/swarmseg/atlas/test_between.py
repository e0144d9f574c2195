import numpy as np
import pytest
from scipy.spatial import KDTree

from swarmseg.atlas.between import curves_between
from swarmseg.atlas.packaged import load_atlas
from swarmseg.atlas.plates import Curve


def straight(start, stop, half_width=30):
    points = np.linspace(start, stop, 21)
    return Curve("SP", "whole", points, np.full(21, half_width), ("CA1sp",) * 21)


def test_curves_are_blended_point_by_point_whichever_way_they_run():
    (blend,) = curves_between(
        (straight((-100, 0), (100, 0)),), (straight((300, 0), (-300, 0), 50),), 0.5
    )
    assert np.allclose(blend.points[[0, -1]], [(-200, 0), (200, 0)])
    assert np.allclose(blend.half_widths, 40)


@pytest.mark.parametrize("number", [4, 5, 6])
def test_a_layer_that_splits_is_joined_and_starts_on_the_first_plate(number):
    first, second = (load_atlas().plate(n).curves for n in (number, number + 1))
    blends = curves_between(first, second, 0.0)
    drawn = KDTree(np.concatenate([curve.points for curve in first]))
    assert sum(curve.layer == "SG" for curve in blends) == 1
    assert all(drawn.query(curve.points)[0].max() < 25 for curve in blends)
