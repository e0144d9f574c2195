import numpy as np
import tifffile

from napari_swarmseg.dock import PLUGIN, open_dock
from napari_swarmseg.tour import Tour


def test_each_job_has_a_sample_until_an_image_is_opened(
    make_napari_viewer, plugin, qtbot, tmp_path
):
    viewer = make_napari_viewer(show=True)
    Tour(viewer)
    colony = open_dock(viewer, "Colony")
    qtbot.wait(100)
    colony.speed.slider.setValue(colony.speed.slider.maximum())
    colony.bar.run.click()
    qtbot.waitUntil(lambda: "Dice" in colony.scores.text(), timeout=300_000)
    assert float(colony.scores.text().split()[-1]) > 0.98
    localize = open_dock(viewer, "Localize")
    qtbot.waitUntil(lambda: "section" in localize.image.currentText())

    tifffile.imwrite(tmp_path / "stack.tif", np.random.default_rng(0).random((9, 20, 20)))
    (stack,) = viewer.open(tmp_path / "stack.tif", plugin=PLUGIN)
    assert list(viewer.layers) == [stack]
    qtbot.waitUntil(lambda: not colony.show_ants.isChecked(), timeout=20_000)
    assert colony.image.layer is stack
    qtbot.waitUntil(lambda: not colony.truth.errands.busy)
