"""What the processes that a benchmark starts take together."""

import threading
from contextlib import suppress

import psutil

_EVERY_S = 0.1


class Offspring(threading.Thread):
    """A context that samples this process's descendants."""

    def __init__(self) -> None:
        super().__init__()
        self.peak = 0
        """The most resident memory of all together, in bytes."""
        self.cpu_seconds: dict[int, float] = {}
        """By process id."""
        self._over = threading.Event()

    def __enter__(self) -> Offspring:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self.join()

    def run(self) -> None:
        while not self._over.wait(_EVERY_S):
            with suppress(psutil.NoSuchProcess):
                family = psutil.Process().children(recursive=True)
                self.peak = max(self.peak, sum(each.memory_info().rss for each in family))
                self.cpu_seconds |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
