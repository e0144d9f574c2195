"""`python -m napari_swarmseg` opens napari with the simulated section and the docks."""

import napari

from napari_swarmseg.controls import STEPS_A_SECOND
from napari_swarmseg.dock import PLUGIN, open_dock
from napari_swarmseg.section_layers import PARTICLES


def open_viewer() -> napari.Viewer:
    viewer = napari.Viewer()
    open_dock(viewer, "Reference slice")
    localize = open_dock(viewer, "Localize")
    # At full speed the swarm would settle before a newcomer has seen it.
    localize.speed.slider.setValue(STEPS_A_SECOND.index(40))
    localize.parts[PARTICLES].setChecked(True)
    viewer.open_sample(PLUGIN, "simulated_section")
    return viewer


if __name__ == "__main__":
    viewer = open_viewer()
    napari.run()
