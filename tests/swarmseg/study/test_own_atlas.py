import json
from dataclasses import replace
from zipfile import ZipFile

import pytest
from PIL import Image
from typer.testing import CliRunner

import swarmseg
from swarmseg.cli import app
from swarmseg.jobs import drain
from swarmseg.sections.pipeline import refit_job
from swarmseg.study.grades import Grade
from swarmseg.study.roi_sets import update_roi_set
from swarmseg.study.tracings import read_tracings, write_tracings
from tests.drawn_bands import NAME, distance, in_pixels, picture, tracings


def located(folder, count=1):
    (folder / "in").mkdir(exist_ok=True)
    for n in range(count):
        Image.fromarray(picture(in_pixels(turn=2 + n), n)).save(folder / "in" / f"s{n}.png")
    options = {"atlas": folder / "a.json", "pixel_size": 15, "polarity": "dark"}
    return swarmseg.locate_all(folder / "in", folder / "out", workers=1, **options)


def test_a_study_outlives_its_atlas_and_is_redone_when_that_changes(tmp_path):
    atlas = swarmseg.train_atlas(tracings(), tmp_path / "a.json").atlas
    assert located(tmp_path).located == located(tmp_path).skipped == ["s0.png"]
    atlas.changed(width=90).save(tmp_path / "a.json")
    assert located(tmp_path).located == ["s0.png"]

    (tmp_path / "a.json").unlink()
    study = swarmseg.Study(tmp_path / "out")
    result = study.load("s0.png")
    image = study.open_image(result)
    fit = drain(refit_job(image, 1, result.parameters, trained=result.atlas))
    assert distance(fit.lines[0].points, in_pixels()) < 3
    update_roi_set(result, tmp_path / "rois.zip")
    assert ZipFile(tmp_path / "rois.zip").namelist() == ["a_b _i_& whole.roi"]
    assert CliRunner().invoke(app, ["report", str(study.folder)]).exit_code == 0
    measured = CliRunner().invoke(app, ["measure", str(study.folder), "--workers", "1"])
    assert measured.exit_code == 1
    assert "only the hippocampus's SP and SG" in measured.output


def test_a_studys_perfect_and_corrected_fits_are_trained_on(tmp_path):
    swarmseg.train_atlas(tracings(), tmp_path / "a.json")
    located(tmp_path, 6)
    study = swarmseg.Study(tmp_path / "out")
    with pytest.raises(swarmseg.InputError, match="no fit in it was corrected"):
        swarmseg.train_atlas(study.folder)
    first, second, *rest = study.listing().entries
    result = study.load(first.name)
    study.correct(first, result.best, "A", "dragged", study.open_image(result))
    study.grade(second, "A", Grade.GOOD)
    for entry in rest:
        study.grade(entry, "A", Grade.PERFECT)
    assert swarmseg.train_atlas(study.folder).atlas.plates[0].tracings == 5


def test_the_command_trains_on_qupaths_files(tmp_path):
    for each in tracings():
        points = each.strokes[0].points * each.pixel_size / 2
        feature = {
            "type": "Feature",
            "geometry": {"type": "LineString", "coordinates": points.tolist()},
            "properties": {"classification": {"name": "L2"}},
        }
        (tmp_path / f"{each.label}.geojson").write_text(json.dumps([feature]), "utf-8-sig")
    command = ["train", str(tmp_path), "--out", str(tmp_path / "a.json"), "--pixel-size", "2"]
    assert "Trained L2: plate 1 on 6 tracings" in CliRunner().invoke(app, command).output
    (tmp_path / "s3.geojson").write_text("[3]")
    assert "s3.geojson: not GeoJSON" in CliRunner().invoke(app, command).output


def test_saved_tracings_train_the_same_atlas(tmp_path):
    given = [replace(each, plane="coronal", level=70, shade="paler") for each in tracings()]
    write_tracings(given, tmp_path / "t.geojson")
    assert read_tracings(tmp_path / "t.geojson")[0].names == (NAME,)
    assert swarmseg.train_atlas(tmp_path / "t.geojson") == swarmseg.train_atlas(given)
