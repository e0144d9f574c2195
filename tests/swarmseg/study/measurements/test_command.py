import subprocess
import sys

from typer.testing import CliRunner

from swarmseg.cli import app, measure_run
from swarmseg.study.measurements.settings import read_settings


def run(study, *arguments, typed=None):
    arguments = ["measure", str(study.folder), *map(str, arguments)]
    return CliRunner().invoke(app, arguments, typed, catch_exceptions=False)


def test_options_are_remembered_until_they_are_reset(study, add, table):
    add()
    assert "--pixel-size" in run(study).stdout
    run(study, "--pixel-size", 10, "--blades", "--scales-neuropil-gap", 20, "--channels", "1")
    again = run(study)
    assert "1 done before" in again.stdout
    assert "pixel size 10" in again.stdout
    assert {row["blade"] for row in table()} == {"", "suprapyramidal", "infrapyramidal"}
    run(study, "--no-blades")
    assert {(row["blade"], row["pixel_size_um"]) for row in table()} == {("", "10.0")}
    run(study, "--reset")
    assert {row["pixel_size_um"] for row in table()} == {""}


def test_a_terminal_asks_for_the_pixel_size_once(study, add, monkeypatch):
    add()
    monkeypatch.setattr(measure_run, "_is_at_terminal", lambda: True)
    assert "No pixel size is known for a.png" in run(study, typed="\n").stdout
    assert "No pixel size is known" not in run(study).stdout
    run(study, "--reset", typed="ten\n0\n9,5 µm\n")
    assert read_settings(study).parameters.pixel_size == 9.5


def test_bad_input_gets_a_message_and_a_failing_status(study, add, tmp_path):
    assert "no such folder" in run(study).stderr
    add()
    assert run(study, "--pixel-size", -1).exit_code == 2
    assert run(study, "--sheet", tmp_path / "none.csv").exit_code == 1
    assert read_settings(study).sheet is None
    failed = run(study, "--channels", "GFP")
    assert (failed.exit_code, "a.png: there is no channel 'GFP'" in failed.stderr) == (1, True)


def test_measuring_one_image_imports_nothing_slow_that_it_can_do_without(study, add):
    add()
    command = [sys.executable, "-X", "importtime", "-m", "swarmseg", "measure", study.folder]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "swarmseg.sections.measuring.pipeline" in imported
    assert not imported & {"numba", "scipy.optimize", "scipy.spatial", "pandas", "matplotlib"}
