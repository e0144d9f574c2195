"""Notices when numba compiles a kernel, as opposed to loading it from its cache."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from numba.core import event


def on_compiling(announce: Callable[[], None]) -> AbstractContextManager[object]:
    """A context in which `announce` is called whenever a kernel starts to compile."""
    return event.install_listener("numba:compile", _Announcer(announce))


class _Announcer(event.Listener):
    def __init__(self, announce: Callable[[], None]) -> None:
        self._announce = announce

    def on_start(self, _: event.Event) -> None:
        self._announce()

    def on_end(self, _: event.Event) -> None:
        """Whatever the job shows next tells that it is over."""
