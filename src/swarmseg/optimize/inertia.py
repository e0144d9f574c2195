"""The particle swarm with linearly decreasing inertia (Shi and Eberhart 1999).

Ugolotti et al. call it the original PSO. It has the constants of their modified swarm, so the two
differ only in the inertia and the kicks.
"""

from collections.abc import Iterator

import numpy as np

from swarmseg.optimize.modified import (
    ATTRACTION,
    LEAST_INERTIA,
    MOST_INERTIA,
    SPEED_LIMIT,
    advance,
)
from swarmseg.optimize.search import Flight, Problem, Proposals, evaluated


def inertia_swarm(
    problem: Problem, rng: np.random.Generator, *, particles: int, iterations: int
) -> Iterator[Flight]:
    """Maximize with a swarm that follows one leader and slows down. An `Optimizer`."""
    return evaluated(problem, _moves(problem, rng, particles, iterations), iterations)


def _moves(
    problem: Problem, rng: np.random.Generator, particles: int, iterations: int
) -> Proposals:
    top_speed = SPEED_LIMIT * problem.ranges
    positions = problem.scatter(particles, rng)
    velocities = np.zeros_like(positions)
    own_best, own_fitness = positions.copy(), np.full(positions.shape[:2], -np.inf)
    for inertia in np.linspace(MOST_INERTIA, LEAST_INERTIA, iterations):
        fitness = yield positions
        improved = fitness > own_fitness
        own_best[improved], own_fitness[improved] = positions[improved], fitness[improved]
        best = own_best[np.arange(len(positions)), own_fitness.argmax(axis=1), None]
        own_pull, swarm_pull = ATTRACTION * rng.random((2, *positions.shape))
        pull = own_pull * (own_best - positions) + swarm_pull * (best - positions)
        velocities = (inertia * velocities + pull).clip(-top_speed, top_speed)
        positions = advance(problem, positions, velocities)
