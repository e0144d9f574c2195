"""What all optimizers share: the problem they are given and the snapshots they yield.

An optimizer solves several problems of one shape in lockstep, so that one call of a compiled
fitness serves them all and Python's overhead is paid once an iteration.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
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

    def confined(self, positions: Array) -> Array:
        """Positions (problems, particles, dimensions), with those beyond a bound put on it."""
        return positions.clip(self.low[:, None], self.high[:, None])

    @property
    def ranges(self) -> Array:
        """The width of the bounds, shape (problems, 1, dimensions)."""
        return (self.high - self.low)[:, None]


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


type Proposals = Generator[Array, Array]
"""A search that yields new positions, leaves them alone, and is sent their fitness."""


def evaluated(problem: Problem, proposals: Proposals, iterations: int) -> Iterator[Flight]:
    """Spend the budget on what a search proposes, and keep the best of it."""
    problems = np.arange(len(problem.low))
    with closing(proposals):
        positions = next(proposals)
        best, best_fitness = positions[:, 0], np.full(len(problems), -np.inf)
        for done in range(1, iterations + 1):
            fitness = problem.fitness(positions)
            leaders = problems, fitness.argmax(axis=1)
            best = np.where((fitness[leaders] > best_fitness)[:, None], positions[leaders], best)
            best_fitness = np.maximum(fitness[leaders], best_fitness)
            yield Flight(done / iterations, positions, best, best_fitness)
            if done < iterations:
                positions = proposals.send(fitness)
