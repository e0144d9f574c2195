from types import SimpleNamespace

import numpy as np
import pytest

from swarmseg.sections import pipeline
from swarmseg.study.folder import Study


@pytest.fixture
def panel(dock, press, settle):
    """Correcting the second section of the slide."""
    press("kk")
    dock.grades.correct.click()
    settle(dock)
    return dock.corrections


@pytest.fixture
def mouse(dock, viewer):
    """Presses at the first point, moves through the others, and lets go."""

    def mouse(*points, button=1):
        event = SimpleNamespace(button=button, modifiers=(), type="mouse_press")

        def move_to(point):
            event.position = dock.desk.stage.plane.to_world(np.array([point], float))[0]
            event.pos = event.position * viewer.scene.camera.zoom

        move_to(points[0])
        drags = [callback(viewer, event) for callback in viewer.mouse_drag_callbacks]
        steps = [("mouse_press", points[0]), *(("mouse_move", each) for each in points[1:])]
        for event.type, point in [*steps, ("mouse_release", points[-1])]:
            move_to(point)
            for drag in drags:
                next(drag, None)

    return mouse


@pytest.fixture
def save(dock, study, settle):
    def save():
        dock.corrections.save.click()
        settle(dock)
        return study.load("slide.png").fits[1]

    return save


def test_drag_delete_trace_and_go_back(dock, panel, mouse, save, study, settle, press):
    assert len(panel.tool.draft.handle_points) < 20
    mouse((240, 60), (230, 80))
    mouse((280, 70), button=2)
    panel.traces["SG"].click()
    for point in (250, 100), (270, 90), (290, 100), (5, 5):
        mouse(point)
    press("u")
    fit = save()
    assert (fit.correction.by, fit.correction.how) == ("Ada", "dragged, deleted a line, traced")
    ends = [line.points[[0, -1]].round().tolist() for line in fit.lines]
    assert ends == [[[230, 80], [320, 60]], [[250, 100], [290, 100]]]
    assert fit.automatic.lines[0].points[0].tolist() == [240, 60]
    assert study.load("slide.png").fits[0].correction is None
    assert dock.facts.text() == "Corrected by Ada."

    dock.grades.correct.click()
    settle(dock)
    panel.automatic.click()
    assert save().correction is None


def test_no_hippocampus(dock, panel, save):
    panel.absent.click()
    assert not save().lines
    assert "no hippocampus" in dock.facts.text()


def test_run_again_with_a_plate_and_a_region(dock, panel, mouse, save, settle, study, monkeypatch):
    asked = []

    def refit_job(section, number, parameters, seed, trained):
        asked.append((number, parameters.plate, parameters.region))
        yield from ()
        return study.load("a.png").best

    monkeypatch.setattr(pipeline, "refit_job", refit_job)
    panel.plate.setValue(7)
    panel.draw.click()
    mouse((240, 60), (330, 100))
    assert not panel.is_unsaved
    panel.again.click()
    settle(dock)
    assert asked == [(2, 7, (240, 60, 330, 100))]
    assert save().correction.how == "run again with a given plate and region"


def test_the_part_of_a_traced_line_can_be_read(panel):
    assert panel.part.width() > panel.part.fontMetrics().horizontalAdvance("ventral") + 20


def test_an_edit_is_never_lost_silently(dock, panel, mouse, press, answers, study, on_disk, qtbot):
    mouse((240, 60), (230, 80))
    press("8kj")
    assert not on_disk()
    dock.hide()
    qtbot.waitUntil(lambda: not dock.presence.is_in_front)
    dock.show()
    answers += ["Cancel", "Cancel", "Save"]
    dock.open_study(study.folder)
    assert not dock.close()
    assert panel.is_unsaved
    dock.closed.emit()
    assert not answers
    assert study.load("slide.png").fits[1].correction.how == "dragged"


def test_the_correction_of_another_is_not_overwritten(dock, panel, mouse, save, study, settle):
    other, view = Study(study.folder), panel.view
    other.correct(
        view.entry, other.load("a.png").best, "Bo", "", other.open_image(view.localization)
    )
    mouse((240, 60), (230, 80))
    assert save().correction.by == "Bo"
    assert "changed by someone else" in dock.message.text()
    assert panel.is_unsaved
    panel.cancel.click()
    settle(dock)
    assert dock.facts.text() == "Corrected by Bo."
