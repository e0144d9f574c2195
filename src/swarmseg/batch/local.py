"""Worker processes on this computer.

Each has a pipe of its own, where an executor's would share a queue. So a crash takes only its own
item along, progress can be told, and a worker whose parent was killed notices and ends.
"""

import logging
import shutil
import signal
import time
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle
from loky.backend import get_context

from swarmseg.batch.attempts import COMPILING, CRASH, POLL_S, News, Work, attempt
from swarmseg.jobs import Job, Progress

_ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in (
        *("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "BLIS_NUM", "VECLIB_MAXIMUM"),
        *("NUMBA_NUM", "ITK_GLOBAL_DEFAULT_NUMBER_OF", "TIFFFILE_NUM"),
    )
}
_TELL_EVERY_S = 0.2


class LocalCrew:
    """Processes start when there is an item for them, also in place of one that died."""

    def __init__(self, work: Work, size: int) -> None:
        self._work, self._size = cloudpickle.dumps(work), size
        self._scratch = TemporaryDirectory(prefix="swarmseg-", ignore_cleanup_errors=True)
        self._workers: list[_Worker] = []

    def size(self) -> int:
        return self._size

    def submit(self, index: int, item: Any) -> None:
        worker = next((each for each in self._workers if each.index is None), None)
        if worker is None:
            worker = _Worker(self._work, Path(self._scratch.name, "compiling.lock"))
            self._workers.append(worker)
        worker.index = index
        with suppress(OSError):  # It has died, as `poll` will find.
            worker.pipe.send(item)

    def poll(self) -> list[tuple[int, News]]:
        wait([worker.pipe for worker in self._workers], POLL_S)
        news: list[tuple[int, News]] = []
        for worker in list(self._workers):
            is_alive = worker.process.is_alive()
            try:
                while worker.pipe.poll():
                    news += worker.tell(worker.pipe.recv())
            except EOFError, OSError:
                is_alive = False
            if not is_alive:
                news += worker.tell(CRASH)
                worker.end()
                self._workers.remove(worker)
        return news

    def close(self) -> None:
        # Workers write no results, so there is nothing to wait for.
        for worker in self._workers:
            worker.process.terminate()
        while self._workers:
            self._workers.pop().end()
        self._scratch.cleanup()


class _Worker:
    def __init__(self, work: bytes, lock: Path) -> None:
        self.index: int | None = None
        # Unlike multiprocessing, loky neither forks this process's threads nor runs its script.
        context = get_context("loky")
        self.pipe, far_end = context.Pipe()
        with far_end:
            self.process = context.Process(
                target=_serve, args=(far_end, work, lock), env=_ONE_THREAD, daemon=True
            )
            self.process.start()

    def tell(self, news: News) -> list[tuple[int, News]]:
        index = self.index
        if not isinstance(news, Progress):
            self.index = None
        return [] if index is None else [(index, news)]

    def end(self) -> None:
        self.pipe.close()
        self.process.terminate()
        self.process.join()


def _serve(pipe: Connection, pickled_work: bytes, lock: Path) -> None:
    """A worker's life. What is slow to import waits until Ctrl+C is left to the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.getLogger().addHandler(logging.NullHandler())  # Decoders remark on damaged files.
    from swarmseg.batch.turns import compiling_in_turn
    from swarmseg.compiling import on_compiling

    def announce() -> None:
        pipe.send(Progress(COMPILING, 0.0))

    work = cloudpickle.loads(pickled_work)
    with suppress(EOFError, ConnectionError), compiling_in_turn(lock), on_compiling(announce):
        while True:
            _run(attempt(work, pipe.recv()), pipe)
    shutil.rmtree(lock.parent, ignore_errors=True)  # The parent was killed, and cannot.


def _run(job: Job[News], pipe: Connection) -> None:
    due = 0.0
    while True:
        try:
            progress = next(job)
        except StopIteration as end:
            return pipe.send(end.value)
        if time.monotonic() >= due:
            pipe.send(Progress(progress.stage, progress.fraction))
            due = time.monotonic() + _TELL_EVERY_S
