"""What a preset makes of a site: the world as the ants perceive it."""

from collections.abc import Callable
from dataclasses import dataclass

from swarmseg.geometry import Array
from swarmseg.images.window import Voxel, Window

CEILING = 400.0
"""The pheromone that closes a voxel."""
BREAK_EVEN = 0.5
"""The deposit on an object's edge. Above it an ant gains energy, and below it loses some."""


@dataclass(frozen=True)
class Terrain:
    deposit: Callable[[Window], Array]
    """Δ from 0 to 1, for any window within `extent`. It is asked for as the colony spreads."""
    rule: str
    """The deposition rule and its levels, in words for the user."""
    anthill: Voxel
    """The click, or a better voxel beside it."""
    first: Window | None = None
    """Where the colony is likely to go, which saves widening the window step by step."""
    extent: Window | None = None
    """The farthest that it may go. None is the whole image."""
    barren: float = 0.1
    """Voxels with a lower deposit are outside the habitat."""
    visits: int = 2
    """How many visits close a voxel, unless the user says otherwise."""
    keeps_islands: bool = False
    """Whether marked voxels count even if weaker ones cut them off from the anthill."""
    is_published: bool = False
    """Whether the ants follow the paper's laws alone. See `Laws`."""
