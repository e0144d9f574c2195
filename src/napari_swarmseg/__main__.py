"""Open napari with the docks, and with the given sections or else the simulated one."""

import argparse
from collections.abc import Sequence

import napari
from napari.utils.notifications import show_error

from napari_swarmseg.controls import STEPS_A_SECOND
from napari_swarmseg.dock import PLUGIN, open_dock
from napari_swarmseg.section_layers import PARTICLES


def open_viewer(images: Sequence[str] = ()) -> napari.Viewer:
    viewer = napari.Viewer()
    open_dock(viewer, "Reference slice")
    localize = open_dock(viewer, "Localize")
    for image in images:
        try:
            viewer.open(image, plugin=PLUGIN)
        except (OSError, ValueError) as error:  # napari has refusals of its own.
            show_error(str(error))
    if not images:
        viewer.open_sample(PLUGIN, "simulated_section")
        # At full speed the swarm would settle before a newcomer has seen it.
        localize.speed.slider.setValue(STEPS_A_SECOND.index(40))
        localize.parts[PARTICLES].setChecked(True)
    return viewer


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m napari_swarmseg", description=__doc__)
    parser.add_argument("images", nargs="*", metavar="IMAGE")
    viewer = open_viewer(parser.parse_args().images)
    napari.run()
