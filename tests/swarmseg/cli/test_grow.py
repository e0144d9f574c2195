import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import swarmseg
from swarmseg import Volume, read_volume, write_volume
from swarmseg.cli import app

BOXES = np.zeros((16, 24, 40), bool)
BOXES[4:12, 6:18, 4:16] = BOXES[4:12, 6:18, 24:36] = True
LEFT = BOXES & (np.arange(40) < 20)
NOISE = np.random.default_rng(0).integers(-10, 10, BOXES.shape)
SCAN = Volume(np.where(BOXES, 700, 100) + NOISE, (2, 1, 1), origin=(-50, -60, -70))


@pytest.fixture(autouse=True)
def scan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_volume("scan.nii", SCAN.array, SCAN)


def run(line):
    return CliRunner().invoke(app, ["grow", *shlex.split(line)], catch_exceptions=False)


@pytest.mark.parametrize(
    "anthill",
    [
        "--anthill 8,12,10",
        "--anthill '(8, 12, 10)'",
        "--anthill-mm -40,-48,-54",
        "--anthills a.csv",
    ],
)
def test_each_form_of_anthill_gives_the_object_and_its_volume(anthill):
    Path("a.csv").write_text("z;y;x\n8;12;10\n")
    result = run(f"scan.nii {anthill} --out m.nii.gz")
    assert (result.exit_code, result.stderr.count("Warning")) == (0, 0)
    echo = f"8,12,10 (z,y,x) = -40,-48,-54 mm (x,y,z; LPS), intensity {SCAN.array[8, 12, 10]}."
    assert echo in result.stdout
    assert "2304.0 mm³ (1152 voxels)" in result.stdout
    np.testing.assert_array_equal(read_volume("m.nii.gz").array, LEFT)


def test_the_record_is_enough_to_repeat_the_run():
    run("scan.nii --anthill 8,12,10 --out m.mha --pheromone p.nrrd --seed 4 --preset published")
    record = json.loads(Path("m.mha.swarmseg.json").read_text())
    again = swarmseg.grow(
        read_volume("scan.nii"),
        [anthill["voxel"] for anthill in record["anthills"]],
        swarmseg.GrowParameters(**record["parameters"]),
        seed=record["seed"],
    )
    np.testing.assert_array_equal(read_volume("p.nrrd").array, again.pheromone)
    assert (record["format_version"], record["version"]) == (1, again.version)


def test_separate_anthills_get_a_label_each():
    result = run("scan.nii --anthill 8,12,10 --anthill 8,12,30 --separate --out m.nii")
    assert "Volume of label 2: 2304.0 mm³" in result.stdout
    np.testing.assert_array_equal(read_volume("m.nii").array, 2 * BOXES - LEFT)


def test_a_habitat_stored_upside_down_still_holds_the_ants():
    habitat = np.indices(BOXES.shape)[0] < 9
    flipped = Volume(
        habitat[::-1], (2, 1, 1), origin=(-50, -60, -40), direction=np.diag([1, 1, -1])
    )
    write_volume("h.nrrd", flipped.array, flipped)
    run("scan.nii --anthill 6,12,10 --habitat h.nrrd --out m.nii")
    np.testing.assert_array_equal(read_volume("m.nii").array, LEFT & habitat)


def test_without_a_spacing_sizes_are_in_pixels_until_one_is_given():
    write_volume("flat.png", SCAN.array[8], Volume(SCAN.array[8]))
    said = run("flat.png --anthill 12,10 --out m.png").stdout
    assert "Area: 144 pixels" in said
    assert "--spacing Y,X" in said
    assert "36 mm²" in run("flat.png --anthill 12,10 --out m.png --spacing 0.5,0.5").stdout
    assert "no spacing" in run("flat.png --anthill-mm 1,1,0 --out m.png").stderr


def test_a_runaway_is_saved_but_said_and_has_its_own_status():
    result = run("scan.nii --anthill 8,12,10 --out m.nii --largest-size 50")
    assert result.exit_code == 3
    assert "ran away" in result.stderr
    assert "ran away" in json.loads(Path("m.nii.swarmseg.json").read_text())["warning"]


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--out m.nii", 2, "say where the object is"),
        ("--anthill 1,x,3 --out m.nii", 2, "is not Z,Y,X"),
        ("--anthill 8,12,10 --spacing 0,1,1 --out m.nii", 2, "positive"),
        ("--anthill 12,10 --out m.nii", 1, "three numbers"),
        ("--anthill 99,12,10 --out m.nii", 1, "outside the image"),
        ("--anthill-mm 40,48,-54 --out m.nii", 1, "x -50 to -11"),
        ("--anthill 8,12,10 --out scan.nii", 1, "the image itself"),
        ("--anthill 8,12,10 --out m.nii --pheromone m.nii", 1, "that is the mask"),
        ("--anthill 8,12,10 --out b.nii --barrier b.nii", 1, "that is the barrier"),
        ("--anthill 8,12,10 --out m.nii --deposit d.nii", 1, "d.nii: No such file"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(options, status, message):
    result = run(f"scan.nii {options}")
    assert result.exit_code == status
    assert message in result.stderr
    assert [path.name for path in Path().iterdir()] == ["scan.nii"]


@pytest.mark.parametrize("outputs", ["--out t2.nii", "--out m.nii --pheromone t2.nii"])
def test_another_scan_is_overwritten_only_on_request(outputs):
    write_volume("t2.nii", SCAN.array, SCAN)
    line = f"scan.nii --anthill 8,12,10 {outputs}"
    assert "give --overwrite" in run(line).stderr
    assert np.array_equal(read_volume("t2.nii").array, SCAN.array)
    assert [run(each).exit_code for each in (f"{line} --overwrite", line)] == [0, 0]


def test_the_sample_gives_its_toroid(pytestconfig):
    sample = pytestconfig.rootpath / "sample_data" / "toroid.nii.gz"
    assert run(f"{shlex.quote(str(sample))} --anthill 34,34,13 --out m.nii").exit_code == 0
    assert read_volume("m.nii").array.sum() == pytest.approx(2 * np.pi**2 * 21 * 8**2, rel=0.02)
