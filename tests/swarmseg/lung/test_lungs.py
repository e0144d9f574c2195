import numpy as np
import pytest

from swarmseg import Volume
from swarmseg.jobs import drain
from swarmseg.lung.chest import survey_chest
from swarmseg.lung.grids import labels_on
from swarmseg.lung.results import LEFT, RIGHT

Z, Y, X = np.meshgrid(*(np.arange(-n, n, 2.0) for n in (60, 100, 150)), indexing="ij")


def ball(z, y, x, radius):
    return (Z - z) ** 2 + (Y - y) ** 2 + (X - x) ** 2 < radius**2


def labels_of(density):
    body = np.hypot(Y / 90, X / 140) < 1
    scan = Volume(np.where(body, density, -1000), (2, 2, 2))
    chest = drain(survey_chest(scan))
    return labels_on(scan, chest.placed(chest.lungs))


def test_lungs_that_touch_are_parted_at_their_junction_and_not_at_the_midline():
    is_lung = np.hypot(Y / 60, X / 120) < 1
    labels = labels_of(np.where(is_lung, np.where(X == 14, -700, -850), 40))
    assert np.mean(labels[is_lung & (X < 10)] == RIGHT) > 0.99
    assert np.mean(labels[is_lung & (X > 18)] == LEFT) > 0.99


def test_lungs_as_dark_as_gas_are_known_by_their_vessels():
    is_lung, is_vessel = np.hypot(Y, abs(X) - 65) < 55, (Y % 10 == 0) & (X % 10 == 0)
    labels = labels_of(np.where(is_lung, np.where(is_vessel, -600, -990), 40))
    assert np.mean(labels[is_lung] > 0) > 0.97


def test_a_single_lung_keeps_its_side():
    labels = labels_of(np.where(np.hypot(Y, X - 65) < 55, -850, 40))
    assert np.unique(labels).tolist() == [0, LEFT]


@pytest.mark.parametrize(
    ("solid", "least", "most"),
    [
        pytest.param(ball(0, 50, 65, 10), 0.8, 1, id="a nodule on the pleura"),
        pytest.param(ball(0, 0, 65, 25), 1, 1, id="a mass"),
        pytest.param(ball(-60, 0, 65, 14), 1, 1, id="a nodule that the scan's end cuts"),
        pytest.param(ball(-110, 0, 65, 75) | (Z < -52), 0, 0.3, id="the diaphragm"),
    ],
)
def test_what_the_lung_takes_in(solid, least, most):
    is_lung = np.hypot(Y, abs(X) - 65) < 55
    labels = labels_of(np.where(is_lung & ~solid, -850, 40))
    assert least <= np.mean(labels[solid & is_lung] > 0) <= most
