"""What all optimizers share: the problem they are given and the snapshots they yield.

An optimizer solves several problems of one shape in lockstep, so that one call of a compiled
fitness serves them all and Python's overhead is paid once an iteration.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from swarmseg.geometry import Array


@dataclass(frozen=True, eq=False)
class Problem:
    """Functions to maximize, each within its own bounds."""

    fitness: Callable[[Array], Array]
    """From positions (problems, particles, dimensions) to fitness (problems, particles)."""
    low: Array
    """Shape (problems, dimensions), like `high` and `start`."""
    high: Array
    start: Array | None = None
    """A known good position, which the first particle takes."""

    def scatter(self, particles: int, rng: np.random.Generator) -> Array:
        """First positions, spread evenly over the bounds."""
        count, dimensions = self.low.shape
        shares = rng.random((count, particles, dimensions))
        positions = self.low[:, None] + shares * (self.high - self.low)[:, None]
        if self.start is not None:
            positions[:, 0] = np.clip(self.start, self.low, self.high)
        return positions


@dataclass(frozen=True, eq=False)
class Flight:
    """The swarms after one iteration. Later iterations leave these arrays alone."""

    fraction: float
    """The share of the iterations that is done."""
    positions: Array
    """Shape (problems, particles, dimensions)."""
    best: Array
    """The best position so far, shape (problems, dimensions)."""
    best_fitness: Array
    """Shape (problems,)."""


class Optimizer(Protocol):
    """Yields once an iteration, and calls the fitness once an iteration."""

    def __call__(
        self, problem: Problem, rng: np.random.Generator, *, particles: int, iterations: int
    ) -> Iterator[Flight]: ...
