import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from swarmseg.brain.denoising import denoised
from swarmseg.brain.grids import distance_from, resized
from swarmseg.brain.histogram import Histogram
from swarmseg.brain.unmixing import expected_fractions, linear_fractions
from swarmseg.jobs import drain

shapes = st.tuples(*[st.integers(1, 12)] * 3)
LEVELS = np.array([30.0, 75, 100])


@given(shapes, st.tuples(*[st.floats(0.5, 4)] * 3), st.floats(1, 15), st.integers(0, 99))
def test_distances_are_scipys_as_far_as_the_limit(shape, sides, limit, seed):
    mask = np.random.default_rng(seed).random(shape) < 0.03
    mask[0, 0, 0] = True
    true = ndimage.distance_transform_edt(~mask, sides).clip(max=limit)
    np.testing.assert_allclose(distance_from(mask, np.array(sides), limit), true, rtol=1e-5)


@given(shapes, shapes)
def test_resizing_keeps_a_constant(old, new):
    np.testing.assert_allclose(resized(np.full(old, 3, np.float32), new), np.full(new, 3), 1e-5)


@given(st.floats(0, 20), st.integers(0, 99))
def test_unmixing_gives_fractions_that_follow_the_intensity(deviation, seed):
    values = np.sort(np.random.default_rng(seed).uniform(-50, 250, 500))
    fractions = expected_fractions(values, LEVELS, deviation)
    np.testing.assert_allclose(fractions.sum(axis=0), 1, atol=1e-5)
    assert fractions.min() >= 0
    assert np.diff(fractions[2]).min() > -1e-5
    assert np.diff(fractions[0]).max() < 1e-5


def test_noise_does_not_make_pure_tissue_look_mixed():
    rng = np.random.default_rng(0)
    true = np.concatenate([LEVELS.repeat(3000), rng.uniform(30, 100, 3000)])
    values, truth = rng.normal(true, 4), linear_fractions(true, LEVELS)
    expected, linear = expected_fractions(values, LEVELS, 4), linear_fractions(values, LEVELS)
    assert np.square(expected - truth).mean() < 0.8 * np.square(linear - truth).mean()


def test_denoising_keeps_an_edge_and_ignores_what_is_outside_the_mask():
    clean = np.zeros((16, 16, 16), np.float32)
    clean[8:] = 10
    noisy = np.random.default_rng(0).normal(clean).astype(np.float32)
    mask = np.ones(clean.shape, bool)
    mask[..., :3], noisy[..., :3] = False, 1000
    smooth = drain(denoised(noisy, mask, np.ones(3), 0.5))
    assert (smooth - clean)[mask].std() < 0.4


def test_a_histogram_of_few_grey_levels_is_no_comb():
    values = np.rint(np.random.default_rng(0).normal(40, 5, 50_000))
    histogram = Histogram.of(values, {"wm": (40, 5)})
    curve = histogram.peaks["wm"].curve(histogram.centres)
    assert histogram.counts == pytest.approx(curve, abs=0.06 * curve.max())
