"""What there is to watch while a swarm fits a template."""

from collections.abc import Callable
from dataclasses import dataclass

from swarmseg.geometry import Array
from swarmseg.jobs import Progress
from swarmseg.sections.results import CentreLine


@dataclass(frozen=True, eq=False)
class SwarmView:
    """A swarm at one iteration, as lines of (x, y) in the image's pixels."""

    best: tuple[CentreLine, ...]
    """The best model so far."""
    particles: tuple[Array, ...]
    """The model of each particle."""
    outer: tuple[Array, ...]
    """The best model's outer point set: where it expects no layer."""
    bounds: tuple[Array, ...]
    """The limits of the search."""


@dataclass(frozen=True)
class FitProgress(Progress):
    """One iteration of a swarm. Fitness compares only within one stage."""

    fitness: float
    view: Callable[[], SwarmView]
    """Builds the lines. Most snapshots are never drawn, so they do not pay for that."""
