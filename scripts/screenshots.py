"""Rebuild the pictures in docs/images/ from the simulated section, scans and phantom.

It needs a display. Names from `PICTURES` choose some of them:

xvfb-run -s "-screen 0 1366x768x24" python scripts/screenshots.py [NAME]...
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import napari
import numpy as np
from PIL import Image
from qtpy.QtCore import QSettings
from qtpy.QtTest import QTest

import swarmseg
from napari_swarmseg.__main__ import open_viewer
from napari_swarmseg.controls import STEPS_A_SECOND
from napari_swarmseg.dock import PLUGIN, open_dock
from napari_swarmseg.planes import Plane
from swarmseg.geometry import resample
from swarmseg.sections.simulated import simulate_section
from swarmseg.sections.snapshots import FitProgress
from swarmseg.study.nodules.listing import ACCEPT
from swarmseg.study.saving import save

FOLDER = Path(__file__).parents[1] / "docs" / "images"


def wait_until(condition: Callable[[], bool]) -> None:
    while not condition():
        QTest.qWait(20)


def capture(viewer: napari.Viewer, name: str) -> None:
    QTest.qWait(500)
    pixels = viewer.screenshot(canvas_only=False, flash=False)
    Image.fromarray(pixels[..., :3]).save(FOLDER / f"{name}.webp", quality=75, method=6)


def open_alone(viewer: napari.Viewer, sample: str) -> None:
    viewer.layers.clear()
    viewer.open_sample(PLUGIN, sample)
    QTest.qWait(500)
    viewer.reset_view()


def sections(viewer: napari.Viewer) -> None:
    open_alone(viewer, "simulated_section")
    open_dock(viewer, "Localize").speed.slider.setValue(STEPS_A_SECOND.index(40))
    reference = open_dock(viewer, "Reference slice")
    reference.bar.run.click()
    wait_until(lambda: not reference.runner.running)
    capture(viewer, "reference-slice")

    reference.localize.click()
    localize = open_dock(viewer, "Localize")
    wait_until(lambda: not localize.runner.running)
    localize.zoom.click()

    def pause_midway(snapshot: object) -> None:
        if isinstance(snapshot, FitProgress) and snapshot.fraction > 0.28:
            localize.runner.pause()

    localize.runner.progressed.connect(pause_midway)
    localize.bar.run.click()
    wait_until(lambda: localize.runner.paused or not localize.runner.running)
    capture(viewer, "localize")
    localize.runner.stop()


def simulated_study(folder: Path, plates: range, pixel_size: float = 10) -> Path:
    for plate in plates:
        path = folder / f"simulated-{plate}.png"
        simulated = simulate_section(plate, plate, pixel_size=pixel_size)
        Image.fromarray(simulated.section.levels()[0].compute()).save(path)
        section = swarmseg.read_section(path)
        save(swarmseg.locate(section), section, folder / "study")
    return folder / "study"


def grade(viewer: napari.Viewer) -> None:
    viewer.layers.clear()
    with tempfile.TemporaryDirectory() as scratch:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        study = simulated_study(Path(scratch), range(9, 15))
        dock = open_dock(viewer, "Grade")
        dock.selector.grader.setText("demo")
        dock.open_study(study)
        wait_until(lambda: dock.desk.is_seen)
        capture(viewer, "grade")
        viewer.window.remove_dock_widget(dock)


def measure(viewer: napari.Viewer) -> None:
    viewer.layers.clear()
    with tempfile.TemporaryDirectory() as scratch:
        study = simulated_study(Path(scratch), range(12, 15), pixel_size=5)
        swarmseg.measure(study, pixel_size=5, workers=1)
        dock = open_dock(viewer, "Measure")
        dock.open_study(study)
        dock.tabs.setCurrentWidget(dock.profile)
        wait_until(lambda: dock.bench.look is not None and not dock.bench.busy)
        capture(viewer, "measure")
        viewer.window.remove_dock_widget(dock)


def template(viewer: napari.Viewer) -> None:
    viewer.layers.clear()
    dock = open_dock(viewer, "Template")
    with tempfile.TemporaryDirectory() as scratch:
        dock.tracing.autosave = Path(scratch) / "tracings.geojson"
        for seed in range(5):
            made = simulate_section(12 + seed % 2, seed, pixel_size=15)
            pixels = made.section.levels()[0].compute()
            layer = viewer.add_image(pixels, name=f"simulated-{seed}", scale=(15, 15), units="um")
            for line in made.lines:
                dock.tracing.name.setText(line.layer)
                for point in resample(line.points, 12):
                    dock.tracing.click(Plane.on_display(viewer, layer), point)
        dock.bar.run.click()
        wait_until(lambda: not dock.runner.running)
        viewer.reset_view()
        capture(viewer, "template")
    viewer.window.remove_dock_widget(dock)


def colony(viewer: napari.Viewer) -> None:
    open_alone(viewer, "toroid")
    dock = open_dock(viewer, "Colony")
    dock.show_ants.setChecked(True)
    dock.anthills.place(np.array([35, 35, 56]))
    for _ in range(15):
        dock.bar.step.click()
        QTest.qWait(400)
    capture(viewer, "colony")
    dock.runner.stop()


def nodules(viewer: napari.Viewer) -> None:
    open_alone(viewer, "simulated_chest")
    dock = open_dock(viewer, "Nodules")
    dock.bar.run.click()
    wait_until(lambda: not dock.runner.running)
    with tempfile.TemporaryDirectory() as scratch:
        dock.save_to(Path(scratch))
        dock.review.grader.setText("demo")
        dock.review.judge(ACCEPT)
        wait_until(lambda: not dock.review.errands.busy)
        viewer.reset_view()
        capture(viewer, "nodules")


def tissues(viewer: napari.Viewer) -> None:
    open_alone(viewer, "simulated_head")
    dock = open_dock(viewer, "Tissues")
    dock.bar.run.click()
    wait_until(lambda: not dock.runner.running)
    capture(viewer, "tissues")


PICTURES = {
    each.__name__: each for each in (sections, grade, measure, template, colony, nodules, tissues)
}


def main() -> None:
    viewer = open_viewer()
    viewer.window.resize(1280, 680)
    QTest.qWait(500)
    for name in sys.argv[1:] or PICTURES:
        PICTURES[name](viewer)
    viewer.close()


if __name__ == "__main__":
    main()
