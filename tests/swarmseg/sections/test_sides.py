from dataclasses import replace

import pytest

from swarmseg.atlas.packaged import load_atlas
from swarmseg.geometry import Box
from swarmseg.sections.results import CentreLine, Fit, Status
from swarmseg.sections.sides import with_other_hemisphere, with_traced_sides


def lines_of(plate):
    return [
        CentreLine(c.layer, c.points, c.part, "right" if c.points[:, 0].mean() > 0 else "left")
        for c in plate.curves
    ]


def fit_of(lines, plane):
    return Fit(Status.FOUND, 1, Box(0, 0, 1, 1), lines=tuple(lines), plane=plane)


@pytest.mark.parametrize("plate", [66, 72, 79, 84, 90])
@pytest.mark.parametrize("traced", [slice(-1, None), slice(1, None), slice(None)])
def test_traced_lines_take_the_side_they_lie_on(plate, traced):
    true = lines_of(load_atlas("coronal").doubled.plate(plate))
    lines = true.copy()
    lines[traced] = [replace(line, side=None) for line in true[traced]]
    fit = with_traced_sides(fit_of(lines, "coronal" if traced.start else None))
    assert fit.plane == "coronal"
    assert [line.side for line in fit.lines] == [line.side for line in true]


@pytest.mark.parametrize("plate", [5, 8, 14])
def test_a_traced_sagittal_hippocampus_has_no_side(plate):
    lines = [replace(line, side=None) for line in lines_of(load_atlas().plate(plate))]
    fit = with_traced_sides(fit_of(lines, None))
    assert (fit.plane, {line.side for line in fit.lines}) == (None, {None})


@pytest.mark.parametrize("lean", [-0.02, 0.02])
def test_a_hemisphere_traced_in_a_section_on_its_side_takes_the_free_name(lean):
    true = lines_of(load_atlas("coronal").doubled.plate(72))
    lines = [
        replace(
            e, points=e.points @ [[lean, 1], [-1, lean]], side=e.side.replace("left", "") or None
        )
        for e in true
    ]
    fit = with_traced_sides(fit_of(lines, "coronal"))
    assert [line.side for line in fit.lines] == [line.side for line in true]


@pytest.mark.parametrize(("left", "sides"), [(0, {"left", "right"}), (-9000, {"right"})])
def test_a_fit_in_a_region_keeps_the_hemisphere_outside_it(left, sides):
    plate = load_atlas("coronal").plate(72)
    new, earlier = (fit_of(lines_of(each), "coronal") for each in (plate, plate.doubled))
    fit = with_other_hemisphere(new, earlier, Box(left, -9000, 9000, 9000))
    assert {line.side for line in fit.lines} == sides
    assert [line for line in fit.lines if line.side == "right"] == list(new.lines)
