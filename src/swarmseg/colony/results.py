"""What `grow` returns."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.territory import Territory, strongest
from swarmseg.geometry import Array
from swarmseg.images.volume import Volume
from swarmseg.images.window import Voxel, Window


@dataclass(frozen=True)
class ColonyRecord:
    """The life of the colony of one anthill."""

    anthill: Voxel
    label: int
    rule: str
    """The deposition rule and its levels, in words."""
    population: tuple[int, ...]
    """The number of ants at each cycle."""
    moves: int
    ran_away: bool


@dataclass(frozen=True, eq=False)
class Growth:
    """What the colonies found, with all that is needed to repeat it.

    Arrays of the volume's shape are built on first use. Those over `window` cost only as much as
    the object is large.
    """

    volume: Volume
    parameters: GrowParameters
    seed: int
    version: str
    colonies: tuple[ColonyRecord, ...]
    territories: tuple[Territory, ...]

    def at(self, threshold: float) -> Self:
        """The same run, read out at another share of the pheromone ceiling."""
        return replace(self, parameters=self.parameters.changed(threshold=threshold))

    @cached_property
    def mask(self) -> Array:
        """Bool: the voxels of all labels."""
        return self._embedded(self.window_labels > 0)

    @cached_property
    def labels(self) -> Array:
        """Each voxel's label, or 0."""
        return self._embedded(self.window_labels)

    @cached_property
    def pheromone(self) -> Array:
        """Float32, from 0 to the ceiling of 400."""
        return self._embedded(self.window_pheromone)

    @cached_property
    def voxels(self) -> dict[int, int]:
        """The size of each label."""
        labels = sorted({colony.label for colony in self.colonies})
        return {label: int(np.count_nonzero(self.window_labels == label)) for label in labels}

    @property
    def volumes_mm3(self) -> dict[int, float] | None:
        """The volume of each label, or None if that of a voxel is unknown."""
        unit = self.volume.voxel_mm3
        return {label: count * unit for label, count in self.voxels.items()} if unit else None

    @property
    def ran_away(self) -> bool:
        return any(colony.ran_away for colony in self.colonies)

    @property
    def warning(self) -> str:
        """Why the mask is not to be trusted, or an empty string."""
        if self.ran_away:
            return (
                "A colony ran away and was stopped, so the mask is not a whole object. "
                "Move the anthill, try another preset, or give a habitat or a barrier."
            )
        if not all(self.voxels.values()):
            return "A colony died without filling a voxel. Move the anthill into the object."
        return ""

    @cached_property
    def window(self) -> Window:
        """It holds all the pheromone."""
        return Window.spanning(territory.window for territory in self.territories)

    @cached_property
    def window_labels(self) -> Array:
        highest = max(colony.label for colony in self.colonies)
        labels = np.zeros(self.window.shape, np.min_scalar_type(highest))
        for territory in self.territories:
            where = territory.window.within(self.window)
            mask = territory.mask_at(self.parameters.threshold)
            if len(self.territories) > 1:  # Where rivals met, the stronger mark decides.
                mask = mask & (territory.pheromone == self.window_pheromone[where])
            np.copyto(labels[where], territory.label, where=mask)
        return labels

    @cached_property
    def window_pheromone(self) -> Array:
        if len(self.territories) == 1:
            return self.territories[0].pheromone
        return strongest(self.territories, self.window)

    def _embedded(self, part: Array) -> Array:
        return self.volume.embedded(self.window, part)
