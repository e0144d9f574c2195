import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from swarmseg.cli import app
from swarmseg.errors import InputError
from swarmseg.images.reading import read_section
from swarmseg.jobs import drain
from swarmseg.study.folder import Study
from swarmseg.study.grades import Grade
from swarmseg.study.relinking import relink_job
from swarmseg.study.saving import save
from tests.stand_in_microscopes import write_ome_zarr


@pytest.fixture
def study(write_image, result_of, tmp_path):
    """`m1/s.png` and `m2/s.png` have the same content."""
    for name, grey in {"a.png": 10, "b.png": 20, "m1/s.png": 30, "m2/s.png": 30}.items():
        section = write_image(name, grey)
        save(result_of(section), section, tmp_path / "results", name=name)
    return Study(tmp_path / "results")


def test_images_are_found_by_content_whatever_their_names(study, tmp_path):
    study.grade(study.entries_of("a.png")[0], "Ada", Grade.GOOD)
    before, new = study.listing(), (tmp_path / "images").rename(tmp_path / "new")
    shutil.copy(new / "b.png", new / "another b.png")
    (new / "a.png").rename(new / "m2" / "renamed.PNG")
    shutil.copy(new / "b.png", new / "a.png")
    (study.folder / "damaged.geojson").write_text("{")

    relinked, missing = drain(relink_job(study, [new]))
    assert not missing
    assert relinked == {
        "a.png": new / "m2" / "renamed.PNG",
        **{name: new / name for name in ("b.png", "m1/s.png", "m2/s.png")},
    }
    assert study.listing().entries == before.entries
    assert study.is_reviewed(before.entries[0])
    assert study.open_image(study.load("a.png")).source.path == relinked["a.png"]
    assert drain(relink_job(study, [new])) == ({}, {})


def test_images_that_swapped_names_are_put_right(study, tmp_path):
    images = tmp_path / "images"
    for old, new in ("ac", "ba", "cb"):
        (images / f"{old}.png").rename(images / f"{new}.png")
    relinked, _ = drain(relink_job(study, [images]))
    assert relinked == {"a.png": images / "b.png", "b.png": images / "a.png"}


def test_a_mistyped_folder_is_named(study, tmp_path):
    with pytest.raises(InputError, match="typo: there is no such folder"):
        drain(relink_job(study, [tmp_path / "typo"]))


def test_the_command_says_what_is_still_missing(study, tmp_path):
    new = (tmp_path / "images").rename(tmp_path / "new")
    (new / "b.png").unlink()
    result = CliRunner().invoke(app, ["relink", str(study.folder), str(new)])
    assert result.exit_code == 1
    assert result.stdout.endswith("3 relinked, 1 still missing.\n")
    assert result.stderr == f"b.png: still missing; it was {tmp_path / 'images' / 'b.png'}\n"


def test_an_ome_zarr_folder_is_found_again(result_of, tmp_path):
    planes = np.random.default_rng(0).integers(1, 99, (2, 40, 60), np.uint16)
    section = read_section(write_ome_zarr(tmp_path / "a.zarr", planes))
    save(result_of(section), section, tmp_path / "results")
    write_ome_zarr(tmp_path / "new" / "a.zarr", planes + 1)
    moved = (tmp_path / "a.zarr").rename(tmp_path / "new" / "b.zarr")
    relinked, _ = drain(relink_job(Study(tmp_path / "results"), [tmp_path / "new"]))
    assert relinked == {"a.zarr": moved}
    study = Study(tmp_path / "results")
    assert study.open_image(study.load("a.zarr")).source.path == moved
