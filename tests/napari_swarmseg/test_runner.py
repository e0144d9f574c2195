import threading
from dataclasses import dataclass
from itertools import count

import numba
import pytest
from qtpy.QtCore import QEvent, QObject

from napari_swarmseg.controls import RunBar, SpeedControl
from napari_swarmseg.runner import COMPILING, Runner
from swarmseg.errors import InputError
from swarmseg.jobs import Progress


@dataclass(frozen=True)
class Step(Progress):
    number: int


class Endless:
    """A job that notes how far it came, and whether it was closed."""

    def __init__(self):
        self.steps = 0
        self.closed = threading.Event()

    def __call__(self):
        try:
            for self.steps in count(1):
                yield Progress("between steps", 0.5)
                yield Step("walking", 0.5, self.steps)
        finally:
            self.closed.set()


@pytest.fixture
def runner(qapp):
    runner = Runner()
    yield runner
    runner.stop()


def test_the_job_runs_in_a_worker_and_its_result_arrives_in_the_gui_thread(runner, qtbot):
    def job():
        yield Progress("working", 0)
        return threading.current_thread()

    threads = []
    runner.start(job(), lambda worker: threads.extend([worker, threading.current_thread()]))
    qtbot.waitUntil(lambda: not runner.running)
    assert threads[0] is not threading.main_thread()
    assert threads[1] is threading.main_thread()


def test_every_snapshot_is_recorded_but_only_the_latest_is_drawn(runner, qtbot):
    done, release = threading.Event(), threading.Event()

    def job():
        yield from (Step("walking", 0, number) for number in range(1000))
        done.set()
        release.wait(30)

    recorded, drawn = [], []
    runner.progressed.connect(drawn.append)
    runner.start(job(), print, record=recorded.append)
    done.wait(30)
    qtbot.waitUntil(lambda: bool(drawn))
    release.set()
    assert len(recorded) == 1000
    assert [step.number for step in drawn] == [999]


def test_stop_answers_at_once_and_drops_the_result_of_a_busy_job(runner, qtbot):
    busy, release = threading.Event(), threading.Event()

    def job():
        yield Progress("working", 0)
        busy.set()
        release.wait(30)
        return "late"

    results = []
    runner.start(job(), results.append)
    busy.wait(30)
    runner.stop()
    assert not runner.running
    release.set()
    qtbot.wait(60)
    assert results == []


@pytest.mark.parametrize("hold", [Runner.resume, Runner.pause, lambda r: r.set_step_time(1000)])
def test_a_stopped_job_is_closed_even_if_paused_or_slowed(runner, qtbot, hold):
    job = Endless()
    runner.start(job(), print)
    qtbot.waitUntil(lambda: job.steps > 0, timeout=30_000)
    hold(runner)
    runner.stop()
    assert job.closed.wait(30)


def test_a_job_ends_with_the_window_that_owns_its_runner(qapp, qtbot):
    owner, job = QObject(), Endless()
    Runner(owner).start(job(), print, paused=True)
    qtbot.waitUntil(lambda: job.steps == 1, timeout=30_000)
    owner.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert job.closed.wait(30)


def test_step_takes_one_step_and_resume_goes_on(runner, qtbot):
    job, drawn = Endless(), [None]
    bar = RunBar(runner, "Run", "", print, pausable=True)
    qtbot.addWidget(bar)
    runner.progressed.connect(drawn.append)
    runner.start(job(), print, paused=True)
    for number in (1, 2, 3):
        qtbot.waitUntil(lambda n=number: drawn[-1] == Step("walking", 0.5, n), timeout=30_000)
        assert job.steps == number
        bar.step.click()
    assert bar.pause.text() == "Resume"
    bar.pause.click()
    qtbot.waitUntil(lambda: job.steps > 100)


def test_the_speed_control_changes_the_pace_of_a_running_job(runner, qtbot):
    job, speed = Endless(), SpeedControl(runner)
    qtbot.addWidget(speed)
    runner.set_step_time(1000)
    runner.start(job(), print)
    qtbot.waitUntil(lambda: job.steps > 0, timeout=30_000)
    qtbot.wait(50)
    assert job.steps == 1
    speed.slider.setValue(0)
    speed.slider.setValue(speed.slider.maximum())
    qtbot.waitUntil(lambda: job.steps > 100)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (InputError("<b>a.png</b>: empty"), "<b>a.png</b>: empty"),
        (OSError(28, "No space left on device", "out"), "out: No space left on device"),
        (MemoryError(), "There is not enough memory"),
        (RuntimeError("from ITK"), "Unexpected RuntimeError: from ITK"),
    ],
)
def test_an_error_becomes_a_plain_message(runner, qtbot, error, message):
    def job():
        yield Progress("working", 0)
        raise error

    bar = RunBar(runner, "Run", "", print, pausable=False)
    qtbot.addWidget(bar)
    with qtbot.waitSignal(runner.failed, timeout=30_000):
        runner.start(job(), print)
    assert bar.message.text().startswith(message)
    assert bar.run.isEnabled()


def test_compiling_is_announced(runner, qtbot):
    release = threading.Event()

    def job():
        yield Progress("working", 0.25)
        numba.njit(lambda: 1)()
        release.wait(30)

    drawn = []
    runner.progressed.connect(drawn.append)
    runner.start(job(), print)
    qtbot.waitUntil(lambda: Progress(COMPILING, 0.25) in drawn, timeout=30_000)
    release.set()
