"""For the places where napari wants an answer at once: readers and samples."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

from qtpy.QtCore import QCoreApplication, QEventLoop

from napari_swarmseg.responsive import making_way


def wait_for[Result](work: Callable[[], Result]) -> Result:
    """Do the work in another thread. The window is redrawn meanwhile, and holds clicks back."""
    with making_way(), ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        while not wait([future], timeout=0.02).done:
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    return future.result()
