import numpy as np
import pytest

from swarmseg import read_volume
from swarmseg.colony.growing import grow
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.presets import tissue
from swarmseg.colony.scores import score
from swarmseg.colony.site import Site
from swarmseg.errors import InputError
from swarmseg.images.volume import Volume

Z, Y, X = np.indices((96, 96, 96)) - 48
RADIUS = np.sqrt(Z**2 + Y**2 + X**2)
FOLDED = RADIUS + 2 * np.sin(X / 4) * np.sin(Y / 4)
VENTRICLE, SCALP = RADIUS < 8, abs(RADIUS - 45) < 2
WHITE, GREY = (FOLDED < 30) & ~VENTRICLE, (FOLDED >= 30) & (FOLDED < 36)
IN_WHITE, IN_GREY, IN_VENTRICLE = (48, 48, 66), (48, 48, 81), (48, 48, 48)
T1, T2 = (40, 140, 100), (220, 65, 95)


def head(levels=T1, noise=4, bias=0.2):
    """Its scalp is as bright as its white matter."""
    clean = np.select([VENTRICLE, WHITE, GREY, SCALP], [*levels, levels[1]])
    grain = np.random.default_rng(0).normal(0, noise, (2, *clean.shape))
    return np.hypot(clean * (1 + bias * (X + Z) / 100) + grain[0], grain[1])


def dice(array, click, truth, spacing=None, **options):
    return score(grow(Volume(array, spacing), [click], preset="tissue", **options).mask, truth).dice


@pytest.mark.parametrize("levels", [T1, T2])
@pytest.mark.parametrize(
    ("click", "truth"), [(IN_WHITE, WHITE), (IN_GREY, GREY), (IN_VENTRICLE, VENTRICLE)]
)
def test_the_clicked_tissue_is_found(levels, click, truth):
    assert dice(head(levels), click, truth) > 0.95


@pytest.mark.parametrize(("noise", "bias"), [(0, 0), (4, 0.4), (12, 0.4)])
def test_noise_and_bias_are_overcome(noise, bias):
    assert dice(head(noise=noise, bias=bias), IN_WHITE, WHITE) > 0.96


def test_the_scale_of_intensities_is_of_no_account():
    assert dice(head() / 1000 - 0.1, IN_WHITE, WHITE) > 0.97


def test_thick_slices_and_a_single_slice():
    assert dice(head()[::4], (12, 48, 66), WHITE[::4], (4, 1, 1)) > 0.97
    assert dice(head()[48], (48, 66), WHITE[48]) > 0.97


@pytest.mark.parametrize(
    ("rule", "click", "truth"),
    [("linear", IN_GREY, GREY | WHITE), ("gaussian", IN_GREY, GREY)],
)
def test_a_rule_opens_one_side_of_the_band(rule, click, truth):
    assert dice(head(), click, truth, rule=rule) > 0.95


def test_the_inverse_rule_also_takes_what_is_darker():
    mask = grow(Volume(head()), [IN_GREY], preset="tissue", rule="inverse").mask
    assert mask[GREY].mean() > 0.95
    assert mask[(FOLDED >= 36) & (FOLDED < 38)].mean() > 0.95
    assert mask[WHITE].mean() < 0.05


def test_the_deposit_has_no_seams():
    terrain = tissue.survey(Site(Volume(head()), IN_WHITE), GrowParameters())
    whole = terrain.deposit(terrain.extent)
    for piece in terrain.extent.pieces(50_000):
        assert np.allclose(terrain.deposit(piece), whole[piece.within(terrain.extent)], atol=1e-5)


def test_a_small_object_is_surveyed_without_the_rest_of_the_image():
    array = np.pad(np.where(VENTRICLE, 200, 50).astype(np.uint8), 60, mode="edge")
    terrain = tissue.survey(Site(Volume(array), (108, 108, 108)), GrowParameters())
    assert max(terrain.extent.shape) < 60
    assert dice(array, (108, 108, 108), array > 100) > 0.99


@pytest.mark.parametrize("value", [0, 7])
def test_a_constant_image_is_refused(value):
    with pytest.raises(InputError, match="every voxel"):
        grow(Volume(np.full((9, 9, 9), value)), [(4, 4, 4)], preset="tissue")


@pytest.mark.parametrize("shape", [(1, 2), (3, 3), (2, 2, 2), (40, 1, 5), (3, 80, 80)])
def test_an_odd_shape_gives_a_mask(shape):
    array = np.random.default_rng(0).random(shape)
    assert grow(Volume(array), [(0,) * len(shape)], preset="tissue").mask.shape == shape


@pytest.mark.parametrize(
    ("scan", "name", "floor"), [("t1", "wm", 0.96), ("t1", "gm", 0.92), ("t2", "wm", 0.87)]
)
def test_brainweb(data_dir, scan, name, floor):
    volume = read_volume(data_dir / f"brain/brainweb/{scan}_1mm.nii.gz")
    fraction = read_volume(data_dir / f"brain/brainweb/fuzzy_{name}_1mm.nii.gz").array
    for click in np.random.default_rng(0).choice(np.argwhere(fraction > 230), 2):
        assert score(grow(volume, [click], preset="tissue").mask, fraction > 127).dice > floor
