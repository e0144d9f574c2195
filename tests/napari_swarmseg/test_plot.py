import numpy as np
import pytest

from napari_swarmseg.plot import CurvePlot


def blue_pixels(plot):
    picture = plot.grab().toImage()
    colours = {
        (x, y): picture.pixelColor(x, y) for x in range(picture.width()) for y in range(25, 100)
    }
    return np.array([at for at, colour in colours.items() if colour.blue() > colour.red() + 120])


@pytest.fixture
def plot(qtbot):
    plot = CurvePlot("cycle", "Nothing yet")
    plot.resize(200, 130)
    qtbot.addWidget(plot)
    return plot


def test_a_rising_curve_rises(plot):
    plot.show_curves({"ants": [(x, 3 * x) for x in range(2000)]})
    assert np.corrcoef(blue_pixels(plot).T)[0, 1] < -0.9


@pytest.mark.parametrize("curve", [[], [(0, 1)], [(0, 1), (1, 1)], [(0, -np.inf), (1, np.nan)]])
def test_a_curve_without_a_range_draws_nothing_inside_the_frame(plot, curve):
    plot.show_curves({"ants": curve})
    assert len(blue_pixels(plot)) == 0


def test_a_curve_breaks_where_it_is_not_known(plot):
    plot.show_curves({"layer": [(x, np.nan if 40 < x < 60 else x) for x in range(100)]})
    assert np.diff(np.unique(blue_pixels(plot)[:, 0])).max() > 20
