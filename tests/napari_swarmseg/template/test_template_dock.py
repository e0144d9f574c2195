from dataclasses import replace

import numpy as np
import pytest
from qtpy.QtWidgets import QFileDialog

from napari_swarmseg.planes import Plane
from napari_swarmseg.template import tracing_panel
from napari_swarmseg.template.dock import TRIAL, TemplateDock
from swarmseg.atlas.trained import read_trained_atlas
from tests.drawn_bands import NAME, in_pixels, picture


@pytest.fixture
def make(docked, monkeypatch, tmp_path):
    monkeypatch.setattr(tracing_panel, "autosave_folder", lambda: tmp_path / "autosave")
    return lambda: docked(TemplateDock)


def trace(dock, count):
    dock.tracing.name.setText(NAME)
    for n in range(count):
        line = in_pixels(turn=n, swing=0.9 + 0.05 * n)
        layer = dock.viewer.add_image(picture(line), name=f"s{n}", scale=(15, 15), units="um")
        for point in line[:: (-1) ** n * 18]:
            dock.tracing.click(Plane.on_display(dock.viewer, layer), point)


def press(qtbot, dock, button):
    button.click()
    qtbot.waitUntil(lambda: not dock.runner.running, timeout=120_000)
    return dock.bar.message.text()


def test_trace_train_adjust_try_and_save(qtbot, make, tmp_path):
    dock = make()
    assert "at least 5 tracings" in press(qtbot, dock, dock.bar.run)
    trace(dock, 5)
    assert "on 5 tracings" in press(qtbot, dock, dock.bar.run)

    before = dock.matrices.atlas
    for text, cause in (("99999", "between L and U"), ("x", "not a number")):
        dock.matrices.table.item(2, 0).setText(text)
        assert cause in dock.bar.message.text()
        assert dock.matrices.atlas == before
    dock.matrices.table.item(2, 3).setText("123,5")
    assert not dock.matrices.figure.grab().isNull()

    assert press(qtbot, dock, dock.trial).startswith("Found")
    assert len(dock.overlays.find(dock.request.layer, TRIAL).data)
    dock.save_to(tmp_path / "a.json")
    saved = read_trained_atlas(dock.request.entries["atlas"])
    assert saved.plates[0].curves[0].displacement[2][0] == 123.5


def test_no_click_is_lost(qtbot, make):
    dock = make()
    trace(dock, 2)
    panel = dock.tracing
    panel.delete.click()
    assert list(panel.book.tracings) == ["s0"]
    panel.undo.click()
    panel.undo.click()
    assert len(panel.book.tracings["s1"].strokes[0].points) == 11

    later = make()
    for _ in range(2):
        later.tracing.add_from([panel.autosave])
        qtbot.waitUntil(lambda: not later.runner.running, timeout=60_000)
    assert [len(each.strokes[0].points) for each in later.tracing.book.finished] == [12, 11]


def test_the_image_that_takes_the_clicks_is_the_one_on_show(make, viewer):
    dock = make()
    trace(dock, 2)
    first, second = viewer.layers["s0"], viewer.layers["s1"]
    dock.request.choose(first)
    assert second.visible
    dock.tracing.trace.click()
    assert (first.visible, second.visible) == (True, False)
    dock.request.choose(second)
    assert (first.visible, second.visible) == (False, True)


def test_the_list_and_not_the_message_names_what_was_left_out(qtbot, make):
    dock = make()
    trace(dock, 6)
    book = dock.tracing.book.tracings
    for label, each in book.items():
        book[label] = replace(each, level=20 if label == "s2" else 3)
    assert press(qtbot, dock, dock.bar.run).endswith("level: 1, marked in the list.")
    rows = [dock.tracing.list.item(row).text() for row in range(6)]
    assert [row for row in rows if row.startswith("Left out")] == [f"Left out: s2: {NAME}"]


def test_a_name_typed_without_a_suffix_gets_one(make, monkeypatch, tmp_path):
    monkeypatch.setattr(QFileDialog, "exec", lambda box: not box.selectFile(str(tmp_path / "mine")))
    dock = make()
    trace(dock, 1)
    dock.tracing.save.click()
    assert (tmp_path / "mine.geojson").exists()


def test_the_last_stack_can_be_removed(make):
    dock = make()
    dock.viewer.add_image(np.zeros((5, 20, 20)))
    dock.viewer.layers.clear()
    assert dock.request.layer is None
