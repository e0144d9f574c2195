"""Time the Grade dock: from a key to the next fit on the screen, and opening a big study.

usage: python -m benchmarks.grade_dock IMAGE [--look SECONDS] [--records COUNT]

It needs a display (`xvfb-run` will do). IMAGE is graded as it is, and enlarged to 105 megapixels.
The grader looks at each fit for `--look` seconds. The files are in the system's cache.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import napari
from qtpy.QtCore import QSettings
from qtpy.QtTest import QTest

import swarmseg
from benchmarks.dock_timing import spin, spin_for, timed
from benchmarks.enlarging import enlarge
from napari_swarmseg.dock import open_dock
from napari_swarmseg.grade.dock import GradeDock
from napari_swarmseg.keys import GRADE_KEYS
from swarmseg.study.folder import Study
from swarmseg.study.geojson import write_geojson
from swarmseg.study.grades import Grade

FITS = 16


def study_of_copies(image: Path, folder: Path) -> Path:
    """Each copy has another length, so that it has to be decoded by itself."""
    localization, study = swarmseg.locate(swarmseg.read_section(image)), Study(folder)
    study.prepare()
    for number in range(FITS):
        copy = folder / f"{number}{image.suffix}"
        copy.write_bytes(image.read_bytes() + bytes(number))
        source = swarmseg.read_section(copy).source
        write_geojson(replace(localization, source=source), study.record(copy.name))
    return folder


def multiplied(folder: Path, count: int) -> Path:
    """With half of the fits graded by someone else."""
    study, record = Study(folder), next(folder.glob("*.geojson"))
    for number in range(count - FITS):
        shutil.copy(record, study.record(f"copy {number}"))
    for entry in study.listing().entries[::2]:
        study.grades.add(entry, "other", Grade.GOOD)
    return folder


def until_drawn(dock: GradeDock, action) -> tuple[float, float]:
    """The seconds until the next fit is on the screen, and the longest stall."""
    drawn: list[float] = []
    connection = dock.desk.drawn.connect(lambda: drawn.append(time.perf_counter()))
    start = time.perf_counter()
    stall = max(timed(action), spin(lambda: bool(drawn) or time.perf_counter() > start + 60))
    dock.desk.drawn.disconnect(connection)
    assert drawn, dock.message.text()
    return drawn[0] - start, stall


def measure(name: str, dock: GradeDock, folder: Path, look: float) -> str:
    opening, _ = until_drawn(dock, lambda: dock.open_study(folder))
    delays, stalls = [], []
    for _ in range(FITS - 1):
        stalls.append(spin_for(look))
        delay, stall = until_drawn(dock, lambda: QTest.keyClick(dock, GRADE_KEYS[Grade.GOOD]))
        delays.append(delay)
        stalls.append(stall)
    figures = opening, statistics.median(delays), max(delays), max(stalls)
    return f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("image", type=Path)
    parser.add_argument("--look", type=float, default=1.5)
    parser.add_argument("--records", type=int, default=20_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        enlarge(arguments.image, root / "big.jpg")
        studies = {
            arguments.image.name: study_of_copies(arguments.image, root / "plain"),
            "105 megapixels": study_of_copies(root / "big.jpg", root / "big"),
            f"{arguments.records:,} records": multiplied(
                study_of_copies(arguments.image, root / "many"), arguments.records
            ),
        }
        viewer = napari.Viewer()
        viewer.window.resize(1366, 768)
        dock = open_dock(viewer, "Grade")
        dock.selector.grader.setText("benchmark")
        dock.tally.heading.setChecked(True)
        dock.window().activateWindow()
        spin_for(1)
        print("| Study | Open (s) | Median key (s) | Slowest key (s) | Longest stall (s) |")
        print("|---|---|---|---|---|")
        for name, folder in studies.items():
            print(measure(name, dock, folder, arguments.look), flush=True)
        viewer.close()


if __name__ == "__main__":
    main()
