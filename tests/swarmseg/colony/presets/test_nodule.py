from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from benchmarks.outlined_nodules import cropped_nodules, outlined
from swarmseg import grow
from swarmseg.colony.presets.nodule.rays import CELLS, cells_around
from swarmseg.colony.scores import score
from swarmseg.errors import InputError
from swarmseg.images.volume import Volume

LUNG, TISSUE = -850, 40


class Chest:
    """A ball in lung, at 0 mm, in a scan that is not centred on it."""

    def __init__(self, radius=6, thickness=1.25, density=TISSUE, beside=None, cavity=0):
        self.spacing = (thickness, 0.7, 0.7)
        layers = max(1, round(thickness / 0.6))
        counts = [int((2 * radius + 36) / side) for side in self.spacing]
        self._origin = np.array([count // 2 - 2 for count in counts])
        z, y, x = np.indices(np.multiply(counts, (layers, 1, 1)), sparse=True)
        z = ((z + 0.5) / layers - 0.5 - self._origin[0]) * thickness
        y, x = (y - self._origin[1]) * 0.7, (x - self._origin[2]) * 0.7
        distance = np.sqrt(z**2 + y**2 + x**2)
        others = {None: False, "wall": x > 0.7 * radius, "vessel": z**2 + (y - 2) ** 2 < 2**2}
        fine = np.where(distance < radius, density, np.where(others[beside], TISSUE, LUNG))
        fine[distance < cavity] = -950
        image, share = (
            array.reshape(counts[0], layers, *counts[1:]).mean(axis=1)
            for array in (ndimage.gaussian_filter(fine, 0.7), distance < radius)
        )
        self.image = np.int16(image + np.random.default_rng(0).normal(0, 25, image.shape))
        self.truth = share >= 0.5

    def voxel(self, *mm):
        return self._origin + np.rint(np.divide(mm, self.spacing)).astype(int)

    def mask(self, *mm):
        return mask_of(self.image, self.spacing, self.voxel(*mm))


def mask_of(image, spacing, click, **options):
    return grow(Volume(image, spacing), [click], preset="nodule", **options).mask


@pytest.fixture(scope="module")
def chest():
    return Chest(beside="wall")


@pytest.mark.parametrize(
    "kind",
    [
        {},
        {"beside": "wall"},
        {"beside": "vessel"},
        {"density": -600},
        {"radius": 3},
        {"radius": 12, "cavity": 6},
        {"radius": 24},
        {"radius": 20, "beside": "wall"},
        {"thickness": 0.6},
        {"thickness": 5, "radius": 8},
    ],
    ids=str,
)
def test_an_off_centre_click_finds_the_nodule_alone(kind):
    chest = Chest(**kind)
    off = 0.5 * kind.get("radius", 6)
    assert score(chest.mask(0, off, -off), chest.truth).dice > 0.8


@pytest.mark.parametrize("x", [-15, 15], ids=["lung", "wall"])
def test_a_click_on_no_nodule_finds_next_to_nothing(chest, x):
    assert chest.mask(8, 12, x).sum() * np.prod(chest.spacing) < 50


@given(order=st.permutations(range(3)), flipped=st.sets(st.integers(0, 2)))
def test_the_order_and_direction_of_axes_do_not_matter(chest, order, flipped):
    def turned(array):
        return np.flip(array, tuple(flipped)).transpose(order)

    clicked = np.zeros(chest.image.shape, bool)
    clicked[*chest.voxel(1, 2, -2)] = True
    (click,) = np.argwhere(turned(clicked))
    mask = mask_of(turned(chest.image), np.take(chest.spacing, order), click)
    assert score(mask, turned(chest.mask(1, 2, -2))).dice > 0.995


@pytest.mark.parametrize("padding", [-2000, -3024, -32768])
def test_padding_counts_as_air(chest, padding):
    click = chest.voxel(0, 0, 0)
    padded, airy = chest.image.copy(), chest.image.copy()
    padded[:, :12], airy[:, :12] = padding, -1000
    assert (mask_of(padded, chest.spacing, click) == mask_of(airy, chest.spacing, click)).all()


def test_a_single_slice_is_enough(chest):
    z, *click = chest.voxel(0, 1, -1)
    assert score(mask_of(chest.image[z], chest.spacing[1:], click), chest.truth[z]).dice > 0.8


def test_a_volume_without_spacing_is_refused(chest):
    with pytest.raises(InputError, match="no spacing"):
        mask_of(chest.image, None, chest.voxel(0, 0, 0))


@pytest.mark.parametrize(("scale", "shift"), [(1, 1024), (1 / 8, 128), (1 / 1000, 0)])
def test_other_units_than_hounsfield_are_refused(chest, scale, shift):
    with pytest.raises(InputError, match="Hounsfield"):
        mask_of(chest.image * scale + shift, chest.spacing, chest.voxel(0, 0, 0))


def test_another_rule_is_refused(chest):
    with pytest.raises(InputError, match="inverse rule"):
        mask_of(chest.image, chest.spacing, chest.voxel(0, 0, 0), rule="inverse")


def test_a_cell_centre_is_interpolated_from_its_own_cell():
    centres = CELLS.reshape(-1, 3)
    cells, weights = cells_around(centres)
    own = (weights * (cells == np.arange(len(centres))[:, None])).sum(axis=1)
    assert own == pytest.approx(1, abs=1e-5)


def test_real_nodules_stay_above_a_floor(data_dir):
    dice = [
        score(grow(each.volume, [each.click], preset="nodule").mask, each.truth).dice
        for each in islice(cropped_nodules(data_dir, "nodule_crops"), 60)
    ]
    assert np.mean(dice) > 0.82
    assert np.mean(np.less(dice, 0.5)) <= 0.05


def test_a_whole_ct_gives_the_same_mask_as_a_wide_crop(data_dir):
    name = "LIDC-IDRI-0001.nii.gz"
    volume, truth = outlined(data_dir / "lung/scans" / name, data_dir / "lung/reader_votes" / name)
    click = np.argwhere(truth).mean(axis=0).astype(int) + np.array([1, 5, -4])
    reach = np.array([22, 80, 80])
    crop = tuple(map(slice, click - reach, click + reach, strict=True))
    whole = grow(volume, [click], preset="nodule").mask
    assert score(whole, truth).dice > 0.8
    assert (mask_of(volume.array[crop], volume.spacing, reach) == whole[crop]).all()
