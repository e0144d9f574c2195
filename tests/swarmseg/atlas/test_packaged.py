import numpy as np
import pytest

from swarmseg.atlas.packaged import load_atlas
from swarmseg.errors import InputError
from swarmseg.geometry import affine, arc_lengths, transform

ATLAS = load_atlas()


def numbers(wanted):
    return [plate.number for plate in ATLAS.plates if any(map(wanted, plate.curves))]


def test_the_layers_are_on_the_plates_where_allen_drew_them():
    assert [plate.number for plate in ATLAS.plates] == list(range(1, 22))
    assert numbers(lambda curve: curve.layer == "SG")[0] == 4
    assert numbers(lambda curve: curve.part == "ventral") == [7, 8, 9, 10, 11]
    assert ATLAS.plate(20).curves == ()
    assert ATLAS.plate(20).roi is None


@pytest.mark.parametrize("plate", ATLAS.plates, ids=lambda plate: plate.number)
def test_curves_are_even_and_lie_in_the_tissue(plate):
    assert 6000 < plate.box.width < 16000
    to_pixels = affine(np.eye(2) / 50, plate.box[:2])
    silhouette = plate.silhouette(to_pixels, (200, 300))
    for curve in plate.curves:
        columns, rows = transform(to_pixels, curve.points).astype(int).T
        assert silhouette[rows, columns].all()
        assert np.diff(arc_lengths(curve.points)) == pytest.approx(25, abs=8)
        assert len(curve.points) == len(curve.half_widths) == len(curve.subfields)
        assert 10 < np.median(curve.half_widths) < 200
        assert curve.subfields[0] <= curve.subfields[-1]


def test_the_region_of_interest_holds_the_dorsal_hippocampus_alone():
    plate = ATLAS.plate(10)
    for curve in plate.curves:
        assert set(plate.roi.contains(curve.points)) == {curve.part == "dorsal"}


def test_a_plate_can_be_left_out():
    fewer = ATLAS.without(6)
    assert len(fewer.plates) == 20
    with pytest.raises(InputError, match="no plate 6"):
        fewer.plate(6)
