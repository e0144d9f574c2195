import json
import shutil
from pathlib import Path

import pytest

from swarmseg import read_volume
from swarmseg.batch.engine import map_job
from swarmseg.study.nodules.listing import ACCEPT
from swarmseg.study.nodules.review import Review
from swarmseg.study.scans import batch, folder
from swarmseg.study.scans.pairing import Pairing
from swarmseg.study.scans.products import NODULES
from tests.stand_in_scans import column, fates, run, write_dicom, write_scan

TABLE = "out/all_nodules.csv"


@pytest.fixture(autouse=True)
def _scans(in_a_folder_of_its_own):
    write_scan("data/a.nii", 1)
    write_scan("data/b.nii", 2)


def test_one_scan_goes_into_the_folder_itself():
    assert fates("data/a.nii") == {"a": "done"}
    assert {each.name for each in Path("out").iterdir()} == {*NODULES.files, NODULES.record}


def test_workers_go_on_past_a_bad_scan_and_the_table_lists_all(monkeypatch):
    monkeypatch.setattr(batch, "map_job", map_job)
    Path("data/=bad.nii").write_text("no image")
    assert fates("data", workers=1) == {"=bad": "failed", "a": "done", "b": "done"}
    assert column(TABLE, "scan") == ["=bad", *"aaabbb"]
    assert "'=bad,failed" in Path(TABLE).read_text()
    assert "not DICOM" in column(TABLE, "message")[0]


def test_a_failure_is_listed_until_its_file_is_mended_or_taken_away():
    Path("data/bad.nii").touch()
    run("data")
    run(write_scan("c.nii", 3))
    assert "bad" in column(TABLE, "scan")
    Path("data/bad.nii").unlink()
    run("data")
    assert column(TABLE, "scan") == [*"aaabbbccc"]


def test_only_what_has_changed_is_done_again_though_the_results_lie_among_the_scans():
    run("data", out="data/out")
    Path("data").rename("moved")
    assert fates("moved", out="moved/out") == {"a": "skipped", "b": "skipped"}
    Path("moved/out/a/lungs.nii.gz").unlink()
    assert fates("moved", out="moved/out") == {"a": "done", "b": "skipped"}
    assert "other options" in run("moved", out="moved/out", seed=1)["b"].message
    write_scan("moved/b.nii", 3)
    assert "has changed" in run("moved", out="moved/out", seed=1)["b"].message


def test_a_namesake_of_a_later_run_gets_a_folder_of_its_own():
    run("data")
    assert fates(write_scan("later/a.nii", 3)) == {"later/a": "done"}
    assert set(fates("data", "later").values()) == {"skipped"}


def test_a_result_that_was_cut_off_is_done_again(monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(folder, "write_table", full)
        with pytest.raises(OSError, match="No space"):
            run("data")
    assert column(TABLE, "status") == ["failed"]
    assert fates("data") == {"a": "done", "b": "done"}


@pytest.mark.parametrize("cause", ["not a result of swarmseg", "another scan", "has been edited"])
def test_nothing_else_is_replaced_without_leave(cause):
    Path("out").mkdir()
    if cause != "not a result of swarmseg":
        run("data/b.nii" if cause == "another scan" else "data/a.nii")
    if cause != "another scan":
        Path("out/nodules.csv").write_text("mine")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    assert cause in run("data/a.nii", seed=1)["a"].message
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before
    assert fates("data/a.nii", seed=1, overwrite=True) == {"a": "done"}


def test_an_input_is_never_replaced():
    source = write_scan("out/lungs.nii.gz")
    content = source.read_bytes()
    assert "would overwrite" in run(source, overwrite=True)["lungs"].message
    as_mask = [Pairing("mask", source)]
    assert "would overwrite" in run("data/a.nii", overwrite=True, pairings=as_mask)["a"].message
    assert source.read_bytes() == content


def test_a_reviewed_result_is_kept_and_with_leave_goes_into_the_history():
    run("data")
    review = Review(folder.ResultFolder(Path("out/a"), NODULES))
    review.judge(review.findings[0], "Ada", ACCEPT)
    assert fates("data", seed=1, overwrite=True) == {"a": "kept", "b": "done"}
    assert fates("data", seed=1, replace_reviewed=True) == {"a": "done", "b": "skipped"}
    (log,) = Path("out/a").rglob("*.jsonl")
    assert "history" in log.parts
    assert set(fates(".", seed=1)) == {"a", "b"}
    assert column(TABLE, "scan") == [*"aaabbb"]


def test_an_edited_table_over_all_scans_is_kept():
    run("data")
    Path(TABLE).write_text("mine")
    run("data")
    assert Path("out/all_nodules (yours 1).csv").read_text() == "mine"
    assert len(column(TABLE, "scan")) == 6


def test_a_newer_or_damaged_record_fails_alone():
    shutil.copy("data/a.nii", "data/c.nii")
    run("data")
    record = Path("out/a", NODULES.record)
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format_version": 99}))
    Path("out/b", NODULES.record).write_text("{")
    notices = run("data")
    assert "newer swarmseg" in notices["a"].message
    assert "damaged" in notices["b"].message
    assert notices["c"].fate == "skipped"


def test_a_series_keeps_its_folder_when_it_is_reached_through_an_inner_one():
    write_dicom("data/p1/study/ct", read_volume("data/a.nii"))
    assert fates("data")["p1"] == "done"
    assert fates("data/p1/study/ct") == {"p1": "skipped"}
