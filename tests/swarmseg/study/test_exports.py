from dataclasses import replace

import numpy as np
import pytest
from roifile import ROI_TYPE, roiread, roiwrite
from typer.testing import CliRunner

from swarmseg import InputError, Study, save
from swarmseg.cli import app
from swarmseg.sections.results import Subfield
from swarmseg.study.exports import export
from swarmseg.study.grade_table import COLUMNS
from swarmseg.study.grades import Grade
from swarmseg.study.roi_sets import update_roi_set
from swarmseg.tables import read_table


@pytest.fixture
def image(write_image):
    return write_image("=a.png")


@pytest.fixture
def study(image, result_of, tmp_path):
    save(result_of(image), image, tmp_path / "study")
    return Study(tmp_path / "study")


def keep_lines(study, image, which):
    fit = study.load("=a.png").fits[0].automatic
    entry = study.entries_of("=a.png")[0]
    return study.correct(entry, replace(fit, lines=fit.lines[which]), "Ada", "deleted", image)


def test_grades_say_which_result_they_judged_and_stay_text(study, image):
    note = '=1+1, "é"\nsecond line'
    automatic, other = study.entries_of("=a.png")
    study.grade(automatic, "@Ada", Grade.ERROR, note)
    study.grade(keep_lines(study, image, slice(1)), "Bo", Grade.GOOD)
    study.grade(keep_lines(study, image, slice(1, 2)), "Bo", Grade.PERFECT)
    Study(study.folder).grade(other, "Bo", None, "torn")
    rows = read_table(export(study).grades, COLUMNS)
    assert [[row.text(column) for column in ("grade", *COLUMNS[-3:])] for row in rows] == [
        ["error", "no", "no", "yes"],
        ["good", "no", "yes", "no"],
        ["perfect", "yes", "yes", "yes"],
        ["", "yes", "no", "no"],
    ]
    cells = [rows[0].cells[column] for column in ("file", "grader", "note", "result")]
    assert cells == ["'=a.png", "'@Ada", f"'{note}", automatic.result]


@pytest.mark.parametrize("text", ["mouse,grade\n1,A\n", f"{','.join(COLUMNS)},mine\na.png\n"])
def test_someone_elses_grade_table_is_kept(study, text):
    (study.folder / "grades.csv").write_text(text)
    with pytest.raises(InputError, match="move it away"):
        export(study)
    assert (study.folder / "grades.csv").read_text() == text


def test_rois_are_named_coloured_polylines_counted_from_pixel_centres(study):
    (path,) = export(study).roi_sets
    rois = roiread(path)
    assert path.name == "=a.png.RoiSet.zip"
    assert [(roi.name, roi.roitype, roi.hexcolor(roi.stroke_color)) for roi in rois] == [
        ("section 1 SP dorsal", ROI_TYPE.POLYLINE, "#e69f00"),
        ("section 1 SG ventral", ROI_TYPE.POLYLINE, "#56b4e9"),
    ]
    assert rois[1].coordinates().tolist() == [[69.5, 129.5], [129.5, 139.5]]


def test_pieces_far_out_on_a_slide_keep_their_place_and_get_a_name_each(image, result_of, tmp_path):
    fit = result_of(image).fits[0]
    line = replace(fit.lines[1], points=np.array([[140_000.25, 40_000], [141_000, 90_000]]))
    update_roi_set(result_of(image, (replace(fit, lines=(line, line)),)), tmp_path / "far.zip")
    rois = roiread(tmp_path / "far.zip")
    assert [roi.name for roi in rois] == ["SG ventral", "SG ventral 2"]
    assert np.array_equal(rois[0].coordinates() + 0.5, line.points)


def test_subfields_are_polygons_counted_from_pixel_corners(image, result_of, tmp_path):
    ring = np.array([[1.5, 2], [9, 2], [9, 7], [1.5, 2]])
    subfield = Subfield("DG-sg", ring, "dorsal", "suprapyramidal", 0.0)
    fit = replace(result_of(image).fits[0], subfields=(subfield,))
    update_roi_set(result_of(image, (fit,)), tmp_path / "set.zip")
    roi = roiread(tmp_path / "set.zip")[-1]
    assert (roi.name, roi.roitype) == ("DG-sg dorsal suprapyramidal", ROI_TYPE.POLYGON)
    assert np.array_equal(roi.coordinates(), ring[:-1])


def test_a_roi_set_follows_corrections(study, image):
    (path,) = export(study).roi_sets
    keep_lines(study, image, slice(1))
    assert len(roiread(export(study).roi_sets[0])) == 1
    keep_lines(study, image, slice(0))
    assert export(study).roi_sets == []
    assert not path.exists()


def test_the_command_keeps_an_edited_roi_set_and_names_a_damaged_record(study):
    (path,) = export(study).roi_sets
    roiwrite(path, roiread(path)[:1], mode="w")
    study.record("b.png").write_text("{")
    result = CliRunner().invoke(app, ["export", str(study.folder)])
    assert result.exit_code == 1
    assert [line.split(":")[0] for line in result.stderr.splitlines()] == [
        "b.png.geojson",
        path.name,
    ]
    assert len(roiread(path)) == 1


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no results"):
        export(Study(tmp_path))
    assert list(tmp_path.iterdir()) == []
