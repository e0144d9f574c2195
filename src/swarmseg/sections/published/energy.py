"""The fitness of a model (section 5.2), F = E - (I + C), and the final local search (6.2)."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numba
import numpy as np
from scipy.ndimage import correlate

from swarmseg.atlas.chains import to_cartesian, to_chain, to_points
from swarmseg.geometry import Array
from swarmseg.optimize.search import Problem
from swarmseg.sections.published.parameters import PublishedParameters
from swarmseg.sections.published.templates import Template

INTERMEDIATE_POINTS = 20
"""p."""

_MARGIN = 2
"""Pixels around the ROI: one that its 3×3 means reach, and one that stays empty."""
# Staying put comes first, so that it wins a tie.
_MOVES_5X5 = np.array(sorted(product(range(-2, 3), repeat=2), key=np.linalg.norm))


@dataclass(frozen=True, eq=False)
class Energy:
    """One template on one image."""

    template: Template
    image: Array
    """T: the ROI on the fitting grid after the contrast step, from 0 to 1."""
    weights: PublishedParameters

    def fitness(self, chains: Array) -> Array:
        """F = E - (I + C), of chains (models, n, 2)."""
        return _fitness(np.ascontiguousarray(chains, float), *self._constants)

    def external(self, inner: Array) -> Array:
        """E = γP·PE + γC·CE, of inner sets (models, n, 2)."""
        maps, offsets, *_ = self._constants
        return _external(np.ascontiguousarray(inner.transpose(1, 2, 0), np.float32), maps, offsets)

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

    @cached_property
    def _constants(self) -> tuple[Array, Array, Array, float, float, float]:
        """The kernel's arguments. Each pixel's worth in E is worked out once, not at each visit."""
        template, weights = self.template, self.weights
        image = np.pad(self.image.astype(float), _MARGIN)
        means = correlate(image, np.ones((3, 3)), mode="constant") / 9
        return (
            np.array(
                [weights.punctual_weight * means, weights.continuous_weight * image], np.float32
            ),
            to_cartesian(template.displacement),
            np.ascontiguousarray(template.model, float),
            weights.length_stiffness,
            weights.angle_stiffness,
            {"SP": weights.sp_contraction, "SG": weights.sg_contraction}.get(template.layer, 0.0),
        )


@numba.njit(cache=True, nogil=True)
def _fitness(
    chains: Array,
    maps: Array,
    offsets: Array,
    model: Array,
    length_stiffness: float,
    angle_stiffness: float,
    contraction: float,
) -> Array:
    # Single precision places a point within a thousandth of a pixel, and saves a third of the time.
    inner, costs = np.empty((len(model), 2, len(chains)), np.float32), np.empty(len(chains))
    for each in range(len(chains)):
        x = y = stretch = bend = 0.0
        for i in range(len(model)):
            length, angle = chains[each, i, 0], chains[each, i, 1]
            x += length * np.cos(np.float32(angle))
            y += length * np.sin(np.float32(angle))
            inner[i, 0, each], inner[i, 1, each] = x, y
            # The first shift is only a position, so it is free.
            if i > 0:
                stretch += (length - model[i, 0]) ** 2
                bend += (angle - model[i, 1]) ** 2
        internal = length_stiffness * np.sqrt(stretch) + angle_stiffness * np.sqrt(bend)
        span = np.sqrt((x - inner[0, 0, each]) ** 2 + (y - inner[0, 1, each]) ** 2)
        costs[each] = internal + contraction * span
    return _external(inner, maps, offsets) - costs


@numba.njit(cache=True, nogil=True)
def _external(inner: Array, maps: Array, offsets: Array) -> Array:
    """E of inner sets (n, 2, models). The models come last, so that the loops run on vectors."""
    outer = np.empty_like(inner)
    for i in range(len(inner)):
        for axis in range(2):
            for each in range(inner.shape[2]):
                outer[i, axis, each] = inner[i, axis, each] + offsets[i, axis]
    return _worth(inner, maps) - _worth(outer, maps)


@numba.njit(cache=True, nogil=True)
def _worth(points: Array, maps: Array) -> Array:
    """The sum of the first map at each model's points, and of the second between them."""
    _, rows, columns = maps.shape
    flat, sums = maps.reshape(-1), np.zeros(points.shape[2])
    places = np.empty((INTERMEDIATE_POINTS + 1, len(sums)), np.uint32)
    last = len(points) - 1
    for i in range(last + 1):
        here, there = points[i], points[min(i + 1, last)]
        steps = INTERMEDIATE_POINTS + 1 if i < last else 1
        for j in range(steps):
            share = np.float32(j / (INTERMEDIATE_POINTS + 1))
            first = np.int32(rows * columns if j else 0)
            for each in range(len(sums)):
                column = _index(here[0, each] + share * (there[0, each] - here[0, each]), columns)
                row = _index(here[1, each] + share * (there[1, each] - here[1, each]), rows)
                places[j, each] = first + row * np.int32(columns) + column
        for each in range(len(sums)):
            total = np.float32(0)
            for j in range(steps):
                total += flat[places[j, each]]
            sums[each] += total
    return sums


@numba.njit(cache=True, nogil=True, inline="always")
def _index(coordinate: float, size: int) -> np.int32:
    """Whatever lies beyond the ROI lands on the empty rim of its margin."""
    return np.int32(min(max(np.float32(0), coordinate + np.float32(_MARGIN)), np.float32(size - 1)))
