"""The docks with stand-ins for the core's jobs. `test_window.py` runs the real ones."""

import threading
from types import SimpleNamespace

import numpy as np
import pytest
from qtpy.QtCore import QPoint, QPointF, Qt
from qtpy.QtGui import QWheelEvent
from qtpy.QtWidgets import QWidget

from napari_swarmseg.localize import LocalizeDock
from napari_swarmseg.reference_slice import ReferenceSliceDock
from swarmseg.atlas.packaged import load_atlas
from swarmseg.errors import InputError
from swarmseg.geometry import Box, affine
from swarmseg.sections import pipeline
from swarmseg.sections.results import CentreLine, Fit, Localization, PlateMatch, Ranking, Status
from swarmseg.sections.snapshots import FitProgress, SwarmView

POINTS = np.array([[10.5, 20.5], [30.5, 25.5], [40.5, 35.5]])
LINES = CentreLine("SP", POINTS), CentreLine("SG", POINTS + 5)
BOX = Box(0, 0, 80, 60)


@pytest.fixture
def core(monkeypatch):
    """Jobs that note their parameters. The fit flies for as long as `flying` is set."""
    core = SimpleNamespace(
        asked=[],
        flying=threading.Event(),
        fits=(Fit(Status.FOUND, 0.9, BOX, 10, LINES, plane="sagittal"),),
        error=None,
        sections=1,
    )

    def locate_job(section, parameters, seed):
        core.asked.append(parameters)
        view = SwarmView(LINES, (POINTS + 1, POINTS + 2), (POINTS + 3,), (BOX.corners,))
        yield FitProgress("fitting", 0.5, 1.0, lambda: view)
        while core.flying.is_set():
            yield FitProgress("fitting", 0.5, 2.0, lambda: view)
        if core.error:
            raise core.error
        return Localization(section.source, parameters, seed, "0", core.fits)

    def ranking_job(section, parameters):
        core.asked.append(parameters)
        yield from ()
        to_section = affine(np.eye(2) / 200)
        matches = tuple(
            PlateMatch(load_atlas().plate(n), n / 100, 0.5, 0.5, to_section, Box(n, 5, 40, 30))
            for n in (9, 12, 14)
        )
        return (Ranking(BOX, matches, "sagittal"),) * core.sections

    monkeypatch.setattr(pipeline, "locate_job", locate_job)
    monkeypatch.setattr(pipeline, "ranking_job", ranking_job)
    return core


@pytest.fixture
def image(viewer):
    return viewer.add_image(np.zeros((60, 80)), name="a")


@pytest.fixture
def run(qtbot):
    def run(dock):
        dock.bar.run.click()
        qtbot.waitUntil(lambda: not dock.runner.running, timeout=30_000)

    return run


@pytest.fixture
def in_flight(core, image, docked, qtbot, viewer):
    """Localize in mid-run, with all its overlays on show."""
    dock = docked(LocalizeDock)
    dock.speed.slider.setValue(4)
    for box in dock.parts.values():
        box.setChecked(True)
    core.flying.set()
    dock.bar.run.click()
    qtbot.waitUntil(lambda: len(names(viewer)) == 3, timeout=30_000)
    return dock


def names(viewer):
    """Those of the layers that show something."""
    return [layer.name for layer in viewer.layers if len(layer.data)]


def test_without_an_image_the_dock_says_what_to_do(docked, viewer):
    dock = docked(LocalizeDock)
    assert "Open a section first" in dock.bar.message.text()
    assert not dock.bar.run.isEnabled()
    viewer.add_image(np.zeros((60, 80)))
    assert "Press Localize" in dock.bar.message.text()
    assert dock.bar.run.isEnabled()
    assert not dock.save.isEnabled()


def test_scrolling_the_dock_changes_no_option(docked, qapp):
    dock = docked(LocalizeDock)
    dock.seed.setValue(5)
    at, down = QPointF(5, 5), QPoint(0, -120)
    plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    for widget in (dock.speed.slider, dock.seed, dock.form.editors["method"]):
        qapp.sendEvent(widget, QWheelEvent(at, at, QPoint(), down, *plain, False))
    assert dock.speed.slider.value() == dock.speed.slider.maximum()
    assert (dock.seed.value(), dock.form.value().method) == (5, "default")


def test_a_finished_run_leaves_only_its_result(in_flight, core, viewer, qtbot):
    assert names(viewer) == ["a", "Swarm (a)", "Centre lines (a)"]
    assert len(viewer.layers[1].data) == 2 * 2 + 2 + 3 * 8
    in_flight.parts["Bounds"].setChecked(False)
    qtbot.waitUntil(lambda: len(viewer.layers[1].data) == 2 * 2 + 2)
    core.flying.clear()
    qtbot.waitUntil(in_flight.save.isEnabled)
    qtbot.waitUntil(lambda: names(viewer) == ["a", "Centre lines (a)"])
    assert tuple(viewer.layers[-1].data[0, 0]) == (20, 10)
    assert in_flight.bar.message.text() == "Found: sagittal plate 10, confidence 0.90."
    (curve,) = in_flight.plot.curves.values()
    assert tuple(curve[0]) == (1, 1.0)


def test_stop_leaves_no_model_that_could_pass_for_a_result(in_flight, viewer, qtbot):
    in_flight.bar.stop.click()
    assert in_flight.bar.message.text() == "Stopped."
    assert not in_flight.save.isEnabled()
    qtbot.waitUntil(lambda: names(viewer) == ["a"])


