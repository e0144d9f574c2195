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
from swarmseg.geometry import Array
from swarmseg.images.window import Voxel, Window, as_voxel
from swarmseg.jobs import Job

_CELL_MM = 2.0
_MOST_ANTHILLS, _LEAST_SHARE = 4, 0.1
"""A stretch of a tissue gets an anthill if it has this share of the largest one's size."""
_BARREN = 0.3
_UNBOUNDED = GrowParameters(largest_share=1, largest_size=2**40)
"""The brain's mask is limit enough."""


def place_anthills(brain: Brain, deposit: Array) -> tuple[Voxel, ...]:
    """One deep in each of the largest fertile stretches, such as the two ventricles."""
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
            best = np.unravel_index(deposit[near.slices].argmax(), deposit[near.slices].shape)
            anthills.append(as_voxel(np.add(best, near.start) + brain.window.start))
    return tuple(anthills)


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
    allowed = np.zeros(brain.volume.shape, bool)
    allowed[brain.window.slices] = brain.usable
    habitat, label = Habitat(brain.volume, allowed), TISSUES.index(tissue) + 1
    terrain = replace(terrain, extent=brain.window)
    colonies = [
        Colony(label, replace(terrain, anthill=anthill), habitat, _UNBOUNDED, each)
        for anthill, each in zip(anthills, rng.spawn(len(anthills)), strict=True)
    ]
    stage = f"Growing in {TISSUE_NAMES[tissue]}"
    for progress in live(colonies):
        yield replace(progress, stage=stage)
    pheromone = np.zeros(brain.window.shape, np.float32)
    for territory in map(Colony.territory, colonies):
        part = pheromone[territory.window.within(brain.window)]
        np.maximum(part, territory.pheromone, out=part)
    return pheromone
