import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import swarmseg
from swarmseg import InputError, measure, read_measurements
from swarmseg.geometry import Box
from swarmseg.images.stamp import Stamp, stamped
from swarmseg.sections.measuring.edits import Edits
from swarmseg.sections.results import Status
from swarmseg.study.grades import Grade
from swarmseg.study.measurements.editing import read_edits, save_edits
from swarmseg.study.measurements.running import measure_entry
from swarmseg.study.measurements.settings import read_settings
from swarmseg.study.measurements.table import LeftOut

GRANULES = {"subfield": "DG-sg", "region": "layer"}


def correct(study, entry):
    found = study.load(entry.name)
    fit = found.fits[entry.section - 1]
    moved = replace(fit, lines=tuple(replace(line, points=line.points + 0.5) for line in fit.lines))
    return study.correct(entry, moved, "A", "moved", study.open_image(found))


def square_on(study, entry):
    points = study.load(entry.name).fits[entry.section - 1].lines[-1].points
    return points[len(points) // 4] + 8 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])


def test_the_table_and_the_record_hold_what_measuring_the_section_gives(study, add, table):
    entry = add()
    assert measure(study.folder, pixel_size=10).measured == ["a.png"]
    found = study.load("a.png")
    direct = swarmseg.measure_section(study.open_image(found), found, pixel_size=10)
    for row, reading in zip(table(), direct.readings, strict=True):
        assert float(row["mean_intensity"]) == pytest.approx(reading.expression.mean, 1e-5)
        assert float(row["area_um2"]) == pytest.approx(reading.sizes.area_um2, 1e-5)
        assert (row["file"], row["part"], row["position_mm"]) == ("a.png", "dorsal", "1.6")
    assert {each.name for each in found.best.subfields} == {"CA1sp", "CA2sp", "CA3sp", "DG-sg"}
    assert study.entries_of("a.png") == [entry]
    profile = table("profiles.csv", layer="SP")
    assert list(dict.fromkeys(row["subfield"] for row in profile)) == ["CA1sp", "CA2sp", "CA3sp"]
    assert float(profile[-1]["along_um"]) == pytest.approx(10 * float(profile[-1]["along_px"]))


def test_without_a_pixel_size_sizes_are_in_pixels_until_one_is_given_once(study, add, table):
    add()
    assert measure(study.folder).without_pixel_size == ["a.png"]
    assert all(row["area_px2"] and not row["area_um2"] for row in table())
    assert measure(study.folder, pixel_size=10).measured == ["a.png"]
    assert measure(study.folder).skipped == ["a.png"]
    assert all(row["area_um2"] for row in table())
    assert "check the pixel size" in measure(study.folder, pixel_size=1).notes[0]


def test_an_images_own_pixel_size_goes_before_the_studys_and_the_sheets_before_both(
    study, add, table, sheet
):
    add(pixel_size=11)
    measure(study.folder, pixel_size=10)
    assert measure(study.folder, pixel_size=9).skipped == ["a.png"]
    assert table()[0]["pixel_size_um"] == "11.0"
    measure(study.folder, sheet=sheet("file,pixel_size_um\na.png,12"))
    assert table()[0]["pixel_size_um"] == "12.0"


def test_a_correction_makes_just_its_section_stale(study, add, table):
    add(sections=2)
    measure(study.folder)
    bright, dim = (float(row["mean_intensity"]) for row in table(**GRANULES))
    assert dim == pytest.approx(bright / 2, 0.05)
    untouched = study.folder / "measuring/sections/a.png.1.json"
    before = untouched.stat().st_ino, untouched.stat().st_mtime_ns
    corrected = correct(study, study.entries_of("a.png")[1])
    assert [bool(fit.subfields) for fit in study.load("a.png").fits] == [True, False]
    stale = read_measurements(study.folder)
    assert ({row["section"] for row in stale.rows}, stale.left_out) == ({1}, {LeftOut.STALE: 1})
    assert measure(study.folder).left_out == {}
    assert (untouched.stat().st_ino, untouched.stat().st_mtime_ns) == before
    assert study.entries_of("a.png")[1] == corrected


def test_a_new_fit_drops_the_outlines_and_the_next_run_brings_them_back(study, add):
    correct(study, add())
    measure(study.folder)
    assert add().corrected_by == "A"
    assert not study.load("a.png").best.subfields
    assert measure(study.folder).measured == ["a.png"]
    assert study.load("a.png").best.subfields


def test_locate_still_skips_a_measured_image(study, add, tmp_path):
    add()
    measure(study.folder)
    assert swarmseg.locate_all(tmp_path / "images", study.folder).skipped == ["a.png"]
    assert study.load("a.png").best.subfields


def test_paint_outlives_corrections_and_new_fits_but_borders_stay_with_their_lines(study, add):
    entry = add(sections=2)
    measured, ring = measure_entry(study, entry), square_on(study, entry)
    save_edits(study, entry, Edits((ring,), {0: measured.bands[0].border_points + 5}))
    assert read_measurements(study.folder).rows == []
    edited = measure_entry(study, entry)
    assert edited.bands[0].borders != measured.bands[0].borders
    assert max(row["excluded_share"] for row in read_measurements(study.folder).rows) > 0.03
    assert read_edits(study, study.entries_of("a.png")[1]).exclusions == ()
    kept = read_edits(study, correct(study, entry))
    assert (kept.exclusions[0].tolist(), kept.borders) == (ring.tolist(), {})

    found = study.load("a.png")
    first, second = found.fits[0].automatic, found.fits[1]
    reordered = replace(found, fits=(second, replace(first, box=Box(*first.box).grown(-5))))
    other, moved = study.store(reordered, b"", "a.png", replace_reviewed=True)
    assert [len(read_edits(study, each).exclusions) for each in (other, moved)] == [0, 1]
    save_edits(study, moved, Edits())
    assert read_edits(study, moved).exclusions == ()


def test_summaries_follow_the_present_grades(study, add):
    entry = add(status=Status.UNCERTAIN)
    assert measure(study.folder).left_out == {LeftOut.UNCERTAIN: 1}
    for grade, left_out in (Grade.GOOD, {}), (Grade.ERROR, {LeftOut.ERROR: 1}):
        study.grade(entry, "A", grade)
        measurements = read_measurements(study.folder)
        assert measurements.left_out == left_out
        assert {row["in_summaries"] for row in measurements.rows} == {not left_out}


def test_missing_and_changed_images_do_not_stop_the_rest(study, add, table, tmp_path):
    for name in "a.png", "b.png", "c.png":
        add(name)
    (tmp_path / "images/a.png").unlink()
    Image.new("L", (9, 9)).save(tmp_path / "images/b.png")
    (study.folder / "other.geojson").write_text("{}")
    measured = measure(study.folder, workers=1)
    assert "missing" in measured.failed["a.png"]
    assert "changed" in measured.failed["b.png"]
    assert "other.geojson" in measured.notes[0]
    assert measured.left_out == {LeftOut.STALE: 2}
    assert {row["file"] for row in table()} == {"c.png"}


def test_damaged_numbers_are_measured_again_but_damaged_edits_are_not_ignored(study, add):
    save_edits(study, add(), Edits())
    measure(study.folder)
    (study.folder / "measuring/sections/a.png.1.json").write_text("{")
    assert measure(study.folder).measured == ["a.png"]
    edits = study.folder / "measuring/edits/a.png.json"
    for text, cause in ("{", "damaged"), (json.dumps({"format_version": 2}), "newer"):
        edits.write_text(text)
        assert cause in measure(study.folder).failed["a.png"]
        assert edits.read_text() == text


def test_a_table_that_someone_else_saved_is_kept(study, add):
    add()
    measure(study.folder)
    assert measure(study.folder).notes == []
    (study.folder / "measurements.csv").write_text("my notes")
    assert "kept as" in measure(study.folder).notes[0]
    assert (study.folder / "measurements (yours 1).csv").read_text() == "my notes"
    own = study.folder / "animals.csv"
    own.write_text("file,animal\na.png,1")
    with pytest.raises(InputError, match="rename yours"):
        measure(study.folder, sheet=own)
    measure(study.folder)
    assert own.read_text() == "file,animal\na.png,1"


def test_a_study_can_move_with_its_sheet(study, add, sheet, tmp_path, tmp_path_factory):
    add()
    measure(study.folder, sheet=sheet("file,animal\na.png,1"))
    moved = shutil.copytree(tmp_path, tmp_path_factory.mktemp("moved") / "all")
    assert read_settings(swarmseg.Study(moved / "study")).sheet == moved / "sheet.csv"
    assert measure(moved / "study").skipped == ["a.png"]


def test_a_downloaded_sections_gene_needs_no_sheet(study, add, table, tmp_path):
    add("a.jpg")
    found, path = study.load("a.jpg"), tmp_path / "images/a.jpg"
    numbers = dict.fromkeys(("experiment", "section_number", "image", "downsample"), 1)
    stamp = Stamp(gene="Prox1", plane="sagittal", size=found.source.size, pixel_size=9, **numbers)
    path.write_bytes(stamped(path.read_bytes(), stamp))
    study.store(replace(found, source=swarmseg.read_section(path).source), b"", "a.jpg")
    measure(study.folder)
    assert {(row["gene"], row["pixel_size_um"]) for row in table()} == {("Prox1", "9.0")}


def test_another_folder_is_refused_and_left_as_it_is(tmp_path):
    with pytest.raises(InputError, match="holds no results"):
        measure(tmp_path)
    assert list(tmp_path.iterdir()) == []
