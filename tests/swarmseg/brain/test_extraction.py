import numpy as np
import pytest

from swarmseg import Volume, read_volume, tissue_fractions
from swarmseg.brain.simulated import simulated_head
from swarmseg.colony.scores import score
from swarmseg.errors import InputError


def assert_finds(volume, mask, least=0.93):
    found = tissue_fractions(volume)
    assert found.mask_origin == "extracted"
    assert score(found.mask, mask).dice >= least


@pytest.mark.parametrize(
    "options", [{"bias": 0.6, "seed": 1}, {"spacing": (5, 2, 2), "noise": 0.05}], ids=str
)
def test_the_brain_is_found_in_a_head(options):
    head = simulated_head(**options)
    assert_finds(head.volume, head.mask)


def test_a_bright_neck_in_a_wide_field_is_left_out(head):
    margins = ((40, 5), (5, 5), (15, 15))
    values, mask = np.pad(head.volume.array, margins), np.pad(head.mask, margins)
    z, y, x = np.indices(values.shape, sparse=True)
    values[(z < 44) & (np.hypot(y - 60, x - 57) < 26)] = 380
    assert_finds(Volume(values, head.volume.spacing), mask)


def test_a_field_that_cuts_the_scalp(head):
    inner = np.s_[12:-6, 7:-7, 8:-8]
    assert_finds(Volume(head.volume.array[inner], head.volume.spacing), head.mask[inner])


def test_a_dark_lesion_at_the_surface_stays_in_the_brain(head):
    z, y, x = np.indices(head.mask.shape, sparse=True)
    lesion = head.mask & (np.sqrt((z - 45) ** 2 + (y - 50) ** 2 + (x - 12) ** 2) < 14)
    sick = Volume(np.where(lesion, 100, head.volume.array), head.volume.spacing)
    np.testing.assert_array_equal(tissue_fractions(sick, lesions=lesion).lesions, lesion)


def test_a_chest_is_no_head_even_without_hounsfield_units(data_dir):
    for path in sorted((data_dir / "lung/scans").glob("*.nii.gz"))[:3]:
        ct = read_volume(path)
        coarse = Volume(ct.array[::2, ::4, ::4] + 1024, np.multiply(ct.spacing, (2, 4, 4)))
        with pytest.raises(InputError, match="not T1"):
            tissue_fractions(coarse)


def test_colin27(data_dir):
    head, brain = (
        read_volume(data_dir / f"brain/colin27_{name}.nii.gz") for name in ("head", "brain")
    )
    assert_finds(head, brain.array > 0, 0.92)
