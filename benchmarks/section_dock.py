"""What the Localize dock costs: its time over the headless time, its stalls, and Stop's delay.

    python benchmarks/section_dock.py [IMAGE ...]

It needs a display (`xvfb-run` will do), and takes the simulated section if given no image. The
kernels are warm. Dock and headless runs alternate, on the same section with its pixels decoded.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import napari
import numpy as np
from qtpy.QtCore import QEventLoop, Qt, QTimer

import swarmseg
from napari_swarmseg.dock import PLUGIN, open_dock
from napari_swarmseg.localize import LocalizeDock
from napari_swarmseg.sources import Origin

SETTLING_S = 0.5


def spin(until: Callable[[], bool]) -> float:
    """Run the event loop until a condition holds, and return its longest pause in seconds."""
    loop, timer, beats = QEventLoop(), QTimer(), [time.perf_counter()]

    def beat() -> None:
        beats.append(time.perf_counter())
        if until():
            loop.quit()

    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(beat)
    timer.start(10)
    loop.exec()
    timer.stop()
    return float(np.diff(beats).max())


def spin_for(seconds: float) -> float:
    end = time.perf_counter() + seconds
    return spin(lambda: time.perf_counter() >= end)


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_in_dock(dock: LocalizeDock) -> tuple[float, float]:
    """The time from the click to the result, and the longest stall until it is drawn."""
    start = time.perf_counter()
    stall = max(timed(dock.bar.run.click), spin(lambda: not dock.runner.running))
    elapsed = time.perf_counter() - start
    assert dock.outcome, dock.bar.message.text()
    return elapsed, max(stall, spin_for(SETTLING_S))


def stop_delay(dock: LocalizeDock, after: float) -> float:
    """From when a click on Stop is due, until the dock is ready for another run."""
    due = time.perf_counter() + after
    dock.bar.run.click()
    spin(lambda: time.perf_counter() >= due)
    dock.bar.stop.click()
    assert dock.bar.run.isEnabled()
    delay = time.perf_counter() - due
    spin_for(SETTLING_S)
    return delay


def measure(viewer: napari.Viewer, dock: LocalizeDock, repeats: int) -> str:
    origin = Origin.of(viewer.layers[0])
    locate = partial(swarmseg.locate, origin.section)
    locate()
    headless, docked, stalls = [], [], []
    for _ in range(repeats):
        for layer in list(viewer.layers):  # As in a first run, which has to add its layer.
            if dock.overlays.owns(layer):
                viewer.layers.remove(layer)
        spin_for(SETTLING_S)
        headless.append(timed(locate))
        elapsed, stall = run_in_dock(dock)
        docked.append(elapsed)
        stalls.append(stall)
    alone, in_dock = statistics.median(headless), statistics.median(docked)
    stop = max(stop_delay(dock, share * alone) for share in np.linspace(0.1, 0.9, repeats))
    figures = (f"{figure:.2f}" for figure in (alone, in_dock, in_dock / alone, max(stalls), stop))
    return f"| {origin.name} | {' | '.join(figures)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("images", nargs="*", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    viewer = napari.Viewer()
    viewer.window.resize(1366, 768)
    dock = open_dock(viewer, "Localize")
    print("| Image | Headless (s) | Dock (s) | Ratio | Longest stall (s) | Slowest Stop (s) |")
    print("|---|---|---|---|---|---|")
    for path in arguments.images or [None]:
        viewer.layers.clear()
        if path:
            viewer.open(path, plugin=PLUGIN)
        else:
            viewer.open_sample(PLUGIN, "simulated_section")
        print(measure(viewer, dock, arguments.repeats), flush=True)
    viewer.close()


if __name__ == "__main__":
    main()
