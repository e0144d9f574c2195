from pathlib import Path

import pytest
from PIL import Image
from typer.testing import CliRunner

from swarmseg import Volume, read_volume
from swarmseg.cli import app
from tests.stand_in_scans import CUBES, column, run, write_dicom, write_scan

LUNA = "seriesuid,coordX,coordY,coordZ,diameter_mm"
FIRST, SECOND, THIRD = "-1,-66,-62", "-3,-82,-50", "-19,-68,-42"
"""The cubes, in patient coordinates."""


def froc(**tables):
    options = []
    for option, lines in tables.items():
        Path(f"{option}.csv").write_text("\n".join(lines))
        options += [f"--{option}", f"{option}.csv"]
    return CliRunner().invoke(app, ["froc", "out", *options], catch_exceptions=False)


@pytest.mark.parametrize(
    "tables",
    [
        {"annotations": [LUNA, f"a,{THIRD},6"], "excluded": [LUNA, f"a,{SECOND},-1"]},
        {
            "annotations": [
                "case;x_mm;y_mm;z_mm;diameter_mm;counts",
                f"A.nii;{THIRD.replace(',', ';')};6,0;1",
                f"A.nii;{SECOND.replace(',', ';')};;0",
            ]
        },
    ],
)
def test_marks_that_count_neither_way_and_a_scan_without_marks(tables):
    run(write_scan("a.nii", 1), write_scan("b.nii", 2))
    said = froc(**tables).output
    assert "taken to have no nodules: b" in said
    assert "  1 false positives a scan: 0 found" in said
    assert "  2 false positives a scan: 1 found" in said
    assert column("out/froc.csv", "false_positives_per_scan") == ["1.0", "1.5", "2.0"]
    assert column("out/froc.csv", "sensitivity") == ["0.0", "0.0", "1.0"]
    with Image.open("out/froc.png") as picture:
        assert picture.width > 500


def test_a_failed_scans_nodules_are_missed_and_a_partly_annotated_one_has_no_false_ones():
    Path("c.nii").touch()
    run(write_scan("a.nii", 1), write_scan("b.nii", 2), "c.nii")
    marks = [LUNA, *(f"{case},{FIRST},6" for case in "abc")]
    said = froc(annotations=marks, cases=["case,all_nodules_annotated", "b,0"]).output
    assert "count as missed: c" in said
    assert "Nodules: 3. Scans in which false positives count: 1." in said
    assert "CPM 0.67" in said


def test_a_dicom_series_is_known_by_its_uid():
    scan = Volume(read_volume(write_scan("a.nii")).array, (2, 1, 1))
    write_dicom("ct", scan, "1.3.6.77")
    run("ct")
    x, y, z = scan.to_patient(CUBES[0])
    assert "CPM 1.00" in froc(annotations=[LUNA, f"1.3.6.77,{x},{y},{z},5"]).output


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([LUNA, f"other,{FIRST},6"], "none of these scans"),
        ([LUNA, "a,1,two,3,6"], "row 2, column coordY"),
        (["name,x,y,z"], "no row names the columns"),
    ],
)
def test_annotations_that_cannot_be_used_give_no_curve(lines, cause):
    run(write_scan("a.nii"))
    result = froc(annotations=lines)
    assert (result.exit_code, cause in result.output) == (1, True)
    assert not Path("out/froc.csv").exists()
