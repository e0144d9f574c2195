import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from PIL import Image

from swarmseg import locate_all, read_section
from swarmseg.batch.attempts import attempt
from swarmseg.jobs import drain
from swarmseg.study.folder import Study
from swarmseg.study.grades import Grade
from swarmseg.study.summary import read_summary

NAMES = ["a.png", "b.png", "c.png"]


class ThisProcess:
    """Stands in for the worker processes, which take a second to start."""

    def __init__(self, work, size):
        self._work, self._news = work, []

    def size(self):
        return 1

    def submit(self, index, item):
        self._news.append((index, drain(attempt(self._work, item))))

    def poll(self):
        news, self._news = self._news, []
        return news

    def close(self):
        self._news.clear()


@pytest.fixture
def fitted(monkeypatch, result_of):
    """The images that were fitted. A slide's first section has lines unless the seed is 1."""
    names = []

    def fit(section, parameters, seed, trained):
        yield from ()
        names.append(section.source.name)
        result = result_of(section)
        fits = result.fits[::-1] if seed == 1 else result.fits
        return type(result)(section.source, parameters, seed, result.version, fits)

    monkeypatch.setattr("swarmseg.sections.pipeline.locate_job", fit)
    monkeypatch.setattr("swarmseg.batch.engine.LocalCrew", ThisProcess)
    return names


@pytest.fixture
def images(write_image, tmp_path):
    for grey, name in enumerate(NAMES, 100):
        write_image(name, grey)
    return tmp_path / "images"


@pytest.fixture
def study(images, fitted, tmp_path):
    assert locate_all(images, tmp_path / "results").located == NAMES
    fitted.clear()
    return Study(tmp_path / "results")


def listed(folder):
    return sorted({row["file"] for row in read_summary(folder)[1]})


def refusing(monkeypatch, name, code):
    replace = Path.replace

    def refuse(draft, target):
        if target.name == name:
            raise OSError(code, os.strerror(code))
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refuse)


def test_only_other_content_parameters_or_seed_are_done_again(study, images, write_image, fitted):
    write_image("b.png", 50)
    batch = locate_all(images, study.folder)
    assert (batch.skipped, batch.located, fitted) == (["a.png", "c.png"], ["b.png"], ["b.png"])
    assert locate_all(images, study.folder, seed=2).located == NAMES
    assert locate_all(images, study.folder, seed=2, plate=3).located == NAMES


@pytest.mark.parametrize("moves", [["images", "results"], ["images"], ["results"]])
def test_moved_folders_are_not_done_again(study, tmp_path, moves):
    (tmp_path / "new").mkdir()
    place = {name: tmp_path / name for name in ("images", "results")}
    place |= {name: place[name].rename(tmp_path / "new" / name) for name in moves}
    assert locate_all(place["images"], place["results"]).skipped == NAMES
    assert Study(place["results"]).source("a.png").path == place["images"] / "a.png"


@pytest.mark.parametrize("has_moved", [False, True])
def test_an_image_keeps_its_record_when_a_namesake_arrives(study, images, write_image, has_moved):
    write_image("m2/a.png", 50)
    if has_moved:
        (images / "m1").mkdir()
        (images / "a.png").rename(images / "m1" / "a.png")
    inputs = [images, images.with_name("absent.png")]
    batch = locate_all(inputs, study.folder)
    assert (sorted(batch.skipped), batch.located) == (NAMES, ["images/m2/a.png"])


def test_reviewed_results_are_kept_without_a_fit_unless_asked(study, images, fitted):
    graded = study.grade(study.entries_of("a.png")[0], "Ada", Grade.GOOD)
    image = read_section(images / "b.png")
    study.correct(study.entries_of("b.png")[0], study.load("b.png").fits[1], "Ada", "none", image)
    batch = locate_all(images, study.folder, seed=1)
    assert (batch.kept, fitted) == (["a.png", "b.png"], ["c.png"])
    assert locate_all(images, study.folder, seed=1, replace_reviewed=True).located == NAMES[:2]
    assert study.judged(graded).seed == 0


def test_a_region_that_leaves_a_slides_graded_section_alone_goes_through(study, images):
    study.grade(study.entries_of("a.png")[0], "Ada", Grade.GOOD)
    assert locate_all(images / "a.png", study.folder, region=(300, 0, 400, 99)).located
    assert locate_all(images / "a.png", study.folder, seed=1).kept == ["a.png"]


