import csv
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import swarmseg
from swarmseg import InputError, Study
from swarmseg.cli import app
from swarmseg.sections.measuring.edits import Edits
from swarmseg.sections.results import Status
from swarmseg.study.grades import Grade
from swarmseg.study.measurements.editing import save_edits
from tests.drawn_genes import CA1, DENTATE, EVEN, add_gene


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("genes") / "study")
    add_gene(study, "dg.png", DENTATE)
    add_gene(study, "dg-pale-fine.png", DENTATE, gain=0.4, um=5)
    add_gene(study, "dg-dim-coarse.png", DENTATE, light=0.7, um=14)
    add_gene(study, "ca1.png", CA1)
    add_gene(study, "ca1-pale.png", CA1, gain=0.4)
    add_gene(study, "even.png", EVEN)
    add_gene(study, "doubtful.png", EVEN, status=Status.UNCERTAIN)
    add_gene(study, "no-dg.png", DENTATE, layers=["SP"])
    swarmseg.measure(study.folder, workers=1)
    return study


@pytest.fixture
def study(measured, tmp_path):
    return Study(shutil.copytree(measured.folder, tmp_path / "study"))


def groups(found):
    numbers = found.clusters
    return {frozenset(n for n in numbers if numbers[n] == each) for each in numbers.values()}


def rows_of(found):
    with found.table.open(newline="", encoding="utf-8-sig") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def test_patterns_come_together_whatever_the_stain_light_and_pixel_size(study):
    found = swarmseg.cluster(study.folder)
    assert groups(found) == {
        frozenset({"dg.png", "dg-pale-fine.png", "dg-dim-coarse.png"}),
        frozenset({"ca1.png", "ca1-pale.png"}),
        frozenset({"even.png"}),
    }
    assert found.similar_to(" CA1.png")[0].name == "ca1-pale.png"
    assert str(found).endswith("1 uncertain and ungraded; 1 without DG-sg and two CA fields")
    coarse = rows_of(found)["dg-dim-coarse.png"]
    assert float(coarse["CA1sp_level"]) == pytest.approx(0.2, abs=0.05)
    assert coarse["CA1sp_coarseness"] == ""
    with Image.open(found.heat_map) as picture:
        assert picture.width > 500


def test_grades_decide_and_stale_numbers_are_redone(study):
    study.grade(study.entries_of("doubtful.png")[0], "me", Grade.GOOD)
    study.grade(study.entries_of("ca1.png")[0], "me", Grade.ERROR)
    everything = np.array([[0, 0], [999, 0], [999, 999], [0, 999], [0, 0]])
    save_edits(study, study.entries_of("dg.png")[0], Edits((everything,)))
    found = swarmseg.cluster(study.folder, workers=1, clusters=2)
    assert found.measured.measured == ["dg.png"]
    assert found.left_out["graded Error"] == 1
    assert found.similar_to("even.png")[0].name == "doubtful.png"
    assert not {"ca1.png", "dg.png"} & set(found.clusters)
    assert len(groups(found)) == 2


def test_a_genes_sections_are_pooled_and_its_name_stays_text(study, tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("file,gene\ndg,Prox1\ndg-pale-fine,PROX1\nca1,=$\\frac{$ 遺伝子\n", "utf-8")
    found = swarmseg.cluster(study.folder, sheet=sheet)
    assert rows_of(found)["Prox1"]["sections"] == "2"
    assert "'=$\\frac{$ 遺伝子" in rows_of(found)
    assert found.similar_to("dg.png") == found.similar_to("prox1")


def test_a_table_that_the_user_saved_is_kept(study):
    swarmseg.cluster(study.folder)
    assert swarmseg.cluster(study.folder).measured.notes == []
    (study.folder / "clusters.csv").write_text("mine")
    swarmseg.cluster(study.folder)
    assert (study.folder / "clusters (yours 1).csv").read_text() == "mine"


def test_what_cannot_be_done_is_named(study):
    with pytest.raises(InputError, match="no channel is named 'GFP'; measured are"):
        swarmseg.cluster(study.folder, channel="GFP")
    with pytest.raises(InputError, match="6 genes or images cannot form 7 clusters"):
        swarmseg.cluster(study.folder, clusters=7)
    for entry in study.listing().entries[:6]:
        study.grade(entry, "me", Grade.ERROR)
    with pytest.raises(InputError, match=r"at least 3 .* has 1\. .*6 graded Error"):
        swarmseg.cluster(study.folder)


def test_the_command_lists_the_most_similar(study):
    command = ["cluster", str(study.folder), "--similar-to"]
    said = CliRunner().invoke(app, [*command, "ca1.png"])
    assert said.exit_code == 0
    assert said.stdout.splitlines()[4].endswith("ca1-pale.png")
    said = CliRunner().invoke(app, [*command, "eve"])
    assert (said.exit_code, "did you mean even.png?" in said.stderr) == (1, True)


@pytest.mark.skipif("SWARMSEG_DATA" not in os.environ, reason="needs the real data")
def test_prox1_comes_together_apart_from_genes_of_every_field(tmp_path):
    crops = Path(os.environ["SWARMSEG_DATA"], "mouse", "sagittal_crops")
    names = "Prox1_series04", "Prox1_series08", "Prox1_series10", "Flywch2", "Npy2r"
    swarmseg.locate_all([crops / f"allen_ish_{name}.png" for name in names], tmp_path, workers=1)
    prox1 = frozenset(f"allen_ish_{name}.png" for name in names[:3])
    assert prox1 in groups(swarmseg.cluster(tmp_path, workers=1))
