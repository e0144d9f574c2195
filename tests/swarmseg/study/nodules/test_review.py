from pathlib import Path

import pytest

from swarmseg import InputError, read_volume, write_volume
from swarmseg.lung import findings
from swarmseg.study.nodules.listing import ACCEPT, REJECT, Listed
from swarmseg.study.nodules.review import Review, labels_of
from swarmseg.study.scans.folder import ResultFolder
from swarmseg.study.scans.products import NODULES
from tests.stand_in_scans import column, fates, run, write_scan


@pytest.fixture
def scan():
    run(write_scan("a.nii", 1), write_scan("b.nii", 2))
    return read_volume("a.nii")


def opened():
    return Review(ResultFolder(Path("out/a").absolute(), NODULES))


def test_two_graders_verdicts_reach_both_tables(scan):
    ada, bo = opened(), opened()
    first, second, third = ada.findings
    for finding, verdict in (first, ACCEPT), (second, ACCEPT), (third, REJECT), (third, None):
        ada.judge(finding, "Ada", verdict)
    bo.judge(second, "Bo", REJECT)
    assert bo.publish(bo.rows(), None, scan) == []
    assert column("out/a/nodules.csv", "review") == ["accepted", "disputed", ""]
    assert column("out/all_nodules.csv", "rejected_by") == ["", "Bo", "", "", "", ""]
    assert fates("a.nii") == {"a": "skipped"}


def test_what_cannot_be_outlined_is_added_as_a_point(scan, monkeypatch):
    def too_faint(*_):
        raise InputError

    monkeypatch.setattr(findings, "finding_at", too_faint)
    assert opened().add(Listed.at(scan, (2, 28, 28)), "Ada") == 4
    Path("out/a/nodules.csv").write_text("mine")
    Path("out/a/nodules.nii.gz").write_text("my outlines")
    review = opened()
    assert len(review.publish(review.rows(), labels_of(review.findings, scan), scan)) == 2
    names = "x_mm", "diameter_mm", "probability", "added_by", "review"
    added = [column("out/a/nodules.csv", name)[-1] for name in names]
    assert added == ["-23.0", "", "", "Ada", "accepted"]
    assert read_volume("out/a/nodules.nii.gz").array[2, 28, 28] == 4
    assert Path("out/a/nodules (yours 1).csv").read_text() == "mine"
    assert next(Path("out/a").glob("history/*/nodules.nii.gz")).read_text() == "my outlines"


def test_a_verdict_never_lands_on_a_result_that_was_replaced(scan):
    review = opened()
    scan.array[:8] = -850
    write_volume("changed.nii", scan.array, scan).replace("a.nii")
    run("a.nii")
    with pytest.raises(InputError, match="was replaced"):
        review.judge(review.findings[0], "Ada", ACCEPT)
