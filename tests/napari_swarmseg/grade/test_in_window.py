"""The dock among napari's own keys, layers and docks."""

from dataclasses import replace

import numpy as np
from napari._app_model import get_app_model
from napari.utils.shortcuts import default_shortcuts
from qtpy.QtCore import QEvent, Qt
from qtpy.QtGui import QKeyEvent
from qtpy.QtWidgets import QApplication, QFileDialog

from napari_swarmseg.dock import open_dock
from napari_swarmseg.keys import Keys
from napari_swarmseg.overlays import Overlays
from napari_swarmseg.planes import Plane
from swarmseg.sections import pipeline
from swarmseg.study.grades import Grade


def test_a_release_and_a_press_at_one_instant_are_a_held_key(dock):
    class Timed(QKeyEvent):
        def timestamp(self):
            return self.at

    pressed = []
    keys = Keys(dock, dock, {"Q": lambda: pressed.append(at)})
    keys.set_enabled(True)
    release, press = QEvent.Type.KeyRelease, QEvent.Type.ShortcutOverride
    for kind, at in (press, 1), (release, 600), (press, 600), (release, 640), (press, 900):
        event = Timed(kind, Qt.Key.Key_Q, Qt.KeyboardModifier.NoModifier)
        event.at = at
        QApplication.sendEvent(dock, event)
        if kind == press:
            keys._shortcuts[0].activated.emit()
    assert pressed == [1, 900]


def test_from_localize_to_a_grade_and_back(
    make_napari_viewer, plugin, qtbot, study, settle, on_disk, answers, monkeypatch
):
    fits = [study.load(name).fits for name in ("c.png", "a.png")]

    def locate_job(section, parameters, seed):
        yield from ()
        return replace(study.load("a.png"), source=section.source, fits=fits.pop())

    def localize_now():
        localize.bar.run.click()
        qtbot.waitUntil(lambda: not localize.runner.running)

    monkeypatch.setattr(pipeline, "locate_job", locate_job)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(study.folder))
    viewer = make_napari_viewer(show=True)
    viewer.window.resize(1366, 700)
    canvas = viewer.window._qt_viewer.canvas.native
    with qtbot.waitActive(canvas.window()):
        canvas.activateWindow()
    image = viewer.add_image(np.eye(200), name="a", units=("um", "um"))
    dock, localize = open_dock(viewer, "Grade"), open_dock(viewer, "Localize")
    dock.selector.grader.setText("Ada")
    localize_now()
    localize.grade.click()
    qtbot.waitUntil(lambda: dock.desk.is_seen, timeout=30_000)
    assert dock.heading.text() == "1 of 1: a"
    assert not image.visible
    assert localize.image.count() == 1
    assert dock.verticalScrollBar().maximum() == dock.horizontalScrollBar().maximum() == 0

    taken = {str(key) for keys in default_shortcuts.values() for key in keys}
    taken |= {str(rule.keybinding) for rule in get_app_model().keybindings}
    taken |= {str(key) for owner in (viewer, image) for key in owner.class_keymap}
    assert {"1", "V"} <= taken
    assert not taken & set(dock.act.by_key)

    canvas.setFocus()
    qtbot.keyClick(canvas, "9")
    settle(dock)
    assert on_disk() == [("a", Grade.GOOD, "")]

    open_dock(viewer, "Localize")
    qtbot.waitUntil(lambda: image.visible)
    qtbot.keyClick(canvas, "u")
    localize_now()
    for answer, said in ("No", "Not saved"), ("Yes", "Saved a.geojson"):
        answers.append(answer)
        localize.save.click()
        qtbot.waitUntil(lambda said=said: said in localize.bar.message.text())
    assert not study.load("a").lines

    viewer.window.remove_dock_widget(dock)
    qtbot.keyClick(canvas, "u")
    assert not dock.desk.is_busy
    assert on_disk() == [("a", Grade.GOOD, "")]
    assert [layer.name for layer in viewer.layers] == ["a", "Centre lines (a)"]


def test_hidden_lines_can_be_replaced_by_fewer(make_napari_viewer):
    viewer = make_napari_viewer()
    plane, overlays = Plane.on_display(viewer, viewer.add_image(np.eye(9))), Overlays(viewer)
    for count, colour in (9, "red"), (3, "blue"):
        overlays.draw_lines(plane, "lines", [np.linspace((0, 0), (8, 8), count)], colour, width=1)
        viewer.layers[-1].visible = False
    overlays.close()
    assert viewer.layers[-1].edge_color.tolist() == [[0, 0, 1, 1]] * 2
