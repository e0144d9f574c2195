"""A floor under the figures of docs/results.md."""

from benchmarks.subfield_accuracy import against_labels, means


def test_the_bands_of_the_real_crops(data_dir):
    dice = means(against_labels(data_dir))
    assert dice["SP"] >= 0.88
    assert dice["SG"] >= 0.92
