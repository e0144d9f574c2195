"""What the genetic algorithm and the scatter search share: populations, and their crossover."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from swarmseg.geometry import Array

BLEND = 0.5
"""α of BLX-α: how far beyond its parents a child may lie, as a share of their distance."""


@dataclass(frozen=True, eq=False)
class Population:
    """Evaluated solutions of each problem."""

    positions: Array
    """Shape (problems, members, dimensions)."""
    fitness: Array
    """Shape (problems, members)."""

    def members(self, indices: Array) -> Self:
        """Those that `indices`, shape (problems, count), picks."""
        chosen = np.arange(len(indices))[:, None], indices
        return type(self)(self.positions[chosen], self.fitness[chosen])

    def fittest(self, count: int) -> Self:
        """The best, in order. Of two that are as fit, the earlier comes first."""
        return self.members(np.argsort(-self.fitness, axis=1, kind="stable")[:, :count])

    def joined(self, other: Self) -> Self:
        return type(self)(
            np.hstack([self.positions, other.positions]), np.hstack([self.fitness, other.fitness])
        )

    def where(self, kept: Array, other: Self) -> Self:
        """These members where `kept` is true, and the other's elsewhere."""
        return type(self)(
            np.where(kept[..., None], self.positions, other.positions),
            np.where(kept, self.fitness, other.fitness),
        )


def blended(mothers: Array, fathers: Array, rng: np.random.Generator) -> Array:
    """One child of each pair, by BLX-α crossover. It may lie out of bounds."""
    return mothers + rng.uniform(-BLEND, 1 + BLEND, mothers.shape) * (fathers - mothers)
