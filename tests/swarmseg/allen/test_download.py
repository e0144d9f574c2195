import shutil

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from swarmseg import InputError, download_allen, read_section
from swarmseg.allen import connection
from swarmseg.allen.download import download_job
from swarmseg.allen.parameters import AllenParameters
from swarmseg.allen.sheets import COLUMNS, read_genes
from swarmseg.cli import app
from swarmseg.tables import read_table

FIRST = "Prox1_11_0008_111.jpg"


@pytest.fixture
def download(atlas, tmp_path):
    def run(*genes, **options):
        return download_allen(genes, tmp_path, **{"server": atlas.url, "pause": 0} | options)

    return run


def sheet(folder):
    return [list(row.cells.values()) for row in read_table(folder / "sections.csv", COLUMNS)]


def test_each_section_comes_once_and_keeps_its_pixel_size(download, atlas, tmp_path):
    done = download("Prox1")
    assert done.problems == []
    assert sheet(tmp_path) == [
        [FIRST, "Prox1", "11", "8", "4.196", "sagittal"],
        ["Prox1_11_0016_112.jpg", "Prox1", "11", "16", "4.196", "sagittal"],
        ["Prox1_12_0008_121.jpg", "Prox1", "12", "8", "6.52", "sagittal"],
        ["Prox1_12_0016_122.jpg", "Prox1", "12", "16", "6.52", "sagittal"],
    ]
    assert read_section(shutil.move(done.fetched[2], tmp_path / "moved.jpg")).pixel_size == 6.52
    (tmp_path / "served.jpg").write_bytes(atlas.reply({"downsample": ["2"]}))
    with Image.open(tmp_path / "served.jpg") as served, Image.open(done.fetched[0]) as saved:
        assert np.array_equal(served, saved)


def test_a_resized_copy_loses_the_pixel_size_and_a_turned_one_keeps_it(download, tmp_path):
    with Image.open(download("Prox1").fetched[0]) as picture:
        picture.reduce(2).save(tmp_path / "small.jpg", comment=picture.info["comment"])
        picture.rotate(90, expand=True).save(tmp_path / "turned.jpg")
    assert read_section(tmp_path / "small.jpg").pixel_size is None
    assert read_section(tmp_path / "turned.jpg").pixel_size == 4.196


def test_plane_and_size_are_chosen(download):
    first, _ = download("Prox1", plane="coronal", downsample=0).fetched
    assert (first.name, read_section(first).pixel_size) == ("Prox1_13_0008_131.jpg", 1.63)


def test_bad_genes_are_named_and_the_others_go_on(download, atlas):
    quoted = "x'][id$gt0"
    done = download("Nope", "Pro*", "Wfs1", quoted, "2-Sep", "PROX1, prox1", "gt(rosa)26sor*")
    causes = dict(problem.split(": ", 1) for problem in done.problems)
    assert list(causes) == ["Nope", "Pro*", "Wfs1", quoted, "2-Sep"]
    assert "no such gene" in causes["Nope"] == causes["Pro*"]
    assert "no sagittal sections" in causes["Wfs1"]
    assert "spreadsheet" in causes["2-Sep"]
    assert "$gt0" not in str(atlas.asked)
    assert [path.name[:5] for path in done.fetched] == ["Prox1"] * 4 + ["Gt(RO"] * 2
    assert done.kept == []


def test_it_retries_with_ever_longer_pauses(download, atlas, monkeypatch):
    pauses = []
    monkeypatch.setattr(connection, "_pausing", lambda seconds: pauses.append(seconds) or ())
    atlas.faults["query.json"] = [b"<html>busy</html>"]
    atlas.faults["111"] = [503, 429, "hang up", "cut off", "cut off unannounced"]
    done = download("Prox1", pause=1)
    assert (len(done.fetched), done.problems) == (4, [])
    assert list(filter(None, pauses)) == [1, 1, 7, 4, 8, 16]


