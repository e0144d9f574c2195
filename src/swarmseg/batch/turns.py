"""Lets processes take turns at numba's compiler, so that each kernel is compiled once."""

from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock
from numba.core import event
from numba.core.registry import cpu_target


def compiling_in_turn(lock: Path) -> AbstractContextManager[object]:
    """numba looks into its cache within the turn, and finds there what the others compiled."""
    cpu_target.target_context.refresh()  # Most of the first turn, and all can do it at once.
    return event.install_listener("numba:compiler_lock", _Turn(lock))


class _Turn(event.Listener):
    def __init__(self, lock: Path) -> None:
        self._lock = FileLock(lock)

    def on_start(self, _: event.Event) -> None:
        self._lock.acquire(poll_interval=0.005)

    def on_end(self, _: event.Event) -> None:
        self._lock.release()
