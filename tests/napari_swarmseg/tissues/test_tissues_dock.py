from pathlib import Path

import numpy as np
import pytest

import swarmseg
from napari_swarmseg.dock import PLUGIN
from napari_swarmseg.scans.scene import Scene
from napari_swarmseg.tissues.dock import TissuesDock
from swarmseg import Volume, read_volume, write_volume
from swarmseg.brain.simulated import simulated_head
from tests.stand_in_scans import column, in_a_folder_of_its_own  # noqa: F401

MAY_COMPILE_MS = 300_000


@pytest.fixture(scope="module")
def head():
    return simulated_head(spacing=(3, 3, 3))


@pytest.fixture
def dock(docked):
    made = docked(TissuesDock)
    yield made
    made.closed.emit()


@pytest.fixture
def settle(qtbot, dock):
    return lambda: qtbot.waitUntil(
        lambda: not (dock.runner.running or dock.errands.busy), timeout=MAY_COMPILE_MS
    )


def test_masks_and_an_anthill_on_a_sagittal_file_give_the_headless_result(
    viewer, dock, head, settle
):
    like = Volume(head.volume.array, (3, 3, 3), direction=[[0, 0, -1], [1, 0, 0], [0, -1, 0]])
    lesion = np.zeros(like.shape, bool)
    lesion[34:36, 30:32, 20:22] = True
    soft = np.where(head.mask, 1, 0.1).astype(np.float32)
    image, mask, lesions = (
        viewer.open(write_volume(f"{name}.nii", array, like), plugin=PLUGIN)[0]
        for name, array in (("t1", like.array), ("mask", soft), ("lesion", lesion))
    )
    dock.image.choose(image)
    dock.brain.choose(mask)
    dock.lesions.choose(lesions)
    voxel = np.argwhere(head.fractions[2] == 1)[5000].tolist()
    dock.anthills.tissue.setCurrentIndex(3)
    dock.anthills.place(Scene.on_display(viewer, image).to_points(voxel)[0])
    dock.bar.run.click()
    settle()
    assert set(dock.readings.plot.curves) == {"Voxels", "CSF", "GM", "WM"}
    assert dock.readings.volumes["lesion"].text() == "0.2"

    parts = swarmseg.tissue_fractions(
        read_volume("t1.nii"), head.mask, lesions=lesion, anthills={"wm": [voxel]}
    )
    scene, shown = dock.result.scene, dock.overlays.find(image, "GM")
    for at in np.argwhere(parts.gm > 0)[::4000]:
        inside = np.rint(shown.world_to_data(image.data_to_world(scene.to_points(at)[0])))
        assert shown.data[*inside.astype(int)] == parts.gm[*at]
    dock.save_to(Path("out"))
    settle()
    np.testing.assert_array_equal(read_volume("out/wm.nii.gz").array, parts.wm)

    Path("mine").mkdir()
    Path("mine/volumes.csv").write_text("mine")
    dock.save_to(Path("mine"))
    settle()
    assert "Not saved" in dock.message.text()
    assert Path("mine/volumes.csv").read_text() == "mine"


def test_the_samples_pheromone_shows_while_it_grows_and_goes_with_stop(viewer, dock, qtbot):
    (image,) = viewer.open_sample(PLUGIN, "simulated_head")

    def is_marked():
        layer = dock.overlays.find(image, "CSF pheromone")
        return layer is not None and layer.data.any()

    dock.speed.slider.setValue(3)
    dock.runner.progressed.connect(lambda _: is_marked() and dock.runner.pause())
    dock.bar.run.click()
    qtbot.waitUntil(lambda: dock.runner.paused, timeout=MAY_COMPILE_MS)
    dock.bar.stop.click()
    assert not is_marked()
    assert not dock.save.isEnabled()


def test_a_scale_without_a_unit_gives_no_millilitres(viewer, dock, head, settle):
    viewer.add_image(head.volume.array * head.mask, scale=(3, 3, 3))
    dock.bar.run.click()
    settle()
    dock.save_to(Path("out"))
    settle()
    assert (dock.readings.unit.text(), column("out/volumes.csv", "wm_ml")) == ("voxels", [""])
