"""Short pieces of work that must not hold up the window, nor be cut off by the next run."""

from collections.abc import Callable, Hashable
from typing import Any

from qtpy.QtCore import QObject, Signal

from napari_swarmseg.runner import Runner
from swarmseg.jobs import Job


class Errands(QObject):
    """Does them in a worker thread, one after another."""

    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: dict[Hashable, tuple[Callable[[], Any], Callable[[Any], object]]] = {}
        self._runner = Runner(self)
        self._runner.failed.connect(self.failed)
        self._runner.failed.connect(self._start_next)

    @property
    def busy(self) -> bool:
        return self._runner.running

    def do[Result](
        self, topic: Hashable, work: Callable[[], Result], then: Callable[[Result], object]
    ) -> None:
        """It replaces a waiting errand of the same topic, so a dragged slider leaves no backlog."""
        self._waiting[topic] = work, then
        self._start_next()

    def _start_next(self) -> None:
        if self.busy or not self._waiting:
            return
        work, then = self._waiting.pop(next(iter(self._waiting)))

        def finish(result: object) -> None:
            self._start_next()
            then(result)

        self._runner.start(_as_job(work), finish)


def _as_job[Result](work: Callable[[], Result]) -> Job[Result]:
    yield from ()
    return work()
