import csv
import errno
import json
import os
from dataclasses import asdict, replace

import numpy as np
import pytest

from swarmseg.errors import InputError
from swarmseg.images.section import Section
from swarmseg.study.folder import Study
from swarmseg.study.saving import load, save


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def summary(folder, *columns):
    with (folder / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(file)]


def test_a_result_loads_as_it_was_saved(write_image, result_of, out):
    section = write_image("größe 1.png")
    result = result_of(section)
    record = save(result, section, out)
    assert record == out / "größe 1.png.geojson"
    np.testing.assert_equal(asdict(load(record)), asdict(result))


def test_the_record_is_geojson_as_qupath_writes_it(write_image, result_of, out):
    section = write_image("a.png")
    collection = json.loads(save(result_of(section), section, out).read_text())
    assert collection["type"] == "FeatureCollection"
    assert collection["swarmseg"]["source"]["relative_path"] == "../images/a.png"
    assert collection["features"][1] == {
        "type": "Feature",
        "geometry": {"type": "LineString", "coordinates": [[70, 130], [130, 140]]},
        "properties": {
            "objectType": "annotation",
            "name": "SG",
            "classification": {"name": "SG", "color": [86, 180, 233]},
            "section": 1,
            "part": "ventral",
            "side": None,
        },
    }


def test_an_image_with_no_hippocampus_gets_its_files_too(write_image, result_of, out):
    section = write_image("a.png")
    record = save(result_of(section, result_of(section).fits[1:]), section, out)
    assert json.loads(record.read_text())["features"] == []
    assert {path.name for path in out.glob("[!.]*")} == {
        "a.png.geojson",
        "a.png.overlay.png",
        "summary.csv",
    }


def test_saving_again_replaces_only_that_images_rows(write_image, result_of, out):
    a, b = write_image("a.png"), write_image("b.png")
    save(result_of(b), b, out)
    save(result_of(a), a, out)
    save(result_of(a, result_of(a).fits[1:]), a, out)
    assert summary(out, "file", "section", "status", "plate", "confidence") == [
        ("a.png", "1", "not_found", "", "0.000"),
        ("b.png", "1", "found", "12", "0.875"),
        ("b.png", "2", "not_found", "", "0.000"),
    ]


def test_a_column_added_in_a_spreadsheet_is_kept(write_image, result_of, out):
    section = write_image("a.png")
    save(result_of(section), section, out)
    lines = (out / "summary.csv").read_text().splitlines()
    edited = [f"{line},{cell}" for line, cell in zip(lines, ["Mouse ID", "-1", "M2"], strict=True)]
    (out / "summary.csv").write_text("\n".join(edited).replace(",", ";"), encoding="utf-8-sig")
    save(result_of(section), section, out)
    assert summary(out, "file", "Mouse ID") == [("a.png", "-1"), ("a.png", "M2")]


def test_a_failed_rerun_loses_no_row(write_image, result_of, out):
    section = write_image("a.png")
    save(result_of(section), section, out)
    Study(out).summarize([], {"a.png": "no such channel"})
    assert summary(out, "section", "status") == [("1", "found"), ("2", "not_found")]
    assert all("no such channel" in message for (message,) in summary(out, "message"))


def test_a_name_is_never_a_formula(write_image, result_of, out):
    section = write_image("=1+1,x.png")
    for _ in range(2):
        save(result_of(section), section, out)
    assert summary(out, "file") == [("'=1+1,x.png",)] * 2


def test_another_image_of_the_same_name_keeps_its_result(write_image, result_of, out):
    first, second = write_image("m1/a.png"), write_image("m2/a.png", grey=150)
    records = [save(result_of(section), section, out) for section in (first, second, second)]
    assert records == [out / "a.png.geojson", *[out / "m2" / "a.png.geojson"] * 2]
    assert load(records[0]).source == first.source


def test_arrays_are_filed_apart_and_inside_the_folder(result_of, out):
    sections = [Section(np.full((300, 400), grey), name="../a") for grey in (1, 2)]
    records = [save(result_of(section), section, out) for section in sections]
    assert records == [out / ".._a.geojson", out / ".._a (2).geojson"]


def test_the_users_own_files_are_not_overwritten(write_image, result_of, out):
    section = write_image("a.png")
    out.mkdir()
    (out / "a.png.geojson").write_text('{"type": "FeatureCollection", "features": []}')
    assert save(result_of(section), section, out) == out / "images" / "a.png.geojson"
    (out / "summary.csv").write_text("mouse,weight\nM1,25\n")
    with pytest.raises(InputError, match="not a summary of swarmseg"):
        save(result_of(section), section, out)
    assert summary(out, "weight") == [("25",)]


def test_a_full_disk_leaves_the_earlier_result(write_image, result_of, out, monkeypatch):
    section = write_image("a.png")
    save(result_of(section), section, out)
    before = {path: path.read_bytes() for path in out.iterdir()}

    def run_out_of_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", run_out_of_space)
    with pytest.raises(OSError, match=r"No space.*a\.png"):
        save(replace(result_of(section), seed=8), section, out)
    assert {path: path.read_bytes() for path in out.iterdir()} == before


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text[:100], "damaged"),
        (lambda text: "[]", "not a result"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "newer"),
    ],
)
def test_a_record_that_cannot_be_loaded_names_the_cause(write_image, result_of, out, edit, cause):
    section = write_image("a.png")
    record = save(result_of(section), section, out)
    record.write_text(edit(record.read_text()))
    with pytest.raises(InputError, match=cause):
        load(record)
