"""A fan of rays from one point: the image in log-polar cells.

A cell is a shell along a ray. Shells widen in step with their radius, so a mass and a speck look
alike, only shifted. The rays have a cube's symmetry, so flipping or swapping axes changes nothing.
All offsets are (z, y, x), in mm.
"""

from itertools import product

import numpy as np
from numba import njit

from swarmseg.geometry import Array

SHELLS, INNERMOST, REACH = 24, 1.0, 40.0
SAMPLES_A_CELL = 3
_RAYS_AN_EDGE = 5
_LOG_STEP = float(np.log(REACH / INNERMOST)) / (SHELLS - 1)


def _cube_of_rays() -> tuple[Array, Array]:
    """Directions through a lattice on a cube's surface, and each lattice point's ray."""
    lattice = np.array(list(product(np.linspace(-1, 1, _RAYS_AN_EDGE), repeat=3)))
    on_surface = abs(lattice).max(axis=1) == 1
    points = np.tan(lattice[on_surface] * np.pi / 4)
    numbers = (np.cumsum(on_surface) - 1).reshape((_RAYS_AN_EDGE,) * 3)
    return points / np.linalg.norm(points, axis=1, keepdims=True), numbers


def _offsets(shells: Array) -> Array:
    return INNERMOST * np.exp(_LOG_STEP * shells)[:, None, None] * DIRECTIONS


DIRECTIONS, _RAY_AT = _cube_of_rays()
RAYS = len(DIRECTIONS)
CELLS = _offsets(np.arange(SHELLS))
"""The cells' centres, shape (shells, rays, 3)."""
CELL_VOLUMES = 4 * np.pi / RAYS * _LOG_STEP * np.linalg.norm(CELLS, axis=-1) ** 3
SAMPLES = _offsets((np.arange(SHELLS * SAMPLES_A_CELL) + 0.5) / SAMPLES_A_CELL - 0.5)
"""Where the image is read: more finely than the cells, so that a thin gap is seen."""


@njit(cache=True, nogil=True)
def cells_around(offsets: Array) -> tuple[Array, Array]:
    """For (n, 3) points, the eight cells around each, and their weights in an interpolation."""
    cells = np.empty((len(offsets), 8), np.int32)
    weights = np.empty((len(offsets), 8), np.float32)
    below, beyond = np.empty(3, np.int64), np.empty(3)
    for point, offset in enumerate(offsets):
        face = 0
        for axis in (1, 2):
            if abs(offset[axis]) > abs(offset[face]):
                face = axis
        depth = max(abs(offset[face]), 1e-9)
        for axis in range(3):
            if axis == face:  # Across the cube's face, the corners differ in shell instead.
                radius = np.sqrt(offset[0] ** 2 + offset[1] ** 2 + offset[2] ** 2)
                place, last = np.log(max(radius / INNERMOST, 1)) / _LOG_STEP, SHELLS - 1
            else:
                last = _RAYS_AN_EDGE - 1
                place = (0.5 + np.arctan(offset[axis] / depth) * 2 / np.pi) * last
            below[axis] = min(int(place), last - 1)
            beyond[axis] = min(place - below[axis], 1)
        side = (_RAYS_AN_EDGE - 1) * (offset[face] > 0)
        for corner in range(8):
            weight, lattice, shell = 1.0, 0, 0
            for axis in range(3):
                step = corner >> axis & 1
                weight *= beyond[axis] if step else 1 - beyond[axis]
                index = below[axis] + step
                if axis == face:
                    shell, index = index, side
                lattice = lattice * _RAYS_AN_EDGE + index
            cells[point, corner] = shell * RAYS + _RAY_AT.flat[lattice]
            weights[point, corner] = weight
    return cells, weights
