from dataclasses import replace

import pytest

from napari_swarmseg.grade.selection import Graded, Order, Selection
from napari_swarmseg.grade.sitting import Sitting
from swarmseg.errors import InputError
from swarmseg.sections.results import Status
from swarmseg.study.folder import Study
from swarmseg.study.grades import Grade

ADA = Selection("Ada")


def queue(study, **chosen):
    entries = Sitting(Study(study.folder), replace(ADA, **chosen)).queue
    return " ".join(entry.name[0] + str(entry.section) * (entry.sections > 1) for entry in entries)


def test_the_orders(study):
    assert queue(study) == "c b s2 s1 a"
    assert queue(study, order=Order.NAME) == "a b c s1 s2"
    shuffled = [queue(study, order=Order.SHUFFLED, grader=name) for name in ("Ada", "ada", "Bo")]
    assert shuffled[0] == shuffled[1] != shuffled[2]
    assert sorted(shuffled[0].split()) == ["a", "b", "c", "s1", "s2"]


def test_the_filters(study):
    a, b, *_ = study.listing().entries
    study.grade(a, "Ada", Grade.PERFECT)
    study.grade(a, "Bo", Grade.GOOD)
    study.grade(b, "Bo", Grade.ERROR)
    study.grade(b, "Ada", None, "just a note")
    assert queue(study) == "c b s2 s1"
    assert queue(study, status=Status.UNCERTAIN) == "b"
    assert queue(study, name=" SLI") == "s2 s1"
    assert queue(study, graded=Graded.ERROR) == "b"
    assert queue(study, graded=Graded.GOOD) == queue(study, graded=Graded.DISPUTED) == "a"

    assert queue(study, is_blind=True) == queue(study, order=Order.SHUFFLED)
    assert queue(study, is_blind=True, status=Status.UNCERTAIN) == queue(study, is_blind=True)
    assert queue(study, is_blind=True, graded=Graded.PERFECT) == "a"
    assert not queue(study, is_blind=True, graded=Graded.ERROR)
    assert not queue(study, is_blind=True, graded=Graded.DISPUTED)


def test_undo_restores_the_grade_before_even_of_a_fit_that_is_filtered_out(study):
    sitting = Sitting(study, ADA)
    sitting.grade(Grade.GOOD, "")
    sitting.grade(Grade.ERROR, "torn")
    sitting.select(replace(ADA, name="nothing"))
    sitting.undo()
    assert (sitting.entry.name, *sitting.mine[4:6]) == ("c.png", Grade.GOOD, "torn")
    sitting.undo()
    assert sitting.mine.grade is None
    assert not sitting.can_undo


def test_nobody_undoes_the_grade_of_another(study):
    sitting = Sitting(study, ADA)
    sitting.grade(Grade.GOOD, "")
    sitting.select(Selection("Bo"))
    assert not sitting.can_undo


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no results"):
        Sitting(Study(tmp_path), ADA)
