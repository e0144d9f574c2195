"""Where the user lets ants go."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.volume import Volume, cut
from swarmseg.images.window import Voxel, Window


@dataclass(frozen=True, eq=False)
class Habitat:
    """The image, less its NaN voxels, what lies outside `allowed`, and the barrier."""

    volume: Volume
    allowed: Any = None
    barrier: Any = None

    def __post_init__(self) -> None:
        for name, array in (("habitat", self.allowed), ("barrier", self.barrier)):
            check_shape(name, array, self.volume)

    def admits(self, window: Window) -> Array:
        admitted = np.ones(window.shape, bool)
        if np.dtype(self.volume.array.dtype).kind == "f":
            admitted &= np.isfinite(cut(self.volume.array, window))
        if self.allowed is not None:
            admitted &= cut(self.allowed, window) != 0
        if self.barrier is not None:
            admitted &= cut(self.barrier, window) == 0
        return admitted

    def beside_barrier(self, window: Window) -> Array:
        wider = window.grown(1).clipped(self.volume.frame)
        return ndimage.maximum_filter(cut(self.barrier, wider) != 0, 3)[window.within(wider)]

    def check(self, anthill: Voxel) -> None:
        """Raise an `InputError` that says why no colony can start here, if none can."""
        voxel, axes = Window.around(anthill), len(self.volume.shape)
        if not self.volume.frame.holds(anthill):
            size = " × ".join(map(str, self.volume.shape))
            cause = f"outside the image, which has {size} voxels ({', '.join('zyx'[-axes:])})"
        elif self.allowed is not None and not cut(self.allowed, voxel).item():
            cause = "outside the habitat"
        elif self.barrier is not None and cut(self.barrier, voxel).item():
            cause = "on the barrier"
        elif not self.admits(voxel).item():
            cause = "on a voxel that has no value (NaN or infinite)"
        else:
            return
        shown = anthill if anthill[0] else anthill[-axes:]
        raise InputError(f"the anthill {shown} lies {cause}")


def check_shape(name: str, array: Any, volume: Volume) -> None:
    if array is not None and (shape := tuple(np.shape(array))) != volume.shape:
        raise InputError(f"the {name} has shape {shape}, but the image has {volume.shape}")
