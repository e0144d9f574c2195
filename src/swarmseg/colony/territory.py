"""The pheromone that one label's colonies left, and the mask that is read out of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from swarmseg.colony.terrain import BREAK_EVEN, CEILING
from swarmseg.geometry import Array
from swarmseg.images.window import Voxel, Window


@dataclass(frozen=True, eq=False)
class Territory:
    label: int
    window: Window
    pheromone: Array
    anthills: tuple[Voxel, ...]
    keeps_islands: bool

    def mask_at(self, threshold: float) -> Array:
        """The voxels with this share of the ceiling, less islands that lie off the anthills.

        Islands are judged at break-even or below, so that a higher threshold only thins the mask.
        """
        marked = self.pheromone >= np.float32(threshold * CEILING)
        if self.keeps_islands:
            return marked
        return marked & self._mainland if threshold >= BREAK_EVEN else self._connected(marked)

    @cached_property
    def _mainland(self) -> Array:
        return self._connected(self.pheromone >= BREAK_EVEN * CEILING)

    def _connected(self, marked: Array) -> Array:
        pieces, count = ndimage.label(marked, np.ones((3, 3, 3)))
        is_kept = np.zeros(count + 1, bool)
        for anthill in self.anthills:
            nest = Window.around(anthill).grown(1).clipped(self.window)
            is_kept[pieces[nest.within(self.window)]] = True
        is_kept[0] = False
        return is_kept[pieces]


def merged(territories: Iterable[Territory]) -> tuple[Territory, ...]:
    """Join those of one label that may touch. Distant ones stay apart, and so stay small."""
    apart: list[Territory] = []
    for territory in territories:
        while near := [other for other in apart if _may_touch(territory, other)]:
            apart = [other for other in apart if other not in near]
            territory = _joined([*near, territory])
        apart.append(territory)
    return tuple(apart)


def strongest(territories: Iterable[Territory], window: Window) -> Array:
    """The most pheromone that any of them has in each voxel of a window that holds them all."""
    pheromone = np.zeros(window.shape, np.float32)
    for territory in territories:
        part = pheromone[territory.window.within(window)]
        np.maximum(part, territory.pheromone, out=part)
    return pheromone


def _may_touch(one: Territory, other: Territory) -> bool:
    return one.label == other.label and one.window.grown(1).meets(other.window)


def _joined(territories: list[Territory]) -> Territory:
    window = Window.spanning(territory.window for territory in territories)
    pheromone = strongest(territories, window)
    anthills = tuple(anthill for territory in territories for anthill in territory.anthills)
    return Territory(
        territories[0].label, window, pheromone, anthills, territories[0].keeps_islands
    )
