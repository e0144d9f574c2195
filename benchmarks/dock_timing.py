"""How a dock is timed against the same work done headless."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from qtpy.QtCore import QEventLoop, Qt, QTimer

HEADING = """\
| Image | Headless (s) | Dock (s) | Ratio | Longest stall (s) | Slowest Stop (s) |
|---|---|---|---|---|---|"""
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


def run_in_dock(dock: Any) -> tuple[float, float]:
    """The time from the click to the result, and the longest stall until it is drawn."""
    start = time.perf_counter()
    stall = max(timed(dock.bar.run.click), spin(lambda: not dock.runner.running))
    elapsed = time.perf_counter() - start
    assert dock.outcome, dock.bar.message.text()
    return elapsed, max(stall, spin_for(SETTLING_S))


def stop_delay(dock: Any, after: float) -> float:
    """From when a click on Stop is due, until the dock is ready for another run."""
    due = time.perf_counter() + after
    dock.bar.run.click()
    spin(lambda: time.perf_counter() >= due)
    dock.bar.stop.click()
    assert dock.bar.run.isEnabled()
    delay = time.perf_counter() - due
    spin_for(SETTLING_S)
    return delay


def compare(
    name: str, dock: Any, work: Callable[[], object], repeats: int, reset: Callable[[], object]
) -> str:
    """A row under `HEADING`. Headless and dock runs alternate, and `reset` precedes each pair."""
    work()
    headless, docked, stalls = [], [], []
    for _ in range(repeats):
        reset()
        spin_for(SETTLING_S)
        headless.append(timed(work))
        elapsed, stall = run_in_dock(dock)
        docked.append(elapsed)
        stalls.append(stall)
    alone, in_dock = statistics.median(headless), statistics.median(docked)
    stop = max(stop_delay(dock, share * alone) for share in np.linspace(0.1, 0.9, repeats))
    figures = (f"{figure:.2f}" for figure in (alone, in_dock, in_dock / alone, max(stalls), stop))
    return f"| {name} | {' | '.join(figures)} |"
