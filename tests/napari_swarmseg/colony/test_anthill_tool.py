"""The mouse on a real canvas."""

import numpy as np
from qtpy.QtCore import QPoint, Qt
from qtpy.QtTest import QTest

from napari_swarmseg.dock import open_dock

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


def test_click_drag_and_right_click(make_napari_viewer, plugin, bar, qtbot, settle):
    viewer = make_napari_viewer(show=True)
    viewer.window.resize(1366, 700)
    image = viewer.add_image(bar)
    dock = open_dock(viewer, "Colony")
    anthills, canvas = dock.anthills.of(image), viewer.window._qt_viewer.canvas.native
    qtbot.wait(100)
    viewer.reset_view()
    camera = viewer.scene.camera
    assert dock.widget().minimumSizeHint().height() <= dock.viewport().height()
    assert dock.widget().minimumSizeHint().width() <= dock.viewport().width()

    def at(y, x):
        down, right = np.round(np.subtract((y, x), camera.center[1:]) * camera.zoom).astype(int)
        return canvas.rect().center() + QPoint(right, down)

    QTest.mouseClick(canvas, LEFT, pos=at(9, 10))
    assert anthills.points.tolist() == [[7, 9, 10]]
    centre = camera.center
    QTest.mousePress(canvas, LEFT, pos=at(9, 10))
    for x in (12, 20):
        QTest.mouseMove(canvas, at(11, x))
        qtbot.wait(60)
    QTest.mouseRelease(canvas, LEFT, pos=at(11, 20))
    assert anthills.points.tolist() == [[7, 11, 20]]
    assert camera.center == centre
    QTest.mouseClick(canvas, RIGHT, pos=at(11, 20))
    assert not len(anthills.points)

    viewer.dims.ndisplay = 3
    qtbot.wait(100)
    QTest.mouseClick(canvas, LEFT, pos=at(10, 15))
    ((z, y, x),) = anthills.points
    assert (z in (6, 7), abs(y - 10) <= 1, abs(x - 15) <= 1) == (True, True, True)

    viewer.dims.ndisplay = 2
    dock.limits.paint["Barrier"].click()
    QTest.mouseClick(canvas, LEFT, pos=at(3, 30))
    assert dock.limits.barrier.layer.data.any()
    assert len(anthills.points) == 1
    settle(dock)
    viewer.window.remove_dock_widget(dock)
