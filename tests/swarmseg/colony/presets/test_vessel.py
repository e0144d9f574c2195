import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.segmentation import flood

from swarmseg.colony.growing import grow
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.phantoms import phantom
from swarmseg.colony.presets import vessel
from swarmseg.colony.presets.vessel.sections import Slicing
from swarmseg.colony.scores import score
from swarmseg.colony.site import Site
from swarmseg.errors import InputError
from swarmseg.images.volume import Volume

Z, Y, X = np.indices((25, 120, 160))
TRUNK = (abs(Z - 12) < 8) & (abs(X - 30) < 12)
BRANCH = (np.hypot(Z - 12, Y - 60) < 3) & (X > 30)
STRANGER = (np.hypot(Z - 12, Y - 90) < 3) & (X > 60)
IN_TRUNK, IN_BRANCH = (12, 20, 30), (12, 60, 140)


def noisy(clean, deviation):
    return clean + np.random.default_rng(0).normal(0, deviation, clean.shape)


def tree():
    """Its branch fades to a tenth of its trunk's contrast."""
    return noisy(10 + np.select([TRUNK, BRANCH, STRANGER], [200, 260 - 1.5 * X, 200]), 2)


def mask_of(array, click, spacing=None, **options):
    return grow(Volume(array, spacing), [click], preset="vessel", **options).mask


@pytest.mark.parametrize("click", [IN_TRUNK, IN_BRANCH, (12, 63, 100)])
def test_a_fading_branch_is_followed_from_anywhere(click):
    mask = mask_of(tree(), click)
    assert score(mask, TRUNK | BRANCH).dice > 0.95
    assert mask[BRANCH & (X > 140)].mean() > 0.9
    assert not mask[STRANGER].any()


@pytest.mark.parametrize("rule", ["auto", "inverse"])
def test_dark_vessels(rule):
    assert score(mask_of(300 - tree(), IN_TRUNK, rule=rule), TRUNK | BRANCH).dice > 0.95


def test_a_single_slice():
    assert score(mask_of(tree()[12], IN_BRANCH[1:]), (TRUNK | BRANCH)[12]).dice > 0.95


def test_a_stack_gives_one_mask_whatever_is_known_of_its_spacing():
    unknown = mask_of(tree(), IN_TRUNK)
    for spacing in ((5, 0.994, 0.994), (0.005, 0.000994, 0.000994)):
        assert np.array_equal(mask_of(tree(), IN_TRUNK, spacing), unknown)


@pytest.mark.parametrize(("noise", "floor"), [(0, 0.98), (50, 0.98), (200, 0.94)])
def test_the_curved_tube(noise, floor):
    tube = phantom("curved tube", noise=noise, seed=1)
    assert score(grow(tube.volume, [tube.anthill], preset="vessel").mask, tube.truth).dice > floor


def test_a_lung_vessel_stops_at_the_chest_wall():
    wall = X < 40
    mask = mask_of(noisy(np.where(wall | BRANCH, 30, -850), 20), IN_BRANCH, (1, 1, 1))
    assert not mask[wall].any()
    assert score(mask, BRANCH & ~wall).dice > 0.9


def test_an_airway_stays_out_of_the_lung_that_it_opens_into():
    ct = noisy(np.select([X > 120, BRANCH], [-850, -1000], 30), 10)
    mask = mask_of(ct, (12, 60, 60), (1, 1, 1), rule="inverse")
    assert score(mask, BRANCH & (X <= 120)).dice > 0.8
    assert not mask[X > 125].any()


def test_the_deposit_has_no_seams():
    volume = Volume(noisy(tree(), 60))
    deposit = vessel.survey(Site(volume, IN_TRUNK), GrowParameters()).deposit
    whole = deposit(volume.frame)
    for piece in volume.frame.pieces(10_000):
        assert np.allclose(deposit(piece), whole[piece.slices], atol=1e-5)


@given(st.integers(0, 2), st.integers(0, 9), st.integers(0, 2))
def test_the_fast_maximum_filter_is_scipys(axis, radius, across):
    values, slicing = np.random.default_rng(0).random((6, 9, 12)), Slicing(axis)
    expected = ndimage.maximum_filter(values, 2 * slicing.lengths(radius, across) + 1)
    assert np.array_equal(slicing.highest(values, radius, across), expected)


def test_a_constant_image_is_refused():
    with pytest.raises(InputError, match="every voxel"):
        mask_of(np.zeros((9, 9, 9)), (4, 4, 4))


@pytest.mark.parametrize("shape", [(1, 2), (3, 3), (2, 2, 2), (40, 1, 5)])
def test_an_odd_shape_gives_a_mask(shape):
    assert mask_of(np.random.default_rng(0).random(shape), (0,) * len(shape)).shape == shape


@pytest.mark.parametrize(
    ("name", "click", "floor"),
    [("burgess2014_tgMouse", (6, 70, 27), 0.8), ("poon2015_BBB_noLeakage", (3, 175, 339), 0.62)],
)
def test_two_photon_stacks(data_dir, name, click, floor):
    stack, labels = (
        tifffile.imread(data_dir / f"vessels/{name}{end}.tif") for end in ("", "_label")
    )
    assert score(mask_of(stack, click), flood(labels > 0, click)).dice > floor
