from types import SimpleNamespace

from napari_swarmseg.measure.straightened import _titles


def test_lines_of_one_kind_can_be_told_apart():
    bands = [
        SimpleNamespace(layer="SG", side=side, part="whole", fields=("DG-sg",))
        for side in ("left", "left", "right")
    ]
    assert _titles(bands) == [
        "SG, left, whole: DG-sg (1)",
        "SG, left, whole: DG-sg (2)",
        "SG, right, whole: DG-sg",
    ]
