import csv
import shutil

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import swarmseg
from swarmseg.atlas.trained import TrainedAtlas
from swarmseg.cli import app
from swarmseg.study.saving import load
from swarmseg.study.summary import read_summary


@pytest.fixture
def sample(pytestconfig):
    return pytestconfig.rootpath / "sample_data" / "simulated_section.jpg"


def run(*arguments):
    return CliRunner().invoke(app, ["locate", *map(str, arguments)], catch_exceptions=False)


def statuses(folder):
    with (folder / "summary.csv").open(newline="") as file:
        return {row["file"]: row["status"] for row in csv.DictReader(file)}


def test_the_command_gives_the_result_that_python_gives(sample, tmp_path):
    result = run(sample, "--out", tmp_path, "--seed", 3, "--plate", 10)
    assert result.exit_code == 0
    assert "simulated_section.jpg: found, sagittal plate 10" in result.stdout
    saved = load(tmp_path / "simulated_section.jpg.geojson")
    direct = swarmseg.locate(swarmseg.read_section(sample), seed=3, plate=10)
    assert {line.layer for line in saved.lines} == {"SP", "SG"}
    np.testing.assert_equal(
        [line.points for line in saved.lines], [line.points for line in direct.lines]
    )


def test_bad_files_get_a_line_each_and_the_others_go_on(sample, tmp_path):
    images, out = tmp_path / "images", tmp_path / "images" / "results"
    for mouse in ("m1", "m2"):
        (images / mouse).mkdir(parents=True)
        Image.new("L", (200, 100), 255).save(images / mouse / "blank.png")
    (images / "[bold]cut.jpg").write_bytes(sample.read_bytes()[:5000])
    shutil.copy(__file__, images)

    for _ in range(2):
        result = run(images, tmp_path / "absent.tif", "--out", out)
        assert result.exit_code == 1
        complaints = sorted(line for line in result.stderr.splitlines() if "Compiling" not in line)
        assert len(complaints) == 2
        assert complaints[0].startswith("[bold]cut.jpg: the file is damaged or cut off")
        assert complaints[1] == "absent.tif: No such file or directory"
        assert statuses(out) == {
            "[bold]cut.jpg": "failed",
            "absent.tif": "failed",
            "images/m1/blank.png": "not_found",
            "images/m2/blank.png": "not_found",
        }
    assert load(out / "images" / "m2" / "blank.png.geojson").lines == ()


def test_finding_nothing_is_no_failure(tmp_path):
    Image.new("L", (200, 100)).save(tmp_path / "blank.png")
    assert run(tmp_path / "blank.png", "--out", tmp_path).exit_code == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--plate 40", "not on plate 40"),
        ("--plate 70 --plane sagittal", "not on plate 70"),
        ("--atlas own.json --plane coronal", "own is sagittal"),
        ("--atlas own.json --plate 2", "own has no plate 2"),
    ],
)
def test_a_plate_or_plane_that_the_atlas_lacks_is_refused_once(
    sample, tmp_path, monkeypatch, options, cause
):
    monkeypatch.chdir(tmp_path)
    matrices = dict.fromkeys(("model", "lower", "upper", "displacement"), [(300, 0)] * 3)
    plate = {"number": 1, "curves": [{"name": "band", **matrices}]}
    TrainedAtlas(name="own", plane="sagittal", width=80, plates=[plate]).save("own.json")
    result = run(sample, "other.png", "--out", "out", *options.split())
    assert result.exit_code == 1
    assert result.stderr.count(cause) == 1
    assert not (tmp_path / "out").exists()


def test_a_folder_without_images_is_an_error(tmp_path):
    result = run(tmp_path, "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert "no images" in result.stderr


def test_a_folder_that_cannot_be_made_is_one_line(sample, tmp_path):
    (tmp_path / "file").touch()
    result = run(sample, "--out", tmp_path / "file" / "out")
    assert result.exit_code == 1
    assert result.stderr == f"Error: cannot write {tmp_path / 'file' / 'out'}: Not a directory\n"


@pytest.mark.parametrize(
    ("cause", "exit_code", "rows"), [(KeyboardInterrupt(), 130, 0), (None, 1, 1)]
)
def test_ctrl_c_in_a_kernel_is_told_from_a_fault(
    sample, tmp_path, monkeypatch, cause, exit_code, rows
):
    def fail_as_numba_does(*arguments, **options):
        raise SystemError("returned a result with an exception set") from cause

    monkeypatch.setattr("swarmseg.sections.pipeline.locate_job", fail_as_numba_does)
    assert run(sample, "--out", tmp_path).exit_code == exit_code
    assert len(read_summary(tmp_path)[1]) == rows
