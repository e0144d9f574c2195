"""The bronchial and vascular trees, each by a colony from the hilum."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from swarmseg.colony import rules
from swarmseg.colony.colony import Colony
from swarmseg.colony.habitat import Habitat
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.terrain import Terrain
from swarmseg.geometry import Array
from swarmseg.images.window import Voxel, Window, as_voxel
from swarmseg.jobs import Job, Progress
from swarmseg.lung.chest import Chest
from swarmseg.lung.filters import dilated
from swarmseg.lung.nests import nest
from swarmseg.lung.results import LEFT, RIGHT

_HILUM_MM, _ROOT_DEPTH_MM = 50, 6
_VESSEL_CONTRAST_HU, _RAMP_HU = 230, 100
_AIRWAY_EDGES_HU = (-880, -920, -950)
_LEAK = GrowParameters(largest_size=40_000)
"""A bronchial colony that fills 40 ml has leaked into the lung."""
_CYCLES_A_SNAPSHOT = 8


@dataclass(frozen=True, eq=False)
class Hilum:
    lung: Window
    label: int
    voxel: Voxel


def find_hila(chest: Chest) -> list[Hilum]:
    """For each lung, its voxel nearest to where its own middle meets the chest's midline."""
    hila, sparse = [], chest.lungs[::2, ::2, ::2]
    for label in (RIGHT, LEFT):
        if len(voxels := 2 * np.argwhere(sparse == label)):
            target = [*voxels.mean(axis=0)[:2], chest.lungs.shape[2] / 2]
            nearest = voxels[(((voxels - target) * (2, 2, 1)) ** 2).sum(axis=1).argmin()]
            box = Window.around(voxels).grown(_ROOT_DEPTH_MM).clipped(chest.image.frame)
            hila.append(Hilum(box, label, as_voxel(nearest)))
    return hila


def grow_airways(chest: Chest, hila: list[Hilum], rng: np.random.Generator) -> Job[Array]:
    """From where each main bronchus meets its hilum. A colony that leaks tries darker air."""
    image, airways = chest.image.array, chest.trachea.copy()
    lumen = np.argwhere(chest.trachea)
    lumen = lumen[image[*lumen.T] < _AIRWAY_EDGES_HU[1]]
    for number, hilum in enumerate(hila if len(lumen) else ()):
        anthill = as_voxel(lumen[((lumen - hilum.voxel) ** 2).sum(axis=1).argmin()])
        extent = Window.spanning([hilum.lung, Window.around(anthill)])
        for edge in _AIRWAY_EDGES_HU:
            terrain = _terrain(_ramp(image, edge, -_RAMP_HU), "inverse", anthill, extent)
            life = nest(terrain, Habitat(chest.image), rng, _LEAK)
            colony = yield from _watched(life, "Growing the bronchial trees", number / len(hila))
            if not colony.ran_away:
                airways[*colony.claims(with_trail=True).T] = True
                break
    return airways


def grow_vessels(
    chest: Chest, hila: list[Hilum], rng: np.random.Generator
) -> Job[tuple[Array, list[Voxel]]]:
    """The trees and their anthills. Ants may cross the hilum, where arteries and veins meet."""
    image, vessels, anthills = chest.image.array, np.zeros(chest.lungs.shape, bool), []
    for number, hilum in enumerate(hila):
        lung = chest.lungs == hilum.label
        background = np.median(image[::3, ::3, ::3][lung[::3, ::3, ::3]])
        root = Window.around(hilum.voxel).grown(_HILUM_MM).clipped(hilum.lung)
        allowed = lung & chest.interior
        allowed[root.slices] = dilated(lung[root.slices], _ROOT_DEPTH_MM)
        anthill = _thickest(image[root.slices], lung[root.slices], root, hilum.voxel)
        deposit = _ramp(image, background + _VESSEL_CONTRAST_HU, _RAMP_HU)
        terrain = _terrain(deposit, "linear", anthill, hilum.lung, hilum.lung)
        life = nest(terrain, Habitat(chest.image, allowed), rng)
        colony = yield from _watched(life, "Growing the vascular trees", number / len(hila))
        vessels[*colony.claims(with_trail=True).T] = True
        anthills.append(anthill)
    return vessels & chest.interior, anthills


def _thickest(image: Array, lung: Array, root: Window, hilum: Voxel) -> Voxel:
    """The middle of a wide vessel of the lung, near the hilum."""
    inside = lung[::2, ::2, ::2]
    if not inside.any():
        return hilum
    density = ndimage.uniform_filter(image[::2, ::2, ::2].clip(max=0), 3)[inside]
    voxels = 2 * np.argwhere(inside) + root.start
    return as_voxel(voxels[np.argmax(density - 5 * np.linalg.norm(voxels - hilum, axis=1))])


def _ramp(image: Array, edge: float, rise: float) -> Callable[[Window], Array]:
    return lambda window: rules.ramp(image[window.slices], edge - rise, edge + rise)


def _terrain(
    deposit: Callable[[Window], Array],
    rule: str,
    anthill: Voxel,
    extent: Window,
    first: Window | None = None,
) -> Terrain:
    return Terrain(deposit, rule, anthill, first, extent, barren=0.45, visits=1)


def _watched(life: Iterator[Colony], stage: str, fraction: float) -> Job[Colony]:
    for colony in life:
        if not len(colony.population) % _CYCLES_A_SNAPSHOT:
            yield Progress(stage, fraction)
    return colony
