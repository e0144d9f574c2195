"""The coarse grid that tissues are surveyed on: cells of a few voxels each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from swarmseg.colony.site import Site
from swarmseg.geometry import Array
from swarmseg.images.window import Voxel, Window, as_voxel

_SIDE_MM = 2.5
_FEWEST_VOXELS, _MOST_VOXELS = 2, 5
_PIECE = 2**19


@dataclass(frozen=True, eq=False)
class Cells:
    window: Window
    size: Voxel
    """The voxels of a cell."""
    means: Array
    """Over `black`."""
    black: float
    """The intensity of no signal, which a bias field leaves alone."""

    @classmethod
    def around(cls, site: Site, radius: int) -> Self:
        sides, is_long = site.volume.voxel_sides, np.greater(site.volume.frame.shape, 1)
        finest = sides.min(where=is_long, initial=sides.max())
        side = np.clip(_SIDE_MM, _FEWEST_VOXELS * finest, _MOST_VOXELS * finest)
        size = as_voxel(np.where(is_long, np.maximum(1, np.floor(side / sides + 0.5)), 1))
        window = site.around(np.multiply(radius, size))
        shape = as_voxel(np.ceil(np.divide(window.shape, size)))
        means = np.zeros(shape, np.float32)
        cells = cls(window, size, means, 0)
        for piece in Window.between(0, shape).pieces(_PIECE // int(np.prod(size))):
            _average(site.read(cells.voxels(piece)), size, means[piece.slices])
        black = min(float(means.min()), 0)
        return cls(window, size, means - black, black)

    def at(self, voxel: ArrayLike) -> Voxel:
        return as_voxel(np.subtract(voxel, self.window.start) // self.size)

    def voxels(self, cells: Window) -> Window:
        start, stop = np.multiply([cells.start, cells.stop], self.size) + self.window.start
        return Window.between(start, stop).clipped(self.window)

    def spread(self, array: Array, window: Window) -> Array:
        """For each voxel of a window, what an array over the cells holds for its cell."""
        z, y, x = (
            (np.arange(start, stop) - origin) // size
            for start, stop, origin, size in zip(
                window.start, window.stop, self.window.start, self.size, strict=True
            )
        )
        return array[z[0] : z[-1] + 1].take(x, 2).take(y, 1).take(z - z[0], 0)

    @property
    def frame(self) -> Window:
        return Window.between(0, self.means.shape)


@njit(cache=True, nogil=True)
def _average(values: Array, size: Voxel, means: Array) -> None:
    depth, height, width = values.shape
    sums = np.empty(width, np.float32)
    for k in range(means.shape[0]):
        for j in range(means.shape[1]):
            sums[:], rows = 0, 0
            for z in range(k * size[0], min((k + 1) * size[0], depth)):
                for y in range(j * size[1], min((j + 1) * size[1], height)):
                    rows += 1
                    for x in range(width):
                        sums[x] += values[z, y, x]
            for i in range(means.shape[2]):
                start, stop, total = i * size[2], min((i + 1) * size[2], width), 0.0
                for x in range(start, stop):
                    total += sums[np.uint64(x)]
                means[k, j, i] = total / (rows * (stop - start))
