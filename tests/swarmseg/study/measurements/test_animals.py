from dataclasses import replace

import pytest

from swarmseg import InputError, measure
from swarmseg.study.grades import Grade
from swarmseg.study.measurements.sheet import Facts, read_sheet


@pytest.fixture
def read(study, add, sheet):
    for name in "m1/s1.png", "m2/s1.png", "Ünique.v2.png":
        add(name)
    add("slide.png", sections=2)
    entries = study.listing().entries

    def read(text, encoding="utf-8"):
        said = read_sheet(sheet(text, encoding), study, entries)
        facts = {(entry.name, entry.section): said.of(entry) for entry in entries}
        return {key: each for key, each in facts.items() if each != Facts()}, said.notes

    return read


def test_a_sheet_is_read_as_people_type_it(read):
    facts, notes = read(
        "My study\nFile name;Section;Animal;Group;Side;Pixel size (µm)\n"
        "M1\\S1.PNG;;007;WT;L;1,5\nD:\\scans\\m2\\s1.png;;8;wt;;\nünique.v2;;8; WT ;;\n"
        "slide;;9;KO;;\nslide.png;2;10;;Right;\n",
        "cp1252",
    )
    assert notes == []
    assert facts == {
        ("m1/s1.png", 1): Facts("007", "WT", "", "left", 1.5),
        ("m2/s1.png", 1): Facts("8", "WT"),
        ("Ünique.v2.png", 1): Facts("8", "WT"),
        ("slide.png", 1): Facts("9", "KO"),
        ("slide.png", 2): Facts("10", "KO", "", "right"),
    }


def test_rows_that_match_nothing_are_named(read):
    facts, notes = read("file,section,gene\nm3/s1.png,,A\nslide.png,3,A\nslide.png,1,B")
    assert list(facts) == [("slide.png", 1)]
    assert notes == [
        "sheet.csv, row 2: no image is named 'm3/s1.png'",
        "sheet.csv, row 3: slide.png has no section 3",
    ]


def test_what_is_ambiguous_is_refused(read):
    for text, cause in {
        "file,animal\ns1.png,1": "may be m1/s1.png or m2/s1.png",
        "file,animal\nslide.png,1\nslide,2": "row 3, column animal: .* '1' in row 2",
        "file,side\nslide.png,ipsi": "neither left nor right",
        "file,pixel_size_um\nslide.png,0": "row 2, column pixel_size_um",
        "file,pixel size (mm)\nslide.png,1": "in µm",
        "file,cage\nslide.png,1": "no column animal",
    }.items():
        with pytest.raises(InputError, match=cause):
            read(text)


def test_an_animal_has_one_row_however_many_sections(study, add, sheet, table):
    add(sections=4)
    for entry in study.entries_of("a.png")[2:]:
        study.grade(entry, "A", Grade.ERROR)
    text = "file,section,animal,pixel_size_um\na.png,,=m1,10\na.png,2,,12\na.png,4,m2,"
    measure(study.folder, sheet=sheet(text))
    granules = {"subfield": "DG-sg", "region": "layer"}
    counted = table(in_summaries="True", **granules)
    areas, means = ([float(row[key]) for row in counted] for key in ("area_um2", "mean_intensity"))
    (row,) = table("animals.csv", **granules)
    assert (row["animal"], row["sections"], row["left_out_error"]) == ("'=m1", "2", "1")
    weighted = (areas[0] * means[0] + areas[1] * means[1]) / sum(areas)
    assert float(row["mean_intensity"]) == pytest.approx(weighted, 1e-5)
    assert float(row["area_um2"]) == pytest.approx(sum(areas) / 2, 1e-5)
    (empty,) = table("animals.csv", animal="m2")
    assert (empty["sections"], empty["left_out_error"]) == ("0", "1")


def test_the_sheet_names_a_lone_side_but_not_both_of_one_section(study, add, sheet, table):
    add(sections=2)
    found = study.load("a.png")
    left, right = (
        tuple(replace(line, side=side) for line in fit.lines)
        for side, fit in zip(("left", "right"), found.fits, strict=True)
    )
    path = sheet("file,animal,side\na.png,m1,right")
    for lines, sides in (left, ["right"]), (left + right, ["left", "right"]):
        study.store(replace(found, fits=(replace(found.best, lines=lines),)), b"", "a.png")
        measure(study.folder, sheet=path)
        assert [row["side"] for row in table(subfield="DG-sg", region="layer")] == sides
        (row,) = table("animals.csv", subfield="DG-sg", region="layer")
        assert row["sections"] == "1"