@pytest.mark.parametrize("length", [0, 60, -60])
def test_a_damaged_record_is_set_aside_and_made_anew(study, images, length):
    whole = study.record("a.png").read_bytes()
    study.record("a.png").write_bytes(whole[:length])
    assert locate_all(images, study.folder).located == ["a.png"]
    assert study.record("a.png").read_bytes() == whole
    assert [file.read_bytes() for file in study.folder.glob("history/*")] == [whole[:length]]


def test_a_run_completes_the_summary_and_sweeps_old_drafts(study, images):
    (study.folder / "summary.csv").unlink()
    old, young, users = (study.folder / f".{stem}.part" for stem in ("a" * 32, "b" * 32, "mine"))
    for file, age in {old: 0, young: 2**32, users: 0}.items():
        file.touch()
        os.utime(file, (age, age))
    locate_all(images / "a.png", study.folder)
    assert listed(study.folder) == NAMES
    assert [file.exists() for file in (old, young, users)] == [False, True, True]


def test_a_locked_summary_loses_nothing(images, fitted, tmp_path, monkeypatch):
    with monkeypatch.context() as excel:
        refusing(excel, "summary.csv", errno.EACCES)
        batch = locate_all(images, tmp_path / "out")
    assert batch.located == NAMES
    assert "summary.csv is not up to date (Permission denied)" in batch.warning
    assert not locate_all(images, tmp_path / "out").warning
    assert listed(tmp_path / "out") == fitted == NAMES


def test_a_full_disk_ends_the_batch_and_keeps_what_was_done(images, fitted, tmp_path, monkeypatch):
    with monkeypatch.context() as disk:
        refusing(disk, "b.png.geojson", errno.ENOSPC)
        with pytest.raises(OSError, match="No space"):
            locate_all(images, tmp_path / "out")
    assert listed(tmp_path / "out") == ["a.png"]
    assert locate_all(images, tmp_path / "out").located == NAMES[1:]


def test_a_name_too_long_for_its_record_fails_alone(images, fitted, tmp_path):
    long = Path(shutil.copy(images / "a.png", images / f"{'a' * 250}.png"))
    batch = locate_all(images, tmp_path / "out")
    assert (batch.located, list(batch.failed)) == (NAMES, [long.name])


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("is_kill", [True, False], ids=["SIGKILL", "Ctrl+C"])
def test_an_ended_command_leaves_its_results_and_no_process(is_kill, fitted, tmp_path):
    images, out = tmp_path / "images", tmp_path / "out"
    images.mkdir()
    for number in range(24):
        Image.new("L", (200, 100), number).save(images / f"{number}.png")
    command = [sys.executable, "-m", "swarmseg", "locate", images, "--out", out, "--workers", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes) as process:
        first = process.stdout.readline().partition(":")[0]
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill() if is_kill else os.killpg(process.pid, signal.SIGINT)
        # The pipes close only when every process that has inherited them has ended.
        _, complaints = process.communicate(timeout=60)
    assert len(children) >= 2
    assert process.returncode == (-signal.SIGKILL if is_kill else 130)
    assert [line for line in complaints.splitlines() if "Compiling" not in line] == []
    batch = locate_all(images, out)
    assert first in batch.skipped
    assert batch.located
    assert len(listed(out)) == len(batch.skipped + batch.located) == 24


def test_a_record_that_lacks_a_part_is_damaged_but_a_newer_one_is_not(study, images):
    whole = study.record("a.png").read_text()
    study.record("a.png").write_text(whole.replace('"coordinates"', '"x"'))
    newer = study.record("b.png").read_text().replace('"format_version": ', '"format_version": 9')
    study.record("b.png").write_text(newer)
    assert "a.png" in locate_all(images, study.folder).located
    assert (study.record("a.png").read_text(), study.record("b.png").read_text()) == (whole, newer)


def test_serial_sections_are_listed_in_their_order(write_image, fitted, tmp_path):
    serial = ["s2.png", "S3.png", "s10.png"]
    paths = [write_image(name, grey).source.path for grey, name in enumerate(serial)]
    locate_all(paths, tmp_path / "out")
    assert [row["file"] for row in read_summary(tmp_path / "out")[1]][::2] == serial
    assert [entry.name for entry in Study(tmp_path / "out").listing().entries][::2] == serial
