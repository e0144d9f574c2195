"""What the Colony dock costs: its time over the headless time, its stalls, and Stop's delay.

    python -m benchmarks.colony_dock [DATA]

It needs a display (`xvfb-run` will do). Without the data folder it runs on a phantom alone. The
kernels are warm, the view is 2D, and the click on the anthill has been made.
"""

import argparse
from functools import partial
from pathlib import Path

import napari

import swarmseg
from benchmarks.dock_timing import HEADING, compare, spin_for
from napari_swarmseg.colony.dock import ColonyDock
from napari_swarmseg.colony.scene import Scene
from napari_swarmseg.dock import PLUGIN, open_dock
from napari_swarmseg.planes import turn_to

CLICKS = {
    "lung/scans/LIDC-IDRI-0001.nii.gz": ("nodule", (90, 366, 315)),
    "brain/brainweb/t1_1mm.nii.gz": ("tissue", (89, 127, 64)),
    "vessels/burgess2014_tgMouse.tif": ("vessel", (6, 70, 27)),
}


def measure(dock: ColonyDock, preset: str, anthill: tuple[int, int, int], repeats: int) -> str:
    scene = Scene.on_display(dock.viewer, dock.image.layer)
    (point,) = scene.to_points(anthill)
    turn_to(dock.viewer, scene.layer, point)
    dock.preset.show_entries({"preset": preset})
    dock.anthills.place(point)
    spin_for(2)
    grow = partial(swarmseg.grow, scene.volume, anthill, preset=preset)
    return compare(f"{scene.volume.name}, {preset}", dock, grow, repeats, lambda: None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    viewer = napari.Viewer()
    viewer.window.resize(1366, 768)
    dock = open_dock(viewer, "Colony")
    print(HEADING)
    viewer.open_sample(PLUGIN, "toroid")
    print(measure(dock, "default", (35, 35, 56), arguments.repeats), flush=True)
    for name, click in CLICKS.items() if arguments.data else ():
        viewer.layers.clear()
        viewer.open(arguments.data / name, plugin=PLUGIN)
        print(measure(dock, *click, arguments.repeats), flush=True)
    viewer.close()


if __name__ == "__main__":
    main()
