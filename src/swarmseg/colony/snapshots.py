"""What there is to watch while colonies grow."""

from collections.abc import Callable
from dataclasses import dataclass

from swarmseg.geometry import Array
from swarmseg.images.window import Window
from swarmseg.jobs import Progress


@dataclass(frozen=True, eq=False)
class ColonyView:
    """One colony at one cycle."""

    label: int
    window: Window
    pheromone: Array
    """Over `window`. It is the colony's own map, which goes on changing: copy it, never write."""
    ants: Array
    """Their voxels in the image, shape (n, 3)."""


@dataclass(frozen=True)
class GrowthProgress(Progress):
    """One cycle. No colony knows its object's size, so `fraction` is only a guess."""

    cycle: int
    population: int
    view: Callable[[], tuple[ColonyView, ...]]
    """Builds the views. Most snapshots are never drawn, so they do not pay for that."""
