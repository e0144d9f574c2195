import os
import subprocess
import sys
import time

import psutil
import pytest

from swarmseg.batch.attempts import COMPILING, CRASH, Failure
from swarmseg.batch.engine import map_job
from swarmseg.batch.pace import Pace
from swarmseg.errors import InputError
from swarmseg.jobs import Progress, drain


def outcomes_of(work, items, **options):
    outcomes = {}
    drain(map_job(work, items, outcomes.__setitem__, **options))
    return outcomes


def process_id():
    def work(item):
        yield Progress("Working", 0.5)
        return os.getpid(), os.environ.get("OPENBLAS_NUM_THREADS")

    return work


def test_each_bad_item_fails_alone(tmp_path):
    def work(item):
        yield Progress("Working", 0.5)
        if item == "unlucky" and not (tmp_path / item).exists():
            (tmp_path / item).touch()
            os._exit(1)
        if item == "deadly":
            os._exit(1)
        if item == "refused":
            raise InputError("it is empty")
        return 1 / item if item == 0 else item * 2

    outcomes = outcomes_of(work, [1, "deadly", "unlucky", "refused", 0, 2], workers=2)
    assert "ZeroDivisionError" in outcomes.pop(0).cause
    assert outcomes == {
        1: 2,
        2: 4,
        "deadly": CRASH,
        "unlucky": "unluckyunlucky",
        "refused": Failure("it is empty"),
    }


def test_only_a_lone_item_is_worked_on_in_this_process(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "7")
    assert outcomes_of(process_id(), [1]) == {1: (os.getpid(), "7")}
    ((process, threads),) = outcomes_of(process_id(), [1, 2], is_due=lambda n: n == 2).values()
    assert (process != os.getpid(), threads) == (True, "1")


def test_closing_ends_busy_workers_and_starts_no_more(tmp_path):
    def work(item):
        (tmp_path / str(os.getpid())).touch()
        yield Progress("Working", 0.5)
        time.sleep(600)

    job = map_job(work, range(10), print, workers=2)
    next(progress for progress in job if progress.fraction == 0.1)
    job.close()
    assert [psutil.pid_exists(int(mark.name)) for mark in tmp_path.iterdir()] == [False, False]


def test_a_script_without_a_guard_runs_once_and_a_kernel_is_compiled_once(tmp_path):
    (tmp_path / "kernel.py").write_text(
        "import numba\n"
        "@numba.njit(cache=True)\n"
        "def double(number): return 2 * number\n"
        "def work(number):\n"
        "    yield from ()\n"
        "    return double(number), sum(double.stats.cache_misses.values())\n"
    )
    (tmp_path / "script.py").write_text(
        "from kernel import work\n"
        "from swarmseg.batch.engine import map_job\n"
        "results = []\n"
        "job = map_job(work, [1, 2], lambda item, result: results.append(result), workers=2)\n"
        f"print({COMPILING!r} in [now.stage for now in job], *map(sum, zip(*results)))\n"
    )
    run = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("True 6 1\n", "")


@pytest.mark.parametrize(
    "options", [{"workers": 0}, {"scheduler": " "}, {"workers": 2, "scheduler": "127.0.0.1:0"}]
)
def test_senseless_options_are_refused(options):
    with pytest.raises(InputError):
        outcomes_of(process_id(), [1, 2], **options)


@pytest.mark.parametrize(
    ("total", "left"),
    [(12, "about 20 s left"), (34, "about 4 min left"), (400, "about 1 h 5 min left")],
)
def test_the_time_left_goes_by_the_pace_since_the_last_pause(total, left):
    times = iter([0, 1000, 1001, 1080])
    pace = Pace(total, lambda: next(times))
    pace.restart(2)
    assert pace.time_left(3) == ""
    assert pace.time_left(10) == left
