"""The deposit at full resolution: denoised, freed of the bias field, and cut to one band."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from swarmseg.colony.presets.tissue.cells import Cells
from swarmseg.colony.presets.tissue.levels import Band
from swarmseg.colony.site import Site
from swarmseg.geometry import Array
from swarmseg.images.window import Window


@dataclass(frozen=True, eq=False)
class BandDeposit:
    site: Site
    cells: Cells
    gains: Array
    """For each cell, what undoes the bias field, or 0 outside the habitat."""
    band: Band
    blur: Array
    """For each axis, the weight of either neighbour in a voxel's denoised value."""

    def __call__(self, window: Window) -> Array:
        values = denoised(self.site, window, self.blur)
        darker, level, brighter = self.band
        constants = [self.cells.black, level, 1 / (level - darker), 1 / (brighter - level)]
        gains = self.cells.spread(self.gains, window)
        _cut_band(values.reshape(-1), gains.reshape(-1), np.array(constants, np.float32))
        return values


def denoised(site: Site, window: Window, blur: Array) -> Array:
    """Intensities mixed with those beside them, which have the weight `blur` on each axis."""
    wider = window.grown(1).clipped(site.volume.frame)
    values, smooth = np.ascontiguousarray(site.read(wider)), np.empty(window.shape, np.float32)
    _blur(values, np.subtract(window.start, wider.start), blur.astype(np.float32), smooth)
    return smooth


@njit(cache=True, nogil=True, fastmath=True)
def _cut_band(values: Array, gains: Array, constants: Array) -> None:
    black, level, rise, fall = constants
    zero, one = np.float32(0), np.float32(1)
    for place in range(len(values)):
        excess = (values[place] - black) * gains[place] - level
        share = max(one - max(-excess * rise, excess * fall), zero)
        values[place] = share if gains[place] > zero else zero


@njit(cache=True, nogil=True, fastmath=True)
def _blur(values: Array, start: Array, blur: Array, smooth: Array) -> None:
    """Fill `smooth`, which begins at `start` in `values`, in one pass."""
    side, centre = blur[2], np.float32(1 - 2 * blur[2])
    row = np.empty(values.shape[2] + 2, np.float32)
    shifted = row[start[2] :]
    for z in range(smooth.shape[0]):
        for y in range(smooth.shape[1]):
            _blur_across(values, start[0] + z, start[1] + y, blur, row)
            for x in range(smooth.shape[2]):
                smooth[z, y, x] = centre * shifted[x + 1] + side * (shifted[x] + shifted[x + 2])


@njit(cache=True, nogil=True, fastmath=True)
def _blur_across(values: Array, z: int, y: int, blur: Array, row: Array) -> None:
    """Fill `row` with one that is blurred along z and y, and has each of its ends twice."""
    depth, height, width = values.shape
    row[:] = 0
    for dz in range(-1, 2):
        for dy in range(-1, 2):
            weight = np.float32(
                (blur[0] if dz else 1 - 2 * blur[0]) * (blur[1] if dy else 1 - 2 * blur[1])
            )
            source = values[min(max(z + dz, 0), depth - 1), min(max(y + dy, 0), height - 1)]
            for x in range(width):
                row[x + 1] += weight * source[x]
    row[0], row[-1] = row[1], row[-2]
