import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmseg.geometry import Box
from swarmseg.images.section import Patch
from swarmseg.sections.default.ridges import DIRECTIONS, ridge_maps
from swarmseg.sections.default.sampling import direction_of


def picture(angle, profile):
    y, x = np.mgrid[-40:41, -40:41]
    pixels = profile(y * np.cos(angle) - x * np.sin(angle))
    return pixels + np.random.default_rng(0).normal(0, 0.1, pixels.shape)


def maps(pixels):
    return ridge_maps(Patch(pixels.astype(np.float32), Box(0, 0, 81, 81)), 1, ("bright", "dark"))


def band(across):
    return np.exp(-((across / 2) ** 2))


@pytest.mark.parametrize("direction", range(DIRECTIONS))
def test_a_band_responds_in_its_own_direction_and_polarity(direction):
    bright, dark = maps(picture(direction * np.pi / DIRECTIONS, band))
    assert bright.strength[direction, 40, 40] > 0.8
    assert bright.strength[(direction + DIRECTIONS // 2) % DIRECTIONS, 40, 40] < 0.1
    assert dark.strength[direction, 40, 40] == 0


def test_an_edge_has_under_half_a_bands_strength():
    bright, _ = maps(picture(0, lambda across: 1.0 * (across > 0)))
    assert (
        np.median(bright.strength[0], axis=1).max() < maps(picture(0, band))[0].strength.max() / 2
    )


@given(st.floats(1e-3, 1e4), st.floats(-10, 10))
def test_units_and_inversion_change_nothing(gain, offset):
    pixels = picture(0.5, band)
    inverted = maps(-gain * (pixels + offset))[1]
    assert np.allclose(maps(pixels)[0].strength, inverted.strength, atol=0.02)


def test_a_blank_image_has_no_ridges():
    assert not maps(np.full((81, 81), 7.0))[0].strength.any()


@given(st.integers(0, 2 * DIRECTIONS), st.floats(-0.45, 0.45))
def test_a_direction_is_the_nearest(steps, miss):
    angle = (steps + miss) * np.pi / DIRECTIONS
    assert direction_of(np.cos(angle), np.sin(angle)) == steps % DIRECTIONS
