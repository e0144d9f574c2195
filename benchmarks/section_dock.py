"""What the Localize dock costs: its time over the headless time, its stalls, and Stop's delay.

    python -m benchmarks.section_dock [IMAGE ...]

It needs a display (`xvfb-run` will do), and takes the simulated section if given no image. The
kernels are warm. Dock and headless runs alternate, on the same section with its pixels decoded.
"""

import argparse
from functools import partial
from pathlib import Path

import napari

import swarmseg
from benchmarks.dock_timing import HEADING, compare
from napari_swarmseg.dock import PLUGIN, open_dock
from napari_swarmseg.localize import LocalizeDock
from napari_swarmseg.sources import Origin


def measure(viewer: napari.Viewer, dock: LocalizeDock, repeats: int) -> str:
    def remove_overlays() -> None:  # As in a first run, which has to add its layer.
        for layer in list(viewer.layers):
            if dock.overlays.owns(layer):
                viewer.layers.remove(layer)

    origin = Origin.of(viewer.layers[0])
    locate = partial(swarmseg.locate, origin.section)
    return compare(origin.name, dock, locate, repeats, remove_overlays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("images", nargs="*", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    viewer = napari.Viewer()
    viewer.window.resize(1366, 768)
    dock = open_dock(viewer, "Localize")
    print(HEADING)
    for path in arguments.images or [None]:
        viewer.layers.clear()
        if path:
            viewer.open(path, plugin=PLUGIN)
        else:
            viewer.open_sample(PLUGIN, "simulated_section")
        print(measure(viewer, dock, arguments.repeats), flush=True)
    viewer.close()


if __name__ == "__main__":
    main()
