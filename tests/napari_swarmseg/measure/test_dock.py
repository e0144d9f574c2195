import csv
from types import SimpleNamespace

import numpy as np
import pytest

from napari_swarmseg.grade.dock import GradeDock
from napari_swarmseg.measure.dock import MeasureDock
from napari_swarmseg.measure.scene import LABELS
from napari_swarmseg.measure.survey import BY_ANIMAL, BY_GROUP
from swarmseg import Study
from tests.drawn_genes import CA1, DENTATE, add_gene


@pytest.fixture
def study(tmp_path):
    study = Study(tmp_path / "study")
    for name, levels in {"a.png": DENTATE, "b.png": CA1, "c.png": DENTATE}.items():
        add_gene(study, name, levels)
    return study


@pytest.fixture
def settle(qtbot):
    def wait(dock):
        qtbot.waitUntil(lambda: not (dock.bench.busy or dock.runner.running), timeout=120_000)

    return wait


@pytest.fixture
def dock(docked, study, settle, qtbot, monkeypatch):
    monkeypatch.setattr("swarmseg.study.measurements.running.map_job", in_one_process())
    dock = docked(MeasureDock)
    dock.show()
    qtbot.waitUntil(lambda: dock.presence.is_in_front)
    dock.open_study(study.folder)
    settle(dock)
    return dock


def in_one_process():
    from swarmseg.batch.engine import map_job

    return lambda *arguments, **options: map_job(*arguments, **options | {"workers": 1})


def drag(dock, start, stop):
    """The images are small enough for their pixels to be the viewer's."""
    event = SimpleNamespace(button=1, modifiers=(), type="mouse_press", position=start[::-1] - 0.5)
    gesture = dock.viewer.mouse_drag_callbacks[-1](dock.viewer, event)
    next(gesture)
    event.type, event.position = "mouse_move", stop[::-1] - 0.5
    next(gesture)
    event.type = "mouse_release"
    next(gesture, None)


def label_at(dock, point):
    return dock.bench.scene.labels.get_value(point[::-1] - 0.5, world=True)


def saved(study, subfield, column):
    with (study.folder / "measurements.csv").open(newline="") as file:
        return next(
            float(row[column])
            for row in csv.DictReader(file)
            if (row["file"], row["subfield"], row["region"]) == ("a.png", subfield, "layer")
        )


def test_a_dragged_border_and_a_stroke_reach_the_labels_and_the_table(dock, study, settle):
    band = dock.bench.look.measurement.bands[0]
    start, length = band.border_points[0], saved(study, "CA1sp", "length_px")
    assert label_at(dock, band.centre[30]) == LABELS["CA1sp"]
    assert "from the atlas" in dock.fields.hint.text()
    drag(dock, start, band.centre[20])
    settle(dock)
    assert label_at(dock, band.centre[30]) == LABELS["CA2sp"]
    assert saved(study, "CA1sp", "length_px") == pytest.approx(20 * band.step, rel=0.01)
    dock.fields.reset.click()
    settle(dock)
    assert saved(study, "CA1sp", "length_px") == length

    dock.fields.paint.click()
    drag(dock, band.centre[30], band.centre[40])
    dock.next.click()
    settle(dock)
    assert saved(study, "CA1sp", "excluded_share") > 0.02
    dock.back.click()
    settle(dock)
    assert label_at(dock, band.centre[30]) == LABELS["painted out"]
    assert "excluded" in dock.fields.table.rows[0][-1]
    dock.fields.restore.click()
    drag(dock, band.centre[30], band.centre[40])
    settle(dock)
    assert saved(study, "CA1sp", "excluded_share") == 0


def test_the_pixel_size_is_asked_once(dock, study, settle):
    assert dock.question.isVisible()
    dock.question.answer.setText("big")
    dock.question.use.click()
    assert "number" in dock.message.text()
    dock.question.answer.setText("8,0 µm")
    dock.question.use.click()
    settle(dock)
    assert saved(study, "DG-sg", "thickness_um") == pytest.approx(64, rel=0.1)
    dock.open_study(study.folder)
    settle(dock)
    assert not dock.question.isVisible()
    dock.form.editors["blades"].click()
    dock.bar.run.click()
    settle(dock)
    assert dock.bench.settings.parameters.pixel_size == 8
    assert "DG-sg supra" in [row[0] for row in dock.fields.table.rows]


def test_measure_all_plots_and_clusters(dock, settle, tmp_path):
    dock.bar.run.click()
    settle(dock)
    assert "2 measured, 1 done before" in dock.message.text()
    assert len(dock.plots.plot.dots["DG-sg", ""]) == 3

    sheet = tmp_path / "sheet.csv"
    sheet.write_text("name\na")
    dock.plots.use_sheet(sheet)
    settle(dock)
    assert "sheet.csv: no row names" in dock.message.text()
    sheet.write_text("file,animal,group\na,m1,wt\nb,m2,ko\nc,m1,wt")
    dock.plots.use_sheet(sheet)
    settle(dock)
    stain = dock.plots.stain.entry()
    assert len(dock.bench.survey.dots(stain, "Mean", BY_ANIMAL)["m1", "DG-sg"]) == 2
    by_group = dock.bench.survey.dots(stain, "Above neuropil", BY_GROUP)
    assert by_group["DG-sg", "wt"] == pytest.approx([0.5], rel=0.1)
    assert by_group["DG-sg", "ko"] == pytest.approx([0.1], rel=0.1)

    dock.genes.run.click()
    settle(dock)
    assert [row[2] for row in dock.genes.table.rows] == ["c.png", "b.png"]
    assert dock.genes.heat_map.isVisible()
    for index in range(dock.tabs.count()):
        dock.tabs.setCurrentIndex(index)
        assert not dock.grab().isNull()
    dock.genes.table.itemActivated.emit(dock.genes.table.topLevelItem(0), 0)
    settle(dock)
    assert dock.section.currentText() == "c.png"


def test_a_missing_image_or_study_is_named(dock, settle, tmp_path):
    (tmp_path / "b.png").unlink()
    dock.next.click()
    settle(dock)
    assert "b.png is missing" in dock.facts.text()
    assert not dock.bench.scene.labels.visible
    assert dock.fields.table.rows == []
    dock.open_study(tmp_path / "nowhere")
    settle(dock)
    assert "no such folder" in dock.message.text()


def test_the_grade_dock_takes_the_canvas_over_cleanly(dock, docked, study, settle, qtbot):
    dock.bench.set_in_front(False)
    mine = dock.viewer.add_image(np.eye(8))
    dock.bench.set_in_front(True)
    settle(dock)
    grade = docked(GradeDock)
    grade.desk.set_in_front(True)
    grade.open_study(study.folder)
    qtbot.waitUntil(lambda: grade.desk.is_seen, timeout=120_000)
    dock.bench.set_in_front(False)
    assert grade.desk.stage.is_on_display
    grade.desk.set_in_front(False)
    assert [layer for layer in dock.viewer.layers if layer.visible] == [mine]
