"""Colonies find the pure, connected core of each tissue."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage

from swarmseg.brain.grids import coarse_grid, resized
from swarmseg.brain.parameters import TISSUE_NAMES, TISSUES
from swarmseg.brain.scan import Brain
from swarmseg.colony.colony import Colony
from swarmseg.colony.growing import live
from swarmseg.colony.habitat import Habitat
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.terrain import BREAK_EVEN, Terrain
from swarmseg.colony.territory import strongest
from swarmseg.geometry import Array
from swarmseg.images.window import Voxel, Window, as_voxel
from swarmseg.jobs import Job

_CELL_MM = 2.0
_MOST_ANTHILLS, _LEAST_SHARE = 4, 0.1
"""A stretch of a tissue gets an anthill if it has this share of the largest one's size."""
_BARREN = 0.3
_UNBOUNDED = GrowParameters(largest_share=1, largest_size=2**40)
"""The brain's mask is limit enough."""


def core_deposit(
    values: Array, roughness: Array, usable: Array, band: tuple[float, float]
) -> Array:
    """0 outside a band of intensities. Within it, the evener half of the voxels is fertile."""
    is_like = usable & (values > band[0]) & (values < band[1])
    deposit = np.zeros_like(values)
    if (rough := roughness[is_like]).size:
        usual = float(np.median(rough[::7])) + (1e-3 * (band[1] - band[0])) ** 2
        deposit[is_like] = usual / (usual + rough)
    return deposit


def place_anthills(brain: Brain, deposit: Array) -> tuple[Voxel, ...]:
    """One deep in each of the largest fertile stretches, such as the two ventricles."""
    if not deposit.any():
        return ()
    shape, _ = coarse_grid(deposit.shape, brain.sides, _CELL_MM)
    cells = resized(deposit, shape)
    pieces, _ = ndimage.label(cells >= min(BREAK_EVEN, cells.max()), np.ones((3, 3, 3)))
    sizes = np.bincount(pieces[pieces > 0])
    depth, scale = ndimage.uniform_filter(cells, 3) + cells, np.divide(deposit.shape, shape)
    anthills = []
    for piece in np.argsort(-sizes, kind="stable")[:_MOST_ANTHILLS]:
        if sizes[piece] >= _LEAST_SHARE * sizes.max():
            cell = np.array(np.unravel_index((depth * (pieces == piece)).argmax(), cells.shape))
            near = Window.between(cell * scale, np.ceil((cell + 1) * scale))
            anthills.append(_best(near, brain, deposit))
    return tuple(anthills)


def nests_near(anthills: Sequence[Voxel], brain: Brain, deposit: Array) -> list[Voxel]:
    """The best voxel beside each anthill, since a click seldom hits the middle of the cortex."""
    places = (Window.around(np.subtract(each, brain.window.start)) for each in anthills)
    return list(dict.fromkeys(_best(place.grown(1), brain, deposit) for place in places))


def _best(near: Window, brain: Brain, deposit: Array) -> Voxel:
    """On the volume's grid, from a window of the deposit."""
    near = near.clipped(Window.between(0, deposit.shape))
    best = np.unravel_index(deposit[near.slices].argmax(), near.shape)
    return as_voxel(np.add(best, near.start) + brain.window.start)


def core_terrain(brain: Brain, deposit: Array) -> Terrain:
    """One visit closes a voxel, so the pheromone measures the deposit wherever ants get to."""
    return Terrain(
        lambda window: deposit[window.within(brain.window)],
        "a band of even intensity",
        brain.window.start,
        barren=_BARREN,
        visits=1,
    )


def colonize(
    brain: Brain, tissue: str, terrain: Terrain, anthills: Sequence[Voxel], rng: np.random.Generator
) -> Job[Array]:
    """The pheromone that a tissue's colonies leave, over the brain's window."""
    if not anthills:
        return np.zeros(brain.window.shape, np.float32)
    allowed = brain.volume.embedded(brain.window, brain.usable)
    habitat, label = Habitat(brain.volume, allowed), TISSUES.index(tissue) + 1
    colonies: list[Colony] = []
    for anthill, own_rng in zip(anthills, rng.spawn(len(anthills)), strict=True):
        # The first colony is likely to span the brain, and widening step by step is slow.
        first = None if colonies else brain.window
        own = replace(terrain, anthill=anthill, first=first, extent=brain.window)
        colonies.append(Colony(label, own, habitat, _UNBOUNDED, own_rng))
    stage = f"Growing in {TISSUE_NAMES[tissue]}"
    for progress in live(colonies):
        yield replace(progress, stage=stage)
    return strongest(map(Colony.territory, colonies), brain.window)
