"""`nodules`, `train-nodules` and `tissues`, with their real cores."""

import gzip
import json
import shlex
from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from typer.testing import CliRunner

import swarmseg
from swarmseg import Volume, read_volume, write_volume
from swarmseg.brain.simulated import simulated_head
from swarmseg.cli import app
from swarmseg.lung.simulated import simulated_chest
from tests.stand_in_scans import column, in_a_folder_of_its_own, write_dicom  # noqa: F401

PATIENT = {"PatientName": "Quixote^Dulcinea", "PatientID": "MRN8675309"}


def run(line):
    return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)


def assert_names_no_patient(said):
    written = [said.encode()]
    for path in filter(Path.is_file, Path("out").rglob("*")):
        content = path.read_bytes()
        written += [bytes(path), gzip.decompress(content) if path.suffix == ".gz" else content]
    for word in (b"quixote", b"dulcinea", b"mrn8675309"):
        assert not any(word in each.lower() for each in written)


def assert_same_grid(one, other):
    for name in ("GetSize", "GetOrigin", "GetSpacing", "GetDirection"):
        np.testing.assert_allclose(getattr(one, name)(), getattr(other, name)(), atol=1e-3)


def test_weights_trained_on_a_dicom_series_find_its_nodules_and_nothing_names_its_patient():
    chest, marks = simulated_chest(spacing=(3, 1.5, 1.5))
    write_dicom("Quixote/ct", chest, **PATIENT)
    rows = [f"1.2.3,{m.x_mm},{m.y_mm},{m.z_mm},{m.diameter_mm}" for m in marks]
    Path("marks.csv").write_text("\n".join(["seriesuid,coordX,coordY,coordZ,diameter_mm", *rows]))
    training = "train-nodules Quixote --annotations marks.csv --out own.npz"
    assert run(training).exit_code == 0
    assert "exists" in run(training).output

    result = run("nodules Quixote/ct --out out --classifier own.npz")
    assert result.exit_code == 0
    assert json.loads(Path("out/nodules.swarmseg.json").read_text())["recipe"]["classifier"]
    scored = run("froc out --annotations marks.csv").output
    assert float(column("out/froc.csv", "sensitivity")[-1]) >= 0.8
    assert_names_no_patient(result.output + scored)

    source = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames("Quixote/ct"))
    for name in ("lungs", "vessels", "nodules"):
        labels = sitk.ReadImage(f"out/{name}.nii.gz")
        assert_same_grid(labels, source)
    centre = [float(column("out/nodules.csv", f"{axis}_mm")[0]) for axis in "xyz"]
    assert labels[labels.TransformPhysicalPointToIndex(centre)] == 1


def test_the_refusals_of_dicom_series_name_no_patient():
    noise = Volume(np.random.default_rng(0).integers(0, 99, (6, 8, 8), np.int16), (2, 1, 1))
    for folder in ("mri", "cut", "two"):
        write_dicom(f"data/{folder}", noise, **PATIENT)
    write_dicom("data/two", noise, "1.2.4", SeriesDescription="Dulcinea, 1 mm", **PATIENT)
    cut = Path("data/cut/1.2.3-2.dcm")
    cut.write_bytes(cut.read_bytes()[:-100])
    result = run("nodules data --out out")
    assert result.exit_code == 1
    assert column("out/all_nodules.csv", "status") == ["failed"] * 3
    assert "2 series" in column("out/all_nodules.csv", "message")[2]
    assert_names_no_patient(result.output)


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("nodules missing.nii", 1, "No such file"),
        ("nodules missing.nii --classifier missing.npz", 1, "missing.npz cannot be read"),
        ("nodules missing.nii --least-probability 2", 2, "least_probability"),
        ("tissues a.nii --anthill bone=1,2,3", 2, "--anthill"),
        ("tissues a.nii b.nii --anthill wm=1,2,3", 1, "of one scan"),
        ("tissues a.nii --workers 2 --scheduler tcp://127.0.0.1:1", 1, "not both"),
    ],
)
def test_bad_input_is_named(line, status, cause):
    result = run(f"{line} --out out")
    assert (result.exit_code, cause in result.output) == (status, True)


@pytest.fixture(scope="module")
def head():
    return simulated_head(spacing=(3, 3, 3))


def test_tissues_of_many_scans_with_their_masks_are_those_of_python(head):
    turned = [[0, 0, -1], [0.8, 0.6, 0], [-0.6, 0.8, 0]]
    like = Volume(head.volume.array, (3, 3, 3), origin=(4, 5, 6), direction=turned)
    lesion = np.zeros(like.shape, bool)
    lesion[34:36, 30:32, 20:22] = True
    for name, array in ("a", like.array), ("a_mask", head.mask), ("b", like.array):
        write_volume(f"data/{name}.nii.gz", array, like)
    write_volume("data/lesions/a.nii.gz", lesion, like)
    result = run("tissues data --mask {folder}/{name}_mask.nii.gz --lesions data/lesions --out out")
    assert result.exit_code == 1
    assert "b: it has no mask" in result.output
    assert column("out/all_volumes.csv", "lesion_ml") == ["0.216", ""]

    parts = swarmseg.tissue_fractions(read_volume("data/a.nii.gz"), head.mask, lesions=lesion)
    for tissue in ("csf", "gm", "wm"):
        path, fraction = f"out/a/{tissue}.nii.gz", getattr(parts, tissue)
        image = nibabel.load(path)
        np.testing.assert_allclose(image.affine, nibabel.load("data/a.nii.gz").affine, atol=1e-4)
        np.testing.assert_array_equal(image.get_fdata().T, fraction)
        assert_same_grid(sitk.ReadImage(path), sitk.ReadImage("data/a.nii.gz"))
        (ml,) = column("out/a/volumes.csv", f"{tissue}_ml")
        assert float(ml) == pytest.approx(fraction.sum() * 0.027, abs=0.01)


def test_the_published_method_starts_from_a_given_anthill(head):
    write_volume("brain.nii", head.volume.array * head.mask, head.volume)
    z, y, x = voxel = np.argwhere(head.fractions[2] == 1)[5000].tolist()
    result = run(f"tissues brain.nii --out out --method published --anthill WM={z},{y},{x}")
    assert result.exit_code == 0
    assert column("out/volumes.csv", "method") == ["published"]
    record = json.loads(Path("out/tissues.swarmseg.json").read_text())
    assert record["details"]["anthills"]["wm"] == [voxel]
