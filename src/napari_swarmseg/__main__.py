"""Open napari with the docks, and with the given images or else a sample for each job."""

import argparse
from collections.abc import Sequence

import napari
from napari.utils.notifications import show_error
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QTabWidget

from napari_swarmseg.dock import PLUGIN, open_dock
from napari_swarmseg.sources import VolumeOrigin
from napari_swarmseg.tour import Tour


def open_viewer(images: Sequence[str] = ()) -> napari.Viewer:
    viewer = napari.Viewer()
    # Below the docks, so many tabs would be cut down to a letter or two.
    viewer.window._qt_window.setTabPosition(
        Qt.DockWidgetArea.RightDockWidgetArea, QTabWidget.TabPosition.East
    )
    for name in ("Reference slice", "Localize", "Measure", "Colony", "Nodules", "Tissues"):
        open_dock(viewer, name)
    for image in images:
        try:
            viewer.open(image, plugin=PLUGIN)
        except (OSError, ValueError) as error:  # napari has refusals of its own.
            show_error(str(error))
    if images:
        open_dock(viewer, "Colony" if any(map(VolumeOrigin.of, viewer.layers)) else "Localize")
    else:
        Tour(viewer)
    return viewer


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m napari_swarmseg", description=__doc__)
    parser.add_argument("images", nargs="*", metavar="IMAGE")
    viewer = open_viewer(parser.parse_args().images)
    napari.run()
