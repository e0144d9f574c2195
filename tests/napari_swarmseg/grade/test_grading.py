import threading
from dataclasses import replace

import numpy as np
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QLabel

from napari_swarmseg.browsing.views import Viewfinder
from napari_swarmseg.grade.dock import GradeDock
from napari_swarmseg.grade.selection import Graded, Order
from swarmseg.images.section import Section
from swarmseg.study.folder import Study
from swarmseg.study.geojson import write_geojson
from swarmseg.study.grades import Grade, Gradebook


def visible_text(dock):
    return " ".join(each.text() for each in dock.findChildren(QLabel) if each.isVisible())


def test_keys_grade_skip_go_back_and_undo_in_the_same_layers(dock, press, on_disk, viewer):
    layers = list(viewer.layers)
    press("0k8")
    assert on_disk() == [("c.png", Grade.ERROR, ""), ("slide.png", Grade.PERFECT, "")]
    assert dock.heading.text() == "4 of 5: slide.png, section 1"
    press("j")
    assert "✓" in dock.grades.buttons["8"].text()
    press("uu")
    assert (on_disk(), dock.heading.text()) == ([], "1 of 5: c.png")
    press("9999k")
    assert "You skipped 1" in dock.message.text()
    assert list(viewer.layers) == layers


def test_the_view_is_on_the_lines_of_its_own_section(dock, press, viewer):
    stage = dock.desk.stage
    np.testing.assert_allclose(stage.point_at(viewer.scene.camera.center), (100, 60))
    press("kk")
    np.testing.assert_allclose(stage.point_at(viewer.scene.camera.center), (280, 59), atol=2)
    lines = viewer.layers[-1]
    assert lines.data[:, 0, 1].min() == 239.5
    press("h")
    assert not lines.visible
    press("k")
    assert lines.visible


def test_a_big_image_is_lined_up_and_sharpens_on_zooming(dock, study, settle, qtbot, viewer):
    pixels = np.zeros((1000, 4000), np.uint8)
    pixels[:, 3000:] = 255
    section = Section(pixels)
    write_geojson(replace(study.load("a.png"), source=section.source), study.record("wide"))
    dock.open_study(study.folder, "wide", section)
    settle(dock)
    stage, detail = dock.desk.stage, viewer.layers[1]
    viewer.scene.camera.center = stage.plane.to_world(np.array([[750.0, 125.0]]))[0]
    qtbot.waitUntil(lambda: detail.data.max() == 255)
    edge = detail.data[0, :, 0].argmax()
    assert stage.point_at(detail.data_to_world((0, edge - 0.5)))[0] == 3000


def test_typing_a_note_triggers_no_key_and_moving_on_keeps_it(dock, press, on_disk, qtbot):
    press("n890jku")
    assert (on_disk(), dock.heading.text()) == ([], "1 of 5: c.png")
    dock.setFocus()
    press("k")
    assert (on_disk(), dock.note) == ([("c.png", None, "890jku")], "")
    press("j9nab")
    dock.closed.emit()
    assert on_disk() == [("b.png", None, "ab"), ("c.png", Grade.GOOD, "890jku")]


def test_no_key_grades_an_image_that_is_not_yet_seen(dock, qtbot, settle, on_disk, monkeypatch):
    released, view = threading.Event(), Viewfinder.view
    monkeypatch.setattr(Viewfinder, "view", lambda *both: released.wait(30) and view(*both))
    dock.desk.read_again()
    qtbot.keyClicks(dock, "999")
    qtbot.waitUntil(lambda: dock.facts.text() == "Reading the image…")
    qtbot.keyClicks(dock, "8")
    dock.desk.drawn.connect(lambda: qtbot.keyClicks(dock, "0"))
    released.set()
    settle(dock)
    assert on_disk() == [("c.png", Grade.GOOD, "")]


def test_a_removed_or_covered_picture_comes_back_instead_of_being_graded(
    dock, press, on_disk, viewer
):
    viewer.layers.clear()
    press("8")
    assert (on_disk(), len(viewer.layers)) == ([], 3)
    cover = viewer.add_image(np.eye(9))
    press("8")
    assert (on_disk(), cover.visible) == ([], False)


