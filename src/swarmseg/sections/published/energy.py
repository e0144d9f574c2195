"""The fitness of a model (section 5.2), F = E - (I + C), and the final local search (6.2)."""

from dataclasses import dataclass
from itertools import product

import numba
import numpy as np

from swarmseg.geometry import Array
from swarmseg.optimize.search import Problem
from swarmseg.sections.published.parameters import PublishedParameters
from swarmseg.sections.published.templates import Template, to_chain, to_points

INTERMEDIATE_POINTS = 20
"""p."""

# Staying put comes first, so that it wins a tie.
_MOVES_5X5 = np.array(sorted(product(range(-2, 3), repeat=2), key=np.linalg.norm))


@dataclass(frozen=True, eq=False)
class Energy:
    """One template on one image. Each term takes chains (models, n, 2) and returns (models,)."""

    template: Template
    image: Array
    """T: the ROI on the fitting grid after the contrast step, from 0 to 1."""
    weights: PublishedParameters

    def fitness(self, chains: Array) -> Array:
        """F = E - (I + C)."""
        inner = to_points(chains)
        return self.external(inner) - (self.internal(chains) + self.contraction(inner))

    def external(self, inner: Array) -> Array:
        """E = γP·PE + γC·CE, of inner sets."""
        sums = _intensity_sums(self.image, inner)
        sums -= _intensity_sums(self.image, self.template.outer_set(inner))
        return sums @ [self.weights.punctual_weight, self.weights.continuous_weight]

    def internal(self, chains: Array) -> Array:
        """I: how far the shape is from M. The first shift is only a position, so it is free."""
        deformation = np.linalg.norm((chains - self.template.model)[:, 1:], axis=1)
        return deformation @ [self.weights.length_stiffness, self.weights.angle_stiffness]

    def contraction(self, inner: Array) -> Array:
        """C = ξc·‖Iₙ - I₁‖, of inner sets."""
        is_sp = self.template.layer == "SP"
        factor = self.weights.sp_contraction if is_sp else self.weights.sg_contraction
        return factor * np.linalg.norm(inner[:, -1] - inner[:, 0], axis=-1)

    @property
    def ceiling(self) -> float:
        """The greatest E: every inner point on a layer, and no outer point."""
        count = len(self.template.model)
        between = INTERMEDIATE_POINTS * (count - 1)
        return self.weights.punctual_weight * count + self.weights.continuous_weight * between

    @property
    def problem(self) -> Problem:
        """F between L and U, for any optimizer. A position is a chain, row after row."""
        template = self.template
        return Problem(
            lambda positions: self.fitness(positions.reshape(-1, *template.model.shape))[None],
            low=template.lower.reshape(1, -1),
            high=template.upper.reshape(1, -1),
            start=template.model.reshape(1, -1),
        )

    def refined(self, chain: Array) -> Array:
        """Move each point in turn, and it alone, to the fittest pixel of the 5×5 around it."""
        for index in range(len(chain)):
            candidates = np.tile(to_points(chain), (len(_MOVES_5X5), 1, 1))
            candidates[:, index] += _MOVES_5X5
            chains = to_chain(candidates, near=self.template.model)
            chain = chains[self.fitness(chains).argmax()]
        return chain


@numba.njit(cache=True, nogil=True)
def _intensity_sums(image: Array, point_sets: Array) -> Array:
    """For each set, its share of PE (3×3 means at the points) and of CE (between the points)."""
    sums = np.zeros((len(point_sets), 2))
    for model, points in enumerate(point_sets):
        punctual = continuous = 0.0
        for i in range(len(points)):
            for down in range(-1, 2):
                for right in range(-1, 2):
                    punctual += _intensity(image, points[i, 0] + right, points[i, 1] + down)
        for i in range(1, len(points)):
            x, y = points[i - 1, 0], points[i - 1, 1]
            step_x = (points[i, 0] - x) / (INTERMEDIATE_POINTS + 1)
            step_y = (points[i, 1] - y) / (INTERMEDIATE_POINTS + 1)
            for j in range(1, INTERMEDIATE_POINTS + 1):
                continuous += _intensity(image, x + j * step_x, y + j * step_y)
        sums[model, 0], sums[model, 1] = punctual / 9, continuous
    return sums


@numba.njit(cache=True, nogil=True, inline="always")
def _intensity(image: Array, x: float, y: float) -> float:
    inside = 0 <= x < image.shape[1] and 0 <= y < image.shape[0]
    return image[int(y), int(x)] if inside else 0.0
