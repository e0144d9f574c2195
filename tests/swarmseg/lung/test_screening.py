import numpy as np
import pytest

from swarmseg import InputError, Volume, find_nodules


def without_lungs(array, filling):
    array = array.copy()
    inner = array[:, 30:160, 22:238]
    is_lung = np.hypot(*np.ix_(np.linspace(-1, 1, 130), np.linspace(-1, 1, 216))) < 1.1
    inner[(inner < -100) & is_lung] = filling
    return array


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda array: array + 1024, "no air or lung"),
        (lambda array: array / 1000, "no air or lung"),
        (lambda array: array.clip(max=-500), "no body of soft tissue"),
        (lambda array: array * np.nan, "no values"),
        (lambda array: array[40], "flat image"),
        (lambda array: array[:, 60:90, 50:80], "which no chest does"),
        (lambda array: without_lungs(array, 40), "no lung was found"),
        (lambda array: without_lungs(array, -1000), "no lung was found"),
        (lambda array: np.random.default_rng(0).uniform(-1000, 400, array.shape), "no lung"),
    ],
)
def test_what_is_no_chest_ct_is_refused_with_the_reason(chest_and_marks, change, reason):
    scan, _ = chest_and_marks
    with pytest.raises(InputError, match=f"not a chest CT in Hounsfield units: .*{reason}"):
        find_nodules(Volume(change(scan.array), scan.spacing))


@pytest.mark.parametrize(
    ("spacing", "reason"),
    [(None, "give its spacing"), ((2000, 1000, 1000), "too coarse"), ((0.002,) * 3, "no chest")],
)
def test_the_spacing_must_be_in_mm(chest_and_marks, spacing, reason):
    with pytest.raises(InputError, match=reason):
        find_nodules(Volume(chest_and_marks[0].array, spacing))
