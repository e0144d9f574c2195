import numpy as np
import pytest

from swarmseg import InputError, find_nodules
from swarmseg.jobs import drain
from swarmseg.lung.classifier import PACKAGED, Classifier
from swarmseg.lung.froc import Mark, hits
from swarmseg.lung.simulated import simulated_chest
from swarmseg.lung.training import Examples, examples_job, fit_job


def test_a_classifier_learns_what_its_own_scans_call_a_nodule(chest_and_marks, tmp_path):
    other, marks = simulated_chest(2)
    examples = drain(examples_job(other, marks[3:4]))  # Only the ground glass.
    drain(fit_job([examples], members=1)).save(tmp_path / "glass.npz")
    scan, marks = chest_and_marks
    found = find_nodules(scan, classifier=tmp_path / "glass.npz", most_findings=1)
    assert hits([each.centre for each in found.findings], marks).nonzero()[1].tolist() == [3]


def test_a_nodule_is_counted_once_and_its_rim_is_not_taught_as_false():
    centres = np.outer([1, 0, 5, 30, 60], (1, 0, 0))
    examples = Examples(np.ones((5, 3)), centres, (Mark(0, 0, 0, 8), Mark(30, 0, 0, counts=False)))
    assert [rows.tolist() for rows in examples.on_nodules] == [[0, 1]]
    assert np.flatnonzero(examples.is_nodule).tolist() == [0]
    assert np.flatnonzero(examples.is_false).tolist() == [4]


def test_annotations_that_miss_every_candidate_are_refused():
    examples = Examples(np.ones((2, 3), np.float32), np.zeros((2, 3)), (Mark(100, 0, 0),))
    with pytest.raises(InputError, match="patient coordinates"):
        drain(fit_job([examples]))


@pytest.mark.parametrize("length", [0, 3, 5000])
def test_a_damaged_classifier_is_refused(tmp_path, length):
    (path := tmp_path / "cut.npz").write_bytes(PACKAGED.read_bytes()[:length])
    with pytest.raises(InputError, match="damaged"):
        Classifier.load(path)


def test_a_missing_classifier_and_one_of_another_version_are_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        Classifier.load(tmp_path / "old.npz")
    with np.load(PACKAGED) as stored:
        np.savez(tmp_path / "old.npz", **dict(stored) | {"versions": [1, 0]})
    with pytest.raises(InputError, match="another version"):
        Classifier.load(tmp_path / "old.npz")
