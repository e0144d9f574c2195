"""How a dock is timed: its run, the stalls of the window, and Stop."""

import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from qtpy.QtCore import QEventLoop, Qt, QTimer

SETTLING_S = 0.3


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


def settle(dock: Any) -> float:
    """Wait until the dock's threads are idle and it has drawn. Return the longest stall."""

    def is_idle() -> bool:
        is_measuring = hasattr(dock, "bench") and dock.bench.busy
        return not is_measuring and all(t.name != "swarmseg job" for t in threading.enumerate())

    return max(spin(is_idle), spin_for(SETTLING_S))


def run_in_dock(dock: Any) -> tuple[float, float]:
    """The time from the click to the result, and the longest stall until it is drawn."""
    start = time.perf_counter()
    stall = max(timed(dock.bar.run.click), spin(lambda: not dock.runner.running))
    elapsed = time.perf_counter() - start
    return elapsed, max(stall, settle(dock))


def stop_delay(dock: Any, after: float) -> float:
    """From when a click on Stop is due, until the dock is ready for another run."""
    due = time.perf_counter() + after
    dock.bar.run.click()
    spin(lambda: time.perf_counter() >= due)
    dock.bar.stop.click()
    assert dock.bar.run.isEnabled()
    delay = time.perf_counter() - due
    settle(dock)
    return delay
