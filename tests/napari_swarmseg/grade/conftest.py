import numpy as np
import pytest
from PIL import Image
from qtpy.QtCore import QSettings
from qtpy.QtWidgets import QMessageBox

from napari_swarmseg.grade import desk
from napari_swarmseg.grade.dock import GradeDock
from swarmseg.geometry import Box
from swarmseg.images.reading import read_section
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.results import CentreLine, Fit, Localization, Status
from swarmseg.study.folder import Study
from swarmseg.study.geojson import write_geojson

ARC = np.column_stack([np.linspace(40, 120, 200), 60 - 20 * np.sin(np.linspace(0, np.pi, 200))])


def found(confidence, shift=0, status=Status.FOUND):
    arc = np.add(ARC, (shift, 0))
    lines = CentreLine("SP", arc), CentreLine("SG", np.add(arc[50:150], (0, 30)))
    return Fit(status, confidence, Box(shift, 0, shift + 200, 120), 10, lines)


@pytest.fixture
def study(tmp_path):
    """Least confident first: c, b, the slide's section 2, its section 1, a."""
    study = Study(tmp_path / "study")
    study.prepare()
    (tmp_path / "images").mkdir()
    results = {
        "a.png": (found(0.99),),
        "b.png": (found(0.5, status=Status.UNCERTAIN),),
        "c.png": (Fit(Status.NOT_FOUND, 0.1, Box(0, 0, 200, 120)),),
        "slide.png": (found(0.9), found(0.8, shift=200)),
    }
    rng = np.random.default_rng(0)
    for name, fits in results.items():
        path = tmp_path / "images" / name
        Image.fromarray(rng.integers(0, 255, (120, 200 * len(fits)), np.uint8)).save(path)
        localization = Localization(read_section(path).source, LocateParameters(), 0, "0", fits)
        write_geojson(localization, study.record(name))
    return study


@pytest.fixture(autouse=True)
def _own_settings(tmp_path, monkeypatch):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    monkeypatch.setattr(desk, "LOOK_MS", 5)


@pytest.fixture
def answers(monkeypatch):
    """What the user answers to each question, in turn."""
    answers = []
    monkeypatch.setattr(
        QMessageBox, "question", lambda *_: QMessageBox.StandardButton[answers.pop(0)]
    )
    return answers


@pytest.fixture
def settle(qtbot):
    def settle(dock):
        desk = dock.desk

        def is_settled():
            is_over = desk.is_seen or desk.trouble or not (desk.sitting and desk.sitting.entry)
            return bool(is_over) and not desk.is_busy and not dock.runner.running

        qtbot.waitUntil(is_settled, timeout=30_000)

    return settle


@pytest.fixture
def dock(docked, study, settle, qtbot):
    dock = docked(GradeDock)
    with qtbot.waitActive(dock):
        dock.show()
        dock.activateWindow()
    dock.selector.grader.setText("Ada")
    dock.open_study(study.folder)
    settle(dock)
    yield dock
    dock.corrections.finish()
    dock.closed.emit()


@pytest.fixture
def press(dock, qtbot, settle):
    def press(keys):
        for key in keys:
            qtbot.keyClick(dock.focusWidget(), key)
            settle(dock)

    return press


@pytest.fixture
def on_disk(study):
    """Each judgement as (name, grade, note), read afresh."""
    return lambda: sorted((j.name, j.grade, j.note) for j in Study(study.folder).grades)
