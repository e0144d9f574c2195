import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from swarmseg import Volume, grow
from swarmseg.colony.noise import noise_of
from swarmseg.colony.phantoms import SHAPES, phantom
from swarmseg.colony.scores import score

Z, Y, X = np.indices((50, 50, 50)) - 25
RADIUS = np.sqrt(Z**2 + Y**2 + X**2)


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize(("noise", "least", "most"), [(50, 0.997, 0.015), (200, 0.975, 0.05)])
def test_phantoms_from_deep_inside_and_from_their_surface(name, noise, least, most):
    made = phantom(name, noise=noise, seed=1)
    surface = np.argwhere(made.truth & ~ndimage.binary_erosion(made.truth))
    for anthill in (made.anthill, *np.random.default_rng(0).choice(surface, 2)):
        result = score(grow(made.volume, [anthill]).mask, made.truth)
        assert result.sensitivity >= least
        assert result.contamination <= most


@pytest.mark.parametrize(
    ("array", "anthill", "truth", "rule"),
    [
        (700 - 600 * (RADIUS < 9), (25, 25, 25), RADIUS < 9, "inverse"),
        (300 * (RADIUS < 18) + 400 * (RADIUS < 9), (25, 25, 25), RADIUS < 9, "linear"),
        (300 * (RADIUS < 18) + 400 * (RADIUS < 9), (25, 25, 38), RADIUS // 9 == 1, "gaussian"),
        (600 * ((Z == 0) & (Y == 0)), (25, 25, 25), (Z == 0) & (Y == 0), "linear"),
    ],
    ids=["dark", "core", "shell", "thread"],
)
@pytest.mark.parametrize("noise", [0, 40])
def test_the_rule_is_found_from_the_image(array, anthill, truth, rule, noise):
    grown = grow(Volume(np.random.default_rng(0).normal(array, noise)), [anthill])
    assert grown.colonies[0].rule.startswith(rule)
    assert score(grown.mask, truth).dice > 0.99


@given(st.sampled_from([1e-6, 1, 1e6]), st.sampled_from([-1, 1]), st.floats(-50, 50))
def test_units_and_polarity_do_not_matter(scale, sign, offset):
    array = np.random.default_rng(0).normal(RADIUS < 6, 0.08)
    grown = grow(Volume(scale * (sign * array + offset)), [(25, 25, 25)])
    assert np.array_equal(grown.mask, RADIUS < 6)


def test_an_edge_that_lies_far_from_the_anthill_is_found():
    disc = np.hypot(*(np.indices((600, 600)) - 300)) < 180
    grown = grow(Volume(np.random.default_rng(0).normal(disc, 0.15)), [(300, 300)])
    assert score(grown.mask, disc).dice > 0.999


def test_an_object_of_two_thick_slices_is_not_worn_away():
    truth = (abs(Z - 0.5) < 1) & (np.hypot(Y, X) < 10)
    volume = Volume(np.random.default_rng(0).normal(truth, 0.3), (5, 1, 1))
    assert score(grow(volume, [(25, 25, 25)]).mask, truth).dice > 0.97


@pytest.mark.parametrize("shape", [(1, 1, 2), (2, 4, 4), (1, 9), (30, 1, 1)])
def test_tiny_images_give_an_answer(shape):
    array = np.zeros(shape)
    array.flat[0] = 1
    assert np.array_equal(grow(Volume(array), [[0] * len(shape)]).mask, array)


def test_noise_is_measured_through_edges_and_slopes():
    array = np.random.default_rng(0).normal(600 * (RADIUS < 15) + 9 * X, 20)
    assert noise_of(array) == pytest.approx(20, rel=0.05)


def test_a_lesion_is_not_passed_over_for_the_far_higher_wall_of_its_organ():
    radii = np.linalg.norm(np.indices((50, 50, 50)) - 25, axis=0)
    array = np.select([radii < 8, radii < 20], [140, 100], -900)
    noisy = array + np.random.default_rng(0).normal(0, 10, array.shape)
    assert score(grow(Volume(noisy), [(25, 25, 25)]).mask, radii < 8).dice > 0.98
