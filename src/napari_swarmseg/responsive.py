"""Keeps the window responsive while a worker thread runs Python."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SWITCH_INTERVAL_S = 0.0002
_usual_interval = sys.getswitchinterval()
_lock = threading.Lock()
_workers = 0


@contextmanager
def making_way() -> Iterator[None]:
    """Change two settings of the interpreter for as long as any worker is in this context.

    A frame gives up the GIL at each of its many calls to Qt and OpenGL, and would wait 5 ms to get
    it back each time. And a full collection of napari's objects holds it for a quarter second.
    """
    global _workers
    with _lock:
        _workers += 1
        sys.setswitchinterval(_SWITCH_INTERVAL_S)
        gc.freeze()
    try:
        yield
    finally:
        with _lock:
            _workers -= 1
            if not _workers:
                sys.setswitchinterval(_usual_interval)
                gc.unfreeze()
