import numpy as np
import pytest

from napari_swarmseg.colony.dock import ColonyDock
from napari_swarmseg.dock import PLUGIN
from swarmseg.images.volume import Volume
from swarmseg.images.volume_reading import read_volume
from swarmseg.images.volume_writing import write_volume

MAY_COMPILE_MS = 300_000


@pytest.fixture
def bar():
    """A bright bar of 6 × 8 × 24 voxels, in noise."""
    array = np.random.default_rng(0).normal(100, 10, (16, 24, 40)).astype(np.float32)
    array[4:10, 6:14, 5:29] += 600
    return array


@pytest.fixture
def scan(viewer, bar, tmp_path):
    """The bar in a sagittal file with a flipped axis, opened in the viewer."""
    direction = [[0, 0, -1], [1, 0, 0], [0, -1, 0]]
    like = Volume(bar, (1.5, 1, 0.8), origin=(4, 5, 6), direction=direction)
    path = write_volume(tmp_path / "scan.nrrd", bar, like)
    viewer.open(path, plugin=PLUGIN)
    return read_volume(path)


@pytest.fixture
def settle(qtbot):
    def wait(dock):
        errands = dock.readouts, dock.files.errands, dock.truth.errands
        qtbot.waitUntil(
            lambda: not dock.runner.running and not any(each.busy for each in errands),
            timeout=MAY_COMPILE_MS,
        )

    return wait


@pytest.fixture
def dock(docked, settle):
    made = docked(ColonyDock)
    yield made
    made.closed.emit()
    settle(made)


@pytest.fixture
def grow(dock, settle):
    """Places anthills at voxels of the file, runs, and returns the growth, if there is one."""

    def run(*voxels):
        for point in dock.objects.scene().to_points(voxels) if voxels else ():
            dock.anthills.place(point)
        dock.bar.run.click()
        settle(dock)
        return dock.outcome and dock.outcome.growth

    return run
