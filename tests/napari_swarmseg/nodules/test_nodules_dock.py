from pathlib import Path

import numpy as np
import pytest
from qtpy.QtCore import QSettings, Qt
from qtpy.QtTest import QTest

from napari_swarmseg.dock import PLUGIN, open_dock
from napari_swarmseg.nodules.dock import NodulesDock
from napari_swarmseg.nodules.layers import NODULES, STAGES
from swarmseg import read_volume
from swarmseg.study.nodules.listing import ACCEPT
from tests.stand_in_scans import CUBES, column, in_a_folder_of_its_own, run, write_scan  # noqa: F401

MAY_COMPILE_MS = 300_000


@pytest.fixture
def settle(qtbot, tmp_path):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))

    def wait(dock):
        qtbot.wait(10)
        qtbot.waitUntil(
            lambda: not (dock.runner.running or dock.review.errands.busy), timeout=MAY_COMPILE_MS
        )

    return wait


@pytest.fixture
def dock(docked, settle):
    made = docked(NodulesDock)
    yield made
    settle(made)
    made.closed.emit()


def test_the_sample_is_searched_and_a_verdict_asks_for_a_name_and_a_folder(
    viewer, dock, settle, monkeypatch
):
    (image,) = viewer.open_sample(PLUGIN, "simulated_chest")
    dock.bar.run.click()
    dock.bar.stop.click()
    assert dock.case is None
    dock.bar.run.click()
    settle(dock)
    assert all(dock.overlays.find(image, stage).data.any() for stage in STAGES)

    dock.review.judge(ACCEPT)
    assert "your name" in dock.message.text()
    dock.review.grader.setText("Ada")
    run(write_scan("other.nii"), out="taken")
    for folder, said in (None, "your name"), ("taken", "another scan"), ("out", "1 accepted"):
        monkeypatch.setattr(dock, "ask_for_folder", lambda _, at=folder: at and Path(at))
        dock.review.judge(ACCEPT)
        assert said in dock.message.text()
    settle(dock)
    assert column("out/nodules.csv", "accepted_by")[0] == "Ada"


def test_what_is_no_chest_is_refused_with_the_reason(viewer, dock, settle):
    viewer.add_image(np.random.default_rng(0).random((30, 40, 40)), scale=(5, 5, 5))
    dock.bar.run.click()
    settle(dock)
    assert dock.case is None
    assert "Hounsfield" in dock.message.text() or "HU" in dock.message.text()


def test_a_moved_scan_is_asked_for_and_no_other_is_taken(viewer, dock, settle):
    run(write_scan("a.nii", 1))
    Path("a.nii").rename("moved.nii")
    dock.open_results(Path("out"))
    settle(dock)
    viewer.open(write_scan("other.nii", 2), plugin=PLUGIN)
    settle(dock)
    assert dock.case is None
    assert "Open the scan" in dock.message.text()
    viewer.open("moved.nii", plugin=PLUGIN)
    settle(dock)
    assert len(dock.case.findings) == 3


def test_a_commands_results_are_reviewed_by_keys_and_mouse(
    make_napari_viewer, plugin, qtbot, settle
):
    run(write_scan("a.nii", 1), write_scan("b.nii", 2))
    viewer = make_napari_viewer(show=True)
    viewer.window.resize(1366, 700)
    dock = open_dock(viewer, "Nodules")
    review, window = dock.review, viewer.window._qt_window
    review.grader.setText("Ada")
    dock.open_results(Path("out"))
    settle(dock)
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    assert dock.widget().minimumSizeHint().height() <= dock.viewport().height()
    assert dock.widget().minimumSizeHint().width() <= dock.viewport().width()

    review.table.sortByColumn(2, Qt.SortOrder.DescendingOrder)
    largest = review.table.visualItemRect(review.table.topLevelItem(0)).center()
    QTest.mouseClick(review.table.viewport(), Qt.MouseButton.LeftButton, pos=largest)
    scene = dock.case.scene
    in_world = scene.layer.data_to_world(scene.to_points(CUBES[2])[0])
    np.testing.assert_allclose(viewer.dims.point, in_world)
    for key in "90":
        QTest.keyClick(review.table, key)
    settle(dock)
    assert column("out/a/nodules.csv", "review") == ["", "rejected", "accepted"]

    canvas = viewer.window._qt_viewer.canvas.native
    for _ in range(2):  # On a listed finding, and then beside it.
        review.adding.click()
        QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=canvas.rect().center())
        settle(dock)
        viewer.scene.camera.center = scene.layer.data_to_world(scene.to_points((4, 24, 24))[0])[1:]
    assert column("out/a/nodules.csv", "added_by") == ["", "", "", "Ada"]
    assert read_volume("out/a/nodules.nii.gz").array[4, 24, 24] == 4
    assert dock.overlays.find(scene.layer, NODULES).data.max() == 4

    dock.scans.edited.emit("b")
    settle(dock)
    assert (dock.scans.currentText(), review.tally.text()) == ("b", "3 undecided")
    assert scene.layer not in viewer.layers
