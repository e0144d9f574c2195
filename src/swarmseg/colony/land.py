"""The part of the image that a colony knows. It widens as the ants spread."""

from functools import cache
from itertools import product

import numpy as np
from numba import njit

from swarmseg.colony.ants import RIM, Ground
from swarmseg.colony.habitat import Habitat
from swarmseg.colony.terrain import Terrain
from swarmseg.geometry import Array
from swarmseg.images.window import Voxel, Window


class Land:
    """A window's arrays, with a closed rim. A *place* is a flat index into them."""

    def __init__(self, window: Window, terrain: Terrain, habitat: Habitat) -> None:
        self.window = window
        self._terrain, self._habitat = terrain, habitat
        depth = 0 if habitat.volume.frame.shape[0] == 1 else RIM
        self._rimmed = window.grown((depth, RIM, RIM))
        shape = self._rimmed.shape
        self._strides = np.array([shape[1] * shape[2], shape[2], 1])
        self._deposit, self._pheromone = np.zeros((2, *shape), np.float32)
        self._is_open = np.zeros(shape, bool)
        self._narrow = np.zeros((0, 0, 0) if habitat.barrier is None else shape, bool)
        steps, faces, surroundings = _neighbourhood(is_flat=not depth)
        deposit, pheromone, is_open, narrow = (array.reshape(-1) for array in self._arrays)
        self.ground = Ground(
            deposit,
            pheromone,
            is_open,
            narrow,
            steps @ self._strides,
            faces,
            surroundings @ self._strides,
        )

    @property
    def pheromone(self) -> Array:
        return self._pheromone[self.window.within(self._rimmed)]

    def survey(self, part: Window) -> None:
        """Open a part of the window that no ant has seen."""
        where, deposit = part.within(self._rimmed), self._terrain.deposit(part)
        is_open = self._habitat.admits(part) & (deposit >= self._terrain.barren)
        np.copyto(self._deposit[where], deposit, where=is_open)
        self._is_open[where] = is_open
        if self._narrow.size:
            self._narrow[where] = self._habitat.beside_barrier(part)

    def inherit(self, smaller: Land) -> None:
        for own, other in zip(self._arrays, smaller._arrays, strict=True):
            if own.size:
                own[smaller.window.within(self._rimmed)] = other[
                    smaller.window.within(smaller._rimmed)
                ]

    def close(self, voxels: Array) -> None:
        """Shut ants out of those of these (n, 3) voxels that they have not visited."""
        places = self.places(voxels[self.window.holds(voxels)])
        self.ground.is_open[places[self.ground.pheromone[places] == 0]] = False

    def places(self, voxels: Array) -> Array:
        return voxels @ self._strides - self._strides @ self._rimmed.start

    def voxels(self, places: Array) -> Array:
        return _voxels(places, self._rimmed.start, self._rimmed.shape)

    @property
    def _arrays(self) -> tuple[Array, Array, Array, Array]:
        return self._deposit, self._pheromone, self._is_open, self._narrow


@njit(cache=True, nogil=True, error_model="numpy")
def _voxels(places: Array, start: Voxel, shape: Voxel) -> Array:
    """`np.unravel_index` from a corner, at a fraction of its cost."""
    voxels = np.empty((len(places), 3), np.int64)
    for index, place in enumerate(places):
        row, x = divmod(np.uint64(place), np.uint64(shape[2]))
        z, y = divmod(row, np.uint64(shape[1]))
        # One by one: assigning a row takes numba two seconds to compile.
        voxels[index, 0] = start[0] + np.int64(z)
        voxels[index, 1] = start[1] + np.int64(y)
        voxels[index, 2] = start[2] + np.int64(x)
    return voxels


@cache
def _neighbourhood(is_flat: bool) -> tuple[Array, int, Array]:
    """The neighbours, how many of them share a face, and the surroundings: nearest first."""
    span = range(-RIM, RIM + 1)
    offsets = np.array(list(product([0] if is_flat else span, span, span)))
    offsets = offsets[np.argsort((offsets**2).sum(axis=1), kind="stable")]
    return offsets[abs(offsets).max(axis=1) == 1], 4 if is_flat else 6, offsets
