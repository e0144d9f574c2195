import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from swarmseg.colony.bias import fit_bias

Z, Y, X = np.meshgrid(*(np.linspace(-1, 1, side) for side in (20, 24, 28)), indexing="ij")


@given(st.lists(st.floats(-0.1, 0.1), min_size=3, max_size=3))
def test_a_smooth_field_is_found_from_a_few_noisy_voxels(slopes):
    rng = np.random.default_rng(0)
    field = 1 + slopes[0] * Z + slopes[1] * X * Y + slopes[2] * Y**2
    is_trusted = rng.random(field.shape) < 0.2
    gains = np.where(is_trusted, field + rng.normal(0, 0.02, field.shape), 5)
    assert abs(fit_bias(gains, is_trusted.astype(float)) - field).mean() < 0.005


def test_a_stiff_field_stays_level_far_from_a_small_sample():
    gains = 1.2 + np.random.default_rng(0).normal(0, 0.02, Z.shape)
    weights = (Z**2 + Y**2 + X**2 < 0.05).astype(float)
    assert abs(fit_bias(gains, weights, stiffness=0.1) - 1.2).max() < 0.02


def test_without_weights_there_is_no_bias():
    assert (fit_bias(Z, np.zeros(Z.shape)) == 1).all()


def test_one_slice_is_enough():
    field = 1 + 0.1 * X[:1]
    assert np.allclose(fit_bias(field, np.ones(field.shape)), field, atol=0.005)
