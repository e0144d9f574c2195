import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from swarmseg.sections.results import Status
from swarmseg.study.entries import Entry
from swarmseg.study.grades import Grade, Gradebook
from swarmseg.study.tally import Agreement, Share, Tally, settled

PERFECT, GOOD, ERROR = Grade


def entry(number):
    return Entry(f"{number}.jpg", 1, 1, f"r{number}", f"r{number}", Status.FOUND, 9, 0.9, "", None)


@pytest.fixture
def grades(tmp_path):
    return Gradebook(tmp_path)


@given(st.integers(0, 500), st.integers(0, 500))
def test_the_interval_is_wilsons(part, rest):
    if total := part + rest:
        expected = binomtest(part, total).proportion_ci(method="wilson")
        assert Share(part, total).interval == pytest.approx(tuple(expected), abs=1e-12)


def test_shares_in_words():
    assert str(Share(58, 120)) == "58 (48.3%, 39.6–57.2)"
    assert str(Share(0, 0)) == "–"
    assert all(map(math.isnan, Share(0, 0).interval))


@pytest.mark.parametrize(
    ("given_grades", "expected"),
    [([PERFECT, GOOD], GOOD), ([ERROR, PERFECT, PERFECT], PERFECT), (list(Grade), GOOD)],
)
def test_disagreement_is_settled_by_the_median(given_grades, expected):
    assert settled(given_grades) == expected


def test_each_fit_counts_once_and_kappa_is_cohens(grades):
    pairs = [(PERFECT, PERFECT)] * 4 + [(PERFECT, GOOD), (GOOD, GOOD), (GOOD, ERROR)]
    pairs += [(ERROR, ERROR), (GOOD, None)]
    entries = list(map(entry, range(10)))
    for each, (one, other) in zip(entries, pairs, strict=False):
        grades.add(each, "Ada", one)
        grades.add(each, "Bo", other, "a note is no grade")
    tally = Tally(entries, grades)
    assert [share.part for share in tally.table().rows.values()] == [4, 3, 2, 7]
    assert [share.part for share in tally.table(" ada").rows.values()] == [5, 3, 1, 8]
    chance = (5 * 4 + 2 * 2 + 1 * 2) / 64
    kappa = pytest.approx((6 / 8 - chance) / (1 - chance))
    assert tally.agreements == [Agreement("Ada", "Bo", 8, 6, kappa)]


def test_kappa_is_undefined_with_one_grade_throughout(grades):
    for grader in ("Ada", "Bo"):
        grades.add(entry(0), grader, GOOD)
    assert Tally([entry(0)], grades).agreements[0].kappa is None


def test_updates_follow_corrections_replacements_and_undoing(grades):
    automatic = entry(0)
    corrected = automatic._replace(result="by hand", corrected_by="Ada")
    grades.add(automatic, "Ada", ERROR)
    tally = Tally([automatic], grades)
    grades.add(corrected, "Bo", PERFECT)
    tally.update(corrected)
    assert tally.table().counts == {ERROR: 1}
    assert tally.table(corrected=True).counts == {PERFECT: 1}
    assert (tally.graders, tally.agreements) == (["Ada", "Bo"], [])
    grades.add(corrected, "Bo", None)
    tally.update(corrected)
    assert tally.graders == ["Ada"]
    tally.update(automatic._replace(result="new", automatic="new"))
    assert tally.table().total == 0
