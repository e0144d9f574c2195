import numpy as np
import pytest

from swarmseg.atlas.drawings import UM_PER_UNIT, measure_plate
from swarmseg.atlas.packaged import load_atlas

DRAWING = """<svg xmlns="http://www.w3.org/2000/svg">
<path structure_id="8" d="M0,0 H3000 V2000 H0 Z"/>
<path structure_id="495" d="M500,460 H1200 V540 H500 Z"/>
<path structure_id="407" d="M1200,460 H2000 V540 H1200 Z"/>
</svg>"""


def test_subfields_join_into_one_curve_from_ca1_to_ca3(tmp_path):
    (tmp_path / "plate.svg").write_text(DRAWING)
    plate = measure_plate(tmp_path / "plate.svg", 4)
    assert plate.box == pytest.approx(np.multiply((0, 0, 3000, 2000), UM_PER_UNIT), abs=30)
    (curve,) = plate.curves
    assert (curve.layer, curve.part) == ("SP", "dorsal")
    assert (curve.subfields[0], curve.subfields[-1]) == ("CA1sp", "CA3sp")
    ends = curve.points[[0, -1]] / UM_PER_UNIT
    np.testing.assert_allclose(ends, [(2000, 500), (500, 500)], atol=60)
    assert np.median(curve.half_widths) / UM_PER_UNIT == pytest.approx(40, abs=8)


@pytest.mark.parametrize("packaged", load_atlas().plates, ids=lambda plate: plate.number)
def test_the_packaged_atlas_is_what_the_drawings_give(data_dir, packaged):
    (path,) = (data_dir / "mouse/atlas/sagittal").glob(f"plate{packaged.number:02}_*.svg")
    measured = measure_plate(path, packaged.number)
    for ring, stored in zip(measured.outline, packaged.outline, strict=True):
        np.testing.assert_allclose(ring, stored, atol=1)
    for curve, stored in zip(measured.curves, packaged.curves, strict=True):
        assert (curve.part, curve.subfields) == (stored.part, stored.subfields)
        np.testing.assert_allclose(curve.points, stored.points, atol=1)
        np.testing.assert_allclose(curve.half_widths, stored.half_widths, atol=1)
