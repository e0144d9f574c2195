"""One case through one interface."""

import gc
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from benchmarks.interfaces import peers
from benchmarks.interfaces.features import Case, Feature

_MOST_RUNS, _ENOUGH_S = 3, 3.0


def repeated(run: Callable[[], tuple[float, ...]]) -> list[tuple[float, ...]]:
    """The series of each figure that `run` gives."""
    end, runs = time.perf_counter() + _ENOUGH_S, [run()]
    while len(runs) < _MOST_RUNS and time.perf_counter() < end:
        runs.append(run())
    return list(zip(*runs, strict=True))


def medians(run: Callable[[], tuple[float, ...]]) -> list[float]:
    return [statistics.median(series) for series in repeated(run)]


def process(*arguments: object) -> tuple[float, str]:
    """The seconds and the output of a run of Python."""
    start = time.perf_counter()
    run = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"{arguments} failed:\n{run.stderr}")
    return time.perf_counter() - start, run.stdout


def command_once(feature: Feature, case: Case) -> tuple[float]:
    feature.reset(case)
    return process("-m", "swarmseg", *feature.arguments(case))[:1]


def peer_once(feature: Feature, case: Case) -> tuple[float, float]:
    """The seconds of its whole process, and those from the file to the result."""
    seconds, output = process(peers.__file__, feature.peer, case.path, *case.click)
    return seconds, float(output)


def api_once(feature: Feature, case: Case) -> tuple[float, float]:
    """The seconds from the file to the result, and those on an input that is open already."""
    feature.reset(case)
    start = time.perf_counter()
    read = feature.read(case)
    opened = time.perf_counter()
    feature.work(case, read)
    end = time.perf_counter()
    return end - start, end - opened


def api(feature: Feature, case: Case) -> list[float]:
    return medians(lambda: api_once(feature, case))


@cache
def _dock(name: str) -> Any:
    import napari

    from napari_swarmseg.dock import open_dock

    viewer = napari.Viewer()
    viewer.window.resize(1366, 768)
    return open_dock(viewer, name)


def _freshly_shown(feature: Feature, case: Case) -> Any:
    from benchmarks.dock_timing import settle

    dock = _dock(feature.dock)
    dock.viewer.layers.clear()
    gc.collect()
    feature.show(case, dock)
    settle(dock)
    feature.reset(case)
    return dock


def dock_once(feature: Feature, case: Case) -> tuple[float, float]:
    """The seconds and the longest stall, on an image just opened: overlays have to be added."""
    from benchmarks.dock_timing import run_in_dock

    dock = _freshly_shown(feature, case)
    figures = run_in_dock(dock)
    assert feature.has_result(dock), dock.bar.message.text()
    return figures


def _headless_once(feature: Feature, case: Case) -> tuple[float]:
    """On a section of which just as much is decoded as the dock finds."""
    from benchmarks.dock_timing import timed
    from napari_swarmseg.sources import Origin

    section = Origin.of(_freshly_shown(feature, case).viewer.layers[0]).section
    return (timed(lambda: feature.work(case, section)),)


def dock(feature: Feature, case: Case) -> tuple[float, float, float, float | None]:
    """The seconds, the longest stall, the slowest Stop, and a lazy input's headless time."""
    from benchmarks.dock_timing import stop_delay

    times, stalls = repeated(lambda: dock_once(feature, case))
    seconds, stops = statistics.median(times), []
    for share in (0.2, 0.6):
        feature.reset(case)
        stops.append(stop_delay(_dock(feature.dock), share * min(seconds, 2.0)))
    headless = medians(lambda: _headless_once(feature, case))[0] if feature.reads_lazily else None
    return seconds, max(stalls), max(stops), headless
