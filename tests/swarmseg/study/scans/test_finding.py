from pathlib import Path

import numpy as np
import pytest

from swarmseg import InputError, Volume
from swarmseg.study.scans.batch import Order
from swarmseg.study.scans.finding import find_scans
from swarmseg.study.scans.pairing import Pairing
from tests.stand_in_scans import write_dicom

SERIES = Volume(np.zeros((5, 4, 4), np.int16), (2, 1, 1))


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


def names(*inputs):
    return sorted(find_scans(map(Path, inputs)).values())


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("a.nii.gz sub/B.NRRD 1.3.6.mhd 1.3.6.raw notes.txt ._a.nii.gz", "1.3.6 B a"),
        ("p1/t1.nii p2/t1.nii p2/ct.nii", "ct p1/t1 p2/t1"),
        ("p1/T1.nii p2/t1.nii", "p1/T1 p2/t1"),
        ("a.nii a.nrrd", "a.nii a.nrrd"),
        ("a.nii out/wm.nii.gz out/tissues.swarmseg.json mine/wm.nii.gz", "a wm"),
    ],
)
def test_the_scans_of_a_folder_and_their_names(files, expected):
    touch(*(f"data/{name}" for name in files.split()))
    assert names("data") == expected.split()


def test_a_scan_counts_once_and_its_name_stays_within_the_results():
    touch("data/a.nii", "...nii")
    Path("data/loop").symlink_to(Path("data").absolute())
    assert names("data", "data/../data/a.nii", "...nii") == ["a", "scan"]


def test_an_archives_series_goes_by_its_patients_folder():
    for patient in ("p1", "p2"):
        write_dicom(f"data/{patient}/study/ct", SERIES)
    write_dicom("data/p1/study/scout", SERIES, "1.2.4", ImageType=["ORIGINAL", "X", "LOCALIZER"])
    write_dicom("data/p2/study/outlines", SERIES, "1.2.5", Modality="SEG")
    assert names("data") == names("data/p1", "data/p2") == ["p1", "p2"]


def test_the_files_of_a_series_are_one_scan():
    write_dicom("ct", SERIES)
    assert len(names("ct")) == len(names(*Path("ct").iterdir())) == 1


def test_a_folder_without_scans_is_named():
    touch("empty/notes.txt")
    with pytest.raises(InputError, match=r"no scans .*empty"):
        names("empty")


def paired(given):
    pairing = Pairing("mask", Path(given))
    scans = Order([Path("data")], Path("out"), pairings=[pairing]).scans()
    return {scans[scan]: str(mask) for scan, mask in pairing.paired(scans).items()}


@pytest.mark.parametrize(
    ("given", "mask"),
    [
        ("data/masks", "data/masks/%s.nrrd"),
        ("{folder}/{name}_mask.nii", "data/%s/%s_mask.nii"),
        ("{folder}/*brain*", "data/%s/sub-%s_brain.nii.gz"),
    ],
)
def test_each_scan_gets_its_own_mask_and_no_mask_is_a_scan(given, mask):
    masks = {name: mask.replace("%s", name) for name in ("a", "b[1]")}
    touch("data/a/a.nii", "data/b[1]/b[1].nii", "data/c/c.nii", *masks.values())
    found = paired(given)
    assert "it has no mask" in found.pop("c")
    assert found == {name: str(Path(mask).absolute()) for name, mask in masks.items()}


def test_a_lone_scan_may_be_its_own_mask():
    touch("brain.nii")
    scan = Path("brain.nii")
    assert list(Order([scan], Path(), pairings=[Pairing("mask", scan)]).scans().values()) == [
        "brain"
    ]


def test_a_mask_is_never_shared_or_guessed():
    touch("data/a.nii", "data/b.nii", "data/mask.nii")
    with pytest.raises(InputError, match="one mask cannot serve 2 scans"):
        paired("data/mask.nii")
    assert "the mask of 2 scans" in paired("{folder}/mask.nii")["a"]
    touch("masks/a.nii", "masks/a.nrrd")
    assert "both a.nii and a.nrrd" in paired("masks")["a"]
