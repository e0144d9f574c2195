import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmseg.atlas.packaged import load_atlas
from swarmseg.atlas.plates import Plate
from swarmseg.geometry import affine, rotation, scale_of, transform
from swarmseg.images.reading import read_section
from swarmseg.jobs import drain
from swarmseg.optimize.modified import modified_swarm
from swarmseg.optimize.ring import ring_swarm
from swarmseg.sections.registration import register_plates
from swarmseg.sections.tissue import Tissue, find_tissue

ATLAS = load_atlas()
SHAPE = 320, 320
UM_PER_PIXEL = 60


def register(tissue, plates=ATLAS.plates, optimizer=ring_swarm):
    rng = np.random.default_rng(0)
    return drain(register_plates(tissue, plates, optimizer, rng, particles=12, iterations=40))


def laid(plate, linear):
    """A plate's silhouette as tissue, and the true map from the plate to the image."""
    to_mask = affine(linear / UM_PER_PIXEL, plate.box.centre, np.divide(SHAPE, 2))
    to_section = affine(3 * np.eye(2), target=(500, 70))
    return Tissue(plate.silhouette(to_mask, SHAPE), to_section, True), to_section @ to_mask


def error_um(registration, truth):
    points = np.concatenate([curve.points for curve in registration.plate.curves])
    back = transform(np.linalg.inv(truth) @ registration.to_section, points)
    return np.hypot(*(back - points).T).max()


@given(st.integers(1, 19), st.floats(-np.pi, np.pi), st.booleans(), st.floats(0.9, 1.1))
def test_a_plate_is_recovered_in_any_pose(number, angle, mirrored, stretch):
    tissue, truth = laid(ATLAS.plate(number), rotation(angle, mirrored=mirrored) * [stretch, 1])
    registrations = register(tissue)
    assert abs(min(registrations, key=lambda r: r.cost).plate.number - number) <= 1
    assert error_um(registrations[number - 1], truth) < 250


@pytest.mark.parametrize("optimizer", [ring_swarm, modified_swarm])
def test_the_cost_is_the_squared_difference_of_the_binary_images(optimizer):
    tissue, _ = laid(ATLAS.plate(9), rotation(0.7, mirrored=True))
    plates = [ATLAS.plate(number) for number in (17, 9, 12)]
    for plate, registration in zip(plates, register(tissue, plates, optimizer), strict=True):
        assert registration.plate is plate
        moved = plate.silhouette(np.linalg.inv(tissue.to_section) @ registration.to_section, SHAPE)
        expected = (moved != tissue.mask).sum() / (moved.sum() + tissue.mask.sum())
        assert registration.cost == pytest.approx(expected, abs=0.01)


def test_a_lost_cerebellum_leaves_the_cerebrum_in_place():
    plate = ATLAS.plate(6)
    whole, truth = laid(plate, rotation(2.0))
    cerebrum = Plate(6, (max(plate.outline, key=lambda ring: np.ptp(ring[:, 0])),), ())
    mask = cerebrum.silhouette(np.linalg.inv(whole.to_section) @ truth, SHAPE)
    (registration,) = register(Tissue(mask, whole.to_section, True), [plate])
    assert error_um(registration, truth) < 250


def test_progress_rises_to_the_end():
    tissue, _ = laid(ATLAS.plate(9), np.eye(2))
    rng = np.random.default_rng(0)
    job = register_plates(tissue, ATLAS.plates, ring_swarm, rng, particles=4, iterations=4)
    assert [progress.fraction for progress in job] == [0.25, 0.5, 0.75, 1]


def test_the_floor_on_real_sections(data_dir):
    labels = json.loads((data_dir / "mouse" / "labels.json").read_text())
    near, upright, scale_errors = [], [], []
    for path in sorted((data_dir / "mouse" / "sagittal").iterdir()):
        label = labels[f"sagittal/{path.name}"]
        (tissue,) = find_tissue(read_section(path))
        best = min(register(tissue), key=lambda registration: registration.cost)
        across, down = best.to_section.diagonal()[:2]
        near.append(label["plates"][0] - 1 <= best.plate.number <= label["plates"][1] + 1)
        upright.append(down > 0 and (across > 0) == (label["anterior"] == "left"))
        scale_errors.append(abs(scale_of(best.to_section) * label["um_per_px"] - 1))
    assert sum(near) >= 29
    assert sum(upright) >= 34
    assert np.percentile(scale_errors, 90) < 0.15
