"""A floor under the figures of docs/results.md, on crops that are harder than their average."""

from benchmarks.labelled_sections import real_cases
from benchmarks.subfield_accuracy import against_labels, means

CROPS = "Cdhr1.png", "Dsp.png", "Lhx9.png"


def test_the_bands_of_real_crops(data_dir):
    cases = [case for case in real_cases(data_dir, "sagittal_crops") if case.name.endswith(CROPS)]
    scores = list(against_labels(cases, plane="sagittal"))
    assert len(scores) == 2 * len(CROPS)
    assert min(dice for *_, dice in scores) >= 0.8
    assert min(means(scores).values()) >= 0.88
