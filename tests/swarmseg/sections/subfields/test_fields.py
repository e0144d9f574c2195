import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import isotonic_regression

from swarmseg.atlas.packaged import load_atlas
from swarmseg.geometry import resample_every
from swarmseg.sections.subfields.bands import BLADES
from swarmseg.sections.subfields.fields import fields_along, in_order


@given(st.lists(st.integers(0, 300), min_size=1, max_size=60))
def test_indices_are_put_in_order_by_isotonic_regression(nearest):
    assert in_order(np.array(nearest)) == pytest.approx(isotonic_regression(nearest).x, abs=0.501)


def test_close_blades_part_at_their_crest_however_poor_the_match():
    hairpin = resample_every(np.array([[0, 0], [1000, 30], [0, 60.0]]), 10)
    curve = load_atlas().plate(12).main_curves[1]
    lagging = (np.linspace(0, 1, len(hairpin)) ** 3 * (len(curve.points) - 1)).astype(int)
    fields, (crest,) = fields_along(hairpin, curve, lagging)
    assert (fields, crest) == (BLADES, pytest.approx(0.5, abs=0.01))