def test_a_second_run_fetches_only_what_is_missing_or_cut_off(download, atlas, tmp_path):
    atlas.faults.update({"111": ["cut off unannounced"] * 2, "112": [404]})
    first = download("Prox1", retries=1)
    assert [problem[-13:] for problem in first.problems] == ["ed or cut off", "404 Not Found"]
    assert sorted(tmp_path.iterdir()) == [*first.fetched, tmp_path / "sections.csv"]
    whole = first.fetched[0].read_bytes()
    first.fetched[0].write_bytes(whole[:-50])
    second = download("Prox1")
    assert (len(second.fetched), second.kept) == (3, first.fetched[1:])
    assert first.fetched[0].read_bytes() == whole
    assert len(sheet(tmp_path)) == 4


def test_it_gives_up_on_a_server_that_is_down(download, atlas):
    atlas.faults["query.json"] = [503] * 20
    assert "Stopped at G5" in download(*(f"G{n}" for n in range(20)), retries=0).problems[-1]
    assert len(atlas.asked) == 5


def test_a_refused_query_is_told(download, atlas):
    atlas.faults["query.json"] = [b'{"success": false, "msg": "Data Access error"}']
    assert download("Prox1").problems == ["Prox1: the server refused the query: Data Access error"]


def test_it_can_be_stopped_while_the_server_stalls(atlas, tmp_path):
    atlas.faults["112"] = ["stall"]
    job = download_job("Prox1", tmp_path, AllenParameters(server=atlas.url))
    while "112" not in dict(atlas.asked):
        next(job)
    job.close()
    assert [row[0] for row in sheet(tmp_path)] == [FIRST]


@pytest.mark.parametrize("change", [{"resolution": None}, {"width": 1602, "height": 1206}])
def test_a_doubtful_pixel_size_is_left_out(download, atlas, tmp_path, change):
    atlas.changes[111] = change
    (problem,) = download("Prox1").problems
    assert problem.startswith(f"{FIRST}: saved without a pixel size")
    assert read_section(tmp_path / FIRST).pixel_size is None


def test_nothing_of_the_users_is_overwritten(download, tmp_path):
    download("Prox1")
    Image.new("L", (9, 9)).save(tmp_path / FIRST)
    images = {path: path.read_bytes() for path in tmp_path.glob("*.jpg")}
    assert len(download("Prox1", downsample=3).problems) == 4
    assert {path: path.read_bytes() for path in tmp_path.glob("*.jpg")} == images

    table = tmp_path / "sections.csv"
    table.write_text("File;Gene;Experiment;Group\nProx1_12_0008_121.jpg;Prox1;12;wild\n")
    download("Prox1")
    assert sheet(tmp_path)[0][3:] == ["wild", "8", "6.52", "sagittal"]
    table.write_text("mouse,slide\n1,2\n")
    with pytest.raises(InputError, match="not swarmseg's"):
        download("Prox1")
    assert table.read_text() == "mouse,slide\n1,2\n"


@pytest.mark.parametrize(
    "text",
    [
        "Prox1\r\n\r\n Wfs1 \r\n",
        "\ufeffGene\nProx1\nWfs1",
        "id;Gene symbol\n1;Prox1\n2;\n3;Wfs1\n",
        "Prox1;\n;\nWfs1;\n",
        "Prox1, Wfs1\n",
        "Genes;\n\nSYMBOL;fold\nProx1;1,5\nWfs1;2\n",
        "Markers, by field\nGene\nProx1\nWfs1",
    ],
)
def test_genes_are_read_from_lists_and_tables(text, tmp_path):
    (tmp_path / "genes.csv").write_bytes(text.encode())
    assert read_genes(tmp_path / "genes.csv") == ["Prox1", "Wfs1"]


def test_the_command(atlas, tmp_path):
    (tmp_path / "genes.txt").write_text("Prox1\n")
    command = ["allen", "--out", str(tmp_path / "images"), "--server", atlas.url]
    assert CliRunner().invoke(app, command).exit_code == 2
    result = CliRunner().invoke(app, [*command, "Nope", "--genes", str(tmp_path / "genes.txt")])
    assert result.exit_code == 1
    assert result.stderr.startswith("Nope: the atlas knows no such gene")
    assert result.stdout.startswith("4 downloaded, 0 there already")
