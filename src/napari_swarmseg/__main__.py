"""`python -m napari_swarmseg` opens napari with the simulated section and the docks."""

import napari

from napari_swarmseg.dock import PLUGIN, open_dock


def open_viewer() -> napari.Viewer:
    viewer = napari.Viewer()
    for name in ("Reference slice", "Localize"):
        open_dock(viewer, name)
    viewer.open_sample(PLUGIN, "simulated_section")
    return viewer


if __name__ == "__main__":
    viewer = open_viewer()
    napari.run()
