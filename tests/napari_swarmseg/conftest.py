import threading

import pytest
from napari.components import ViewerModel
from npe2 import PluginManifest

from napari_swarmseg.dock import PLUGIN


@pytest.fixture
def plugin(npe2pm):
    """The installed manifest. napari's test fixtures hide every plugin that is not registered."""
    npe2pm.register(PluginManifest.from_distribution(PLUGIN))


@pytest.fixture
def viewer(qapp, plugin):
    """A viewer without a window, which is all that most tests need and far quicker to make."""
    return ViewerModel()


@pytest.fixture
def docked(qtbot, viewer):
    """Makes a dock on `viewer`, and closes it afterwards as napari does."""
    docks = []

    def make(kind):
        docks.append(kind(viewer))
        qtbot.addWidget(docks[-1])
        return docks[-1]

    yield make
    for dock in docks:
        dock.runner.stop()


@pytest.fixture(autouse=True)
def _no_job_outlives_its_test():
    yield
    for thread in threading.enumerate():
        if thread.name == "swarmseg job":
            thread.join(120)
            assert not thread.is_alive()
