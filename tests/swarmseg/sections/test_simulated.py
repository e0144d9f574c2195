from pathlib import Path

import numpy as np
import pytest

from swarmseg.atlas.packaged import load_atlas
from swarmseg.errors import InputError
from swarmseg.geometry import normals, transform
from swarmseg.images.reading import read_section
from swarmseg.sections.simulated import simulate_section


def grey_at(simulated, points):
    columns, rows = points.astype(int).T
    return simulated.section.read().pixels[rows, columns].mean()


@pytest.mark.parametrize(("stain", "sign"), [("ish", -1), ("nissl", -1), ("fluorescence", 1)])
def test_the_layers_lie_along_the_true_lines(stain, sign):
    simulated = simulate_section(14, pixel_size=20, stain=stain, angle=1.0, mirrored=True)
    assert [line.layer for line in simulated.lines] == ["SP", "SG"]
    for line, half_widths in zip(simulated.lines, simulated.half_widths, strict=True):
        beside = line.points + normals(line.points) * (half_widths[:, None] + 2)
        assert sign * (grey_at(simulated, line.points) - grey_at(simulated, beside)) > 80


def test_the_lines_are_the_plates_curves_slightly_warped():
    simulated = simulate_section(8, pixel_size=40, angle=2.0, mirrored=True)
    for line, curve in zip(simulated.lines, load_atlas().plate(8).curves, strict=True):
        shifts = transform(np.linalg.inv(simulated.to_section), line.points) - curve.points
        assert 0 < np.hypot(*shifts.T).max() < 250


def test_the_seed_decides_the_image():
    first, again, other = (
        simulate_section(seed=seed, pixel_size=60).section.read().pixels for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_an_unknown_plate_is_refused():
    with pytest.raises(InputError, match="no plate 22"):
        simulate_section(22)


def test_the_sample_file_is_the_default_simulation():
    stored = read_section(Path(__file__).parents[3] / "sample_data" / "simulated_section.jpg")
    difference = stored.read(step=4).pixels - simulate_section().section.read(step=4).pixels
    assert abs(difference).mean() < 3