def test_an_error_is_shown_and_leaves_no_model(in_flight, core, viewer, qtbot):
    core.error = InputError("a.png: damaged")
    core.flying.clear()
    qtbot.waitUntil(lambda: names(viewer) == ["a"])
    assert in_flight.bar.message.text() == "a.png: damaged"


def test_closing_the_dock_stops_the_run(in_flight, viewer):
    frame = QWidget()
    in_flight.setParent(frame)
    in_flight.setParent(None)
    assert not in_flight.runner.running
    assert names(viewer) == ["a"]


@pytest.mark.parametrize("selected", [slice(1), slice(None)], ids=["image", "all"])
def test_removing_the_image_stops_the_run(in_flight, viewer, qtbot, selected):
    viewer.layers.selection = set(viewer.layers[selected])
    viewer.layers.remove_selected()
    assert not in_flight.runner.running
    qtbot.waitUntil(lambda: len(viewer.layers) == 0)
    assert "Open a section first" in in_flight.bar.message.text()


def test_removing_an_overlay_does_not(in_flight, core, viewer, qtbot):
    viewer.layers.remove("Centre lines (a)")
    core.flying.clear()
    qtbot.waitUntil(lambda: names(viewer) == ["a", "Centre lines (a)"])


def test_finding_nothing_clears_the_earlier_result(core, image, docked, run, viewer, qtbot):
    dock = docked(LocalizeDock)
    run(dock)
    core.fits = (Fit(Status.NOT_FOUND, 0.1, BOX),)
    run(dock)
    assert dock.bar.message.text().startswith("No hippocampus found.")
    assert not dock.zoom.isEnabled()
    qtbot.waitUntil(lambda: names(viewer) == ["a"])


def test_a_bad_option_is_named_and_keeps_the_result(core, image, docked, run, qtbot):
    dock = docked(LocalizeDock)
    run(dock)
    qtbot.keyClicks(dock.form.editors["plate"], "999")
    run(dock)
    assert dock.bar.message.text().startswith("Plate: ")
    assert len(core.asked) == 1
    assert dock.save.isEnabled()


def test_options_and_results_stay_with_their_image(core, image, docked, run, viewer, qtbot):
    dock = docked(LocalizeDock)
    qtbot.keyClicks(dock.form.editors["plate"], "7")
    run(dock)
    viewer.add_image(np.zeros((60, 80)), name="b")
    assert dock.image.currentText() == "b"
    assert not dock.save.isEnabled()
    run(dock)
    viewer.layers.selection.active = image
    assert [asked.plate for asked in core.asked] == [7, None]
    assert dock.outcome.localization.source.name == "a"
    assert dock.given.text() == "Given: Plate 7"


def test_only_a_choice_pins_a_plate(core, image, docked, run, viewer):
    reference, localize = docked(ReferenceSliceDock), docked(LocalizeDock)
    run(reference)
    second = reference.table.topLevelItem(1)
    assert [second.text(column) for column in range(4)] == ["12", "0.120", "0.500", "0.310"]
    run(localize)
    reference.table.setCurrentItem(second)
    assert tuple(viewer.layers["Plate (a)"].data[-4 * 8, 0]) == (4.5, 11.5)
    run(localize)
    run(reference)
    assert reference.table.selectedItems()[0].text(0) == "12"
    localize.reset.click()
    assert reference.table.selectedItems() == []
    run(localize)
    assert [asked.plate for asked in core.asked] == [None, None, 12, None, None]
    assert {asked.region for asked in core.asked} == {None}


def test_on_a_slide_a_plate_is_pinned_for_one_section(core, image, docked, run):
    core.sections = 2
    reference, localize = docked(ReferenceSliceDock), docked(LocalizeDock)
    run(reference)
    reference.table.setCurrentItem(reference.table.topLevelItem(2))
    run(localize)
    assert (core.asked[-1].plate, core.asked[-1].region) == (14, (14, 5, 40, 30))
    assert reference.table.selectedItems()[0].text(0) == "14"


def test_a_drawn_region_reaches_a_dock_that_is_opened_later(core, image, docked, run, viewer):
    image.scale = 2, 2
    reference = docked(ReferenceSliceDock)
    callbacks = list(viewer.mouse_drag_callbacks)
    reference.draw.click()
    event = SimpleNamespace(type="mouse_press", position=(79, 59), pos=np.array([0, 0]))
    drag = viewer.mouse_drag_callbacks[-1](viewer, event)
    next(drag)
    event.type, event.position, event.pos = "mouse_move", (19, 999), np.array([50, -50])
    next(drag)
    assert not viewer.scene.camera.mouse_pan
    event.type = "mouse_release"
    next(drag, None)
    assert viewer.scene.camera.mouse_pan
    assert viewer.mouse_drag_callbacks == callbacks
    assert "Region (a)" in names(viewer)
    run(docked(LocalizeDock))
    assert core.asked[-1].region == (30, 10, 80, 40)


def test_a_ranking_names_its_plane_and_goes_when_another_is_chosen(
    core, image, docked, run, viewer
):
    reference = docked(ReferenceSliceDock)
    run(reference)
    assert reference.bar.message.text().startswith("Sagittal plates")
    reference.request.enter("fit.optimizer", "genetic")
    assert reference.table.matches
    reference.request.enter("plane", "coronal")
    assert not reference.table.matches
    assert names(viewer) == ["a"]


def test_a_plate_without_a_hippocampus_cannot_be_chosen(docked):
    table, plates = docked(ReferenceSliceDock).table, map(load_atlas("coronal").plate, (12, 70))
    table.show_matches([PlateMatch(each, 0.1, 0.5, 0.5, np.eye(3), BOX) for each in plates])
    assert [table.topLevelItem(row).isDisabled() for row in (0, 1)] == [True, False]
