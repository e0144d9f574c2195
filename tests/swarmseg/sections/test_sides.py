from dataclasses import replace

import pytest

from swarmseg.atlas.packaged import load_atlas
from swarmseg.geometry import Box
from swarmseg.sections.results import CentreLine, Fit, Status
from swarmseg.sections.sides import with_traced_sides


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
