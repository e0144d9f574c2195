import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from swarmseg.lung.froc import Mark, ScoredScan, froc

MARKS = [Mark(0, 0, 0, 6), Mark(50, 0, 0, 4), Mark(90, 0, 0, 4), Mark(20, 0, 0, counts=False)]


def scan_with(findings, **more):
    return ScoredScan([(x, 0, 0) for x in findings], list(findings.values()), MARKS, **more)


def test_hits_repeats_and_marks_that_do_not_count():
    curve = froc([scan_with({1: 0.9, 3: 0.2, 24: 0.95, 52.1: 0.8, 51: 0.5, 70: 0.5})])
    assert curve.false.tolist() == [0.8, 0.5]
    assert [curve.found_at(rate) for rate in (0.5, 1, 2)] == [1, 1, 2]
    assert np.transpose(curve.curve()).tolist() == [
        [0.9, 0, 1 / 3],
        [0.8, 1, 1 / 3],
        [0.5, 2, 2 / 3],
    ]


def test_a_partly_annotated_scan_has_no_false_positives():
    curve = froc([scan_with({0: 0.1, 70: 0.9}, is_complete=False), scan_with({})])
    assert (curve.scans, len(curve.false), len(curve.nodules), curve.found_at(0)) == (1, 0, 6, 1)


@given(st.dictionaries(st.integers(-5, 95), st.floats(0, 1), max_size=30), st.integers(0, 8))
def test_the_curve_agrees_with_the_counts(findings, rate):
    curve = froc([scan_with(findings)])
    _, rates, sensitivities = curve.curve()
    assert curve.sensitivity_at(rate) == sensitivities[rates <= rate].max(initial=0)
