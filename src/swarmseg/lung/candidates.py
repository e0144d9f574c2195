"""Colonies nest in what the trees leave, until no voxel qualifies. Each is a candidate."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numba import njit

from swarmseg.colony.habitat import Habitat
from swarmseg.colony.terrain import Terrain
from swarmseg.geometry import Array
from swarmseg.images.window import Voxel, Window
from swarmseg.jobs import Job, Progress
from swarmseg.lung.anthills import SOFT_HU
from swarmseg.lung.chest import Chest
from swarmseg.lung.nests import nest

_RANGE = 2.6
"""How far a colony may go, in scales. This is what cuts a nodule from its vessel or wall."""
_CORE_MM, _CORE = 0.8, 0.7
"""No later colony nests on a territory within so many mm, plus scales, of its anthill."""
_LEAST_CONTRAST_HU = 40
_ANTHILLS_A_SNAPSHOT = 64


@dataclass(frozen=True, eq=False)
class Candidate:
    """All places are on the working grid."""

    centre: Array
    scale: float
    bulge: float
    background: float
    core: float
    """The HU of the lung around it, and of its middle."""
    voxels: Array
    """What its colony filled, shape (n, 3)."""


def nest_candidates(
    chest: Chest, trees: Array, anthills: Array, rng: np.random.Generator
) -> Job[list[Candidate]]:
    """An anthill on a tree wins back the voxels around it, so attached nodules are not lost."""
    image = chest.image.array
    subtracted, whole = (
        Habitat(chest.image, each) for each in (chest.habitat & ~trees, chest.habitat)
    )
    taken, candidates = np.zeros(image.shape, bool), []
    for number, row in enumerate(anthills):
        if not number % _ANTHILLS_A_SNAPSHOT:
            yield Progress("Nesting", number / len(anthills))
        centre, scale, bulge = row[:3], float(row[3]), float(row[4])
        z, y, x = np.rint(centre).astype(int).tolist()
        if taken[z, y, x]:
            continue
        background, core = _levels(image, centre, scale)
        if core - background < _LEAST_CONTRAST_HU:
            continue
        reach = int(_RANGE * scale + 0.5)
        extent = Window(
            (z - reach, y - reach, x - reach), (z + reach + 1, y + reach + 1, x + reach + 1)
        )
        deposit = partial(_deposit, image, centre, scale, background, core)
        terrain = Terrain(deposit, "linear", (z, y, x), extent, extent, barren=0.4, visits=1)
        *_, colony = nest(terrain, whole if trees[z, y, x] else subtracted, rng)
        voxels = colony.claims(with_trail=True)
        if len(voxels):
            _take(taken, voxels, centre, _CORE_MM + _CORE * scale)
            candidates.append(Candidate(centre, scale, bulge, background, core, voxels))
    return candidates


def _deposit(
    image: Array, centre: Array, scale: float, background: float, core: float, window: Window
) -> Array:
    return _linear_within(
        image, window.start, window.shape, centre, _RANGE * scale, background, core
    )


@njit(cache=True, nogil=True, error_model="numpy")
def _linear_within(
    image: Array, start: Voxel, shape: Voxel, centre: Array, radius: float, low: float, high: float
) -> Array:
    """The paper's linear rule, inside a ball."""
    deposit = np.zeros(shape, np.float32)
    for i, j, k in np.ndindex(shape):
        z, y, x = start[0] + i, start[1] + j, start[2] + k
        if (z - centre[0]) ** 2 + (y - centre[1]) ** 2 + (x - centre[2]) ** 2 <= radius**2:
            deposit[i, j, k] = min(max((image[z, y, x] - low) / (high - low), 0), 1)
    return deposit


@njit(cache=True, nogil=True, error_model="numpy")
def _levels(image: Array, centre: Array, scale: float) -> tuple[float, float]:
    """The lung is the darker part of the surroundings, unless a wall leaves little of it."""
    around, darker, core, weights = np.empty(125), 0, 0.0, 0.0
    for index, (i, j, k) in enumerate(np.ndindex(5, 5, 5)):
        value = _nearest(image, centre, 1.2 * scale + 0.8, i - 2, j - 2, k - 2)
        darker += value < -400
        # Kept in order by insertion: `sort` takes numba over a second to compile.
        while index and around[index - 1] > value:
            around[index] = around[index - 1]
            index -= 1
        around[index] = value
        weight = np.exp(-0.5 * ((i - 2) ** 2 + (j - 2) ** 2 + (k - 2) ** 2))
        core += weight * min(_nearest(image, centre, 0.45 * scale, i - 2, j - 2, k - 2), SOFT_HU)
        weights += weight
    return around[max(darker, 12) // 3], core / weights


@njit(cache=True, nogil=True, forceinline=True)
def _nearest(image: Array, centre: Array, step: float, i: int, j: int, k: int) -> float:
    z = min(max(int(centre[0] + step * i + 0.5), 0), image.shape[0] - 1)
    y = min(max(int(centre[1] + step * j + 0.5), 0), image.shape[1] - 1)
    x = min(max(int(centre[2] + step * k + 0.5), 0), image.shape[2] - 1)
    return image[z, y, x]


@njit(cache=True, nogil=True)
def _take(taken: Array, voxels: Array, centre: Array, radius: float) -> None:
    for z, y, x in voxels:
        if (z - centre[0]) ** 2 + (y - centre[1]) ** 2 + (x - centre[2]) ** 2 <= radius**2:
            taken[z, y, x] = True
