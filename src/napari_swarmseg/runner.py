"""Runs a job in a worker thread, and hands the window only what it has time to draw.

The worker never touches Qt: it leaves its latest snapshot in a slot that a timer reads. So a fast
job cannot flood the window, and a job that outlives its dock has nothing left to break.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from qtpy.QtCore import QObject, QTimer, Signal

from napari_swarmseg.responsive import making_way
from swarmseg.errors import InputError
from swarmseg.jobs import Job, Progress

_POLL_MS = 10
_WATCHING_REST_S, _FULL_SPEED_REST_S = 0.04, 0.4
"""Between two frames. Drawing takes time from the job, so at full speed it is done seldom."""

COMPILING = "Compiling for this computer. Only the first run has to wait for this"


class Runner(QObject):
    """One job at a time. Signals and callbacks arrive in the GUI thread.

    A *step* is a snapshot with something to watch: an instance of a subclass of `Progress`.
    """

    changed = Signal()
    """`running` or `paused` changed."""
    progressed = Signal(object)
    """The latest snapshot. Those that came in between are skipped."""
    started = Signal()
    stopped = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._worker: _Worker | None = None
        self._on_result: Callable[[Any], object] | None = None
        self._step_time = 0.0
        self._drawn: Progress | None = None
        self._drawn_at = 0.0
        self._timer = QTimer(self)
        self._timer.setInterval(_POLL_MS)
        self._timer.timeout.connect(self._poll)

    @property
    def running(self) -> bool:
        """True while paused, too."""
        return self._worker is not None

    @property
    def paused(self) -> bool:
        worker = self._worker  # The worker asks too, and may be let go of meanwhile.
        return worker is not None and worker.steps_left is not None

    @property
    def slowed(self) -> bool:
        """Whether there is time to see each step."""
        return bool(self._step_time) or self.paused

    def start[Result](
        self,
        job: Job[Result],
        on_result: Callable[[Result], object],
        *,
        record: Callable[[Progress], object] = lambda snapshot: None,
        paused: bool = False,
    ) -> None:
        """Replace the running job. `record` sees every snapshot, in the worker thread.

        A generator's body runs in the worker, so that is the place for heavy imports.
        A job that starts `paused` waits at its first step.
        """
        self.stop()
        self._worker = _Worker(job, record, self._step_time, 1 if paused else None)
        self._on_result = on_result
        self.destroyed.connect(self._worker.cancel)
        self._timer.start()
        self.changed.emit()
        self.started.emit()
        self._worker.start()

    def stop(self) -> None:
        """Let go of the job at once. Its thread closes it at its next snapshot."""
        if self._worker:
            self._worker.cancel()
            self._release(self._worker)
            self.stopped.emit()

    def pause(self) -> None:
        self._allow(0)

    def step(self) -> None:
        """Take one more step, and pause."""
        self._allow(1)

    def resume(self) -> None:
        self._allow(None)

    def set_step_time(self, seconds: float) -> None:
        """Hold each step for this long. 0 is full speed."""
        self._step_time = seconds
        if self._worker:
            self._worker.pace(seconds)

    def _allow(self, steps: int | None) -> None:
        if self._worker:
            self._worker.allow(steps)
            self.changed.emit()

    def _release(self, worker: _Worker) -> None:
        self.destroyed.disconnect(worker.cancel)
        self._timer.stop()
        self._worker = self._on_result = self._drawn = None
        self.changed.emit()

    def _poll(self) -> None:
        worker, on_result = self._worker, self._on_result
        assert worker
        assert on_result
        if not worker.is_alive():
            self._release(worker)
            if worker.error is None:
                on_result(worker.result)
            else:
                self.failed.emit(worker.error)
            return
        rest = _WATCHING_REST_S if self.slowed else _FULL_SPEED_REST_S
        due = self._drawn is None or time.monotonic() - self._drawn_at >= rest
        if due and (latest := worker.latest) is not self._drawn:
            self._drawn = latest
            self.progressed.emit(latest)
            self._drawn_at = time.monotonic()


class _Worker(threading.Thread):
    def __init__(
        self,
        job: Job[Any],
        record: Callable[[Progress], object],
        step_time: float,
        steps_left: int | None,
    ) -> None:
        super().__init__(name="swarmseg job")
        self._step_time = step_time
        self.steps_left = steps_left
        """None unless paused."""
        self.latest: Progress | None = None
        self.result: Any = None
        self.error: str | None = None
        self._job = job
        self._record = record
        self._cancelled = False
        self._orders = threading.Condition()

    def cancel(self) -> None:
        with self._orders:
            self._cancelled = True
            self._orders.notify()

    def allow(self, steps: int | None) -> None:
        with self._orders:
            self.steps_left = steps
            self._orders.notify()

    def pace(self, step_time: float) -> None:
        with self._orders:
            self._step_time = step_time
            self._orders.notify()

    def run(self) -> None:
        try:
            with closing(self._job), making_way():
                self._drive()
        except StopIteration as end:
            self.result = end.value
        except Exception as error:
            self.error = _plain_message(error)

    def _drive(self) -> None:
        # napari would import pandas in the GUI thread, for the first overlay.
        import pandas  # noqa: F401

        from swarmseg.compiling import on_compiling

        with on_compiling(self._announce_compiling):
            while self._wanted:
                self.latest = snapshot = next(self._job)
                self._record(snapshot)
                if type(snapshot) is not Progress:
                    self._hold_step()

    @property
    def _wanted(self) -> bool:
        # Python waits for this thread before it exits, so a job must notice that too.
        return not self._cancelled and threading.main_thread().is_alive()

    def _announce_compiling(self) -> None:
        self.latest = Progress(COMPILING, self.latest.fraction if self.latest else 0.0)

    def _hold_step(self) -> None:
        with self._orders:
            if self.steps_left:
                self.steps_left -= 1
            if self._step_time and self.steps_left is None and self._wanted:
                self._orders.wait(self._step_time)
            while self.steps_left == 0 and self._wanted:
                self._orders.wait(0.1)


def _plain_message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, InputError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this image."
    logging.getLogger(__name__).error("A job failed", exc_info=error)
    return f"Unexpected {type(error).__name__}: {error}. The details are in Help > Show logs."