def test_a_failed_write_says_so_and_stays(dock, press, on_disk, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    dock.grades.note.setText("torn")
    with monkeypatch.context() as patch:
        patch.setattr(Gradebook, "_append", fail)
        press("8")
    assert "not saved" in dock.message.text()
    assert "No space" in dock.message.text()
    press("9")
    assert on_disk() == [("c.png", Grade.GOOD, "torn")]


def test_the_name_is_asked_for_and_remembered(dock, press, on_disk, qtbot, settle, docked):
    dock.selector.grader.clear()
    dock.selector.grader.editingFinished.emit()
    settle(dock)
    press("8")
    assert not on_disk()
    assert dock.selector.grader.hasFocus()
    press(["B", "o", Qt.Key.Key_Return, "8"])
    assert [each.grader for each in dock.desk.sitting.study.grades] == ["Bo"]
    assert docked(GradeDock).selector.grader.text() == "Bo"


def test_a_second_grader_shows_up_but_not_in_blind_mode(dock, study, press, qtbot, settle):
    other = Study(study.folder)
    for entry, grade in zip(dock.desk.sitting.queue, Grade, strict=False):
        other.grade(entry, "<Bo>", grade, "odd")
    dock.tally.heading.click()
    press("890j")
    qtbot.waitUntil(lambda: "&lt;Bo&gt; and Ada: κ 1.00, alike on 3 of 3" in dock.tally.text.text())
    assert "1 (33.3%, 6.1–79.2)" in dock.tally.text.text()
    assert "confidence 0.80, default method. <Bo>: Error (“odd”)" in dock.facts.text()

    dock.selector.graded.show_entry(Graded.ANY)
    dock.selector.blind.click()
    for _ in range(5):
        settle(dock)
        for telltale in ("Bo", "onfidence", "method", "ncertain", "ound", "κ", "plate"):
            assert telltale not in visible_text(dock)
        press("k")
    assert dock.selector.order.findText(Order.LEAST_CONFIDENT) < 0
    assert not dock.selector.status.isVisible()
    assert not dock.bar.report.isEnabled()


def test_missing_images_cannot_be_graded_until_relinked(dock, study, press, settle, on_disk):
    moved = (study.folder.parent / "images").rename(study.folder.parent / "moved")
    dock.open_study(study.folder)
    settle(dock)
    press("8")
    assert "c.png is missing" in dock.facts.text()
    assert dock.bar.relink.isVisible()
    assert not on_disk()
    dock.bar.relink_to(moved)
    settle(dock)
    assert "found again: 4" in dock.message.text()
    press("8")
    assert on_disk()


def test_a_wrong_folder_leaves_the_study_open(dock, tmp_path, settle):
    dock.open_study(tmp_path / "images")
    settle(dock)
    assert "holds no results" in dock.message.text()
    assert dock.heading.text() == "1 of 5: c.png"


def test_the_report_and_the_exports(dock, study, press, settle, monkeypatch):
    opened = []
    monkeypatch.setattr("qtpy.QtGui.QDesktopServices.openUrl", opened.append)
    press("9")
    for button in (dock.bar.export, dock.bar.report):
        button.click()
        settle(dock)
    assert "Ada" in (study.folder / "grades.csv").read_text()
    assert [url.toLocalFile() for url in opened] == [str(study.folder / "report.html")]


def test_a_filter_tells_what_it_hides_and_clearing_it_gives_the_keys_back(
    dock, study, press, settle, on_disk, qtbot
):
    dock.open_study(study.folder, "a.png")
    settle(dock)
    press("8")
    assert "filters hide 4" in dock.message.text()
    dock.selector.name.setFocus()
    press(["x", Qt.Key.Key_Return])
    assert dock.facts.text() == "To see more, clear the name."
    dock.selector.name.setFocus()
    dock.selector.clear_name.click()
    settle(dock)
    assert "Perfect if there is no hippocampus" in dock.facts.text()
    press("0")
    assert on_disk() == [("a.png", Grade.PERFECT, ""), ("c.png", Grade.ERROR, "")]
