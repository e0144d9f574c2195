"""Floors under the figures of docs/results.md. Raise them when the method gets better."""

from benchmarks.section_accuracy import on_photographs, on_real_sections, tally


def test_real_sections(data_dir):
    counts = tally(on_real_sections(data_dir, "default", seed=0))
    assert counts["sections"] == 70
    assert counts["perfect or good"] >= 65
    assert counts["perfect"] >= 58
    assert counts["plate within one"] >= 37
    assert counts["found"] >= 61
    assert counts["found but an error"] <= 1
    assert counts["of those found"] == 0


def test_atlas_photographs_with_their_plate_left_out(data_dir):
    counts = tally(on_photographs(data_dir, "default", seed=0))
    assert counts["perfect or good"] >= 16
    assert counts["of those found"] == 0
