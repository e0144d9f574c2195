"""The default swarm: constriction (Clerc and Kennedy 2002) on a ring of neighbours.

News of a good place passes round a ring slowly, so the swarm keeps several basins alive for
longer than one in which every particle follows the same leader.
"""

from collections.abc import Iterator

import numba
import numpy as np

from swarmseg.geometry import Array
from swarmseg.optimize.search import Flight, Problem

CONSTRICTION = 0.7298
ATTRACTION = 2.05


def ring_swarm(
    problem: Problem, rng: np.random.Generator, *, particles: int, iterations: int
) -> Iterator[Flight]:
    """Maximize each of the problem's functions with a swarm of its own."""
    positions = problem.scatter(particles, rng)
    velocities = (problem.scatter(particles, rng) - positions) / 4
    memories = positions.copy()
    remembered = np.full(positions.shape[:2], -np.inf)
    low, high = (np.ascontiguousarray(bound, float) for bound in (problem.low, problem.high))
    swarms = np.arange(len(positions))
    for iteration in range(1, iterations + 1):
        _remember(positions, problem.fitness(positions), memories, remembered)
        leaders = remembered.argmax(axis=1)
        best, best_fitness = memories[swarms, leaders], remembered[swarms, leaders]
        yield Flight(iteration / iterations, positions, best, best_fitness)
        pulls = rng.random((2, *positions.shape), np.float32)
        positions = positions.copy()
        _fly(
            positions,
            velocities,
            memories,
            remembered,
            low,
            high,
            pulls,
            _reach(iteration / iterations, particles),
        )


def _reach(fraction: float, particles: int) -> int:
    """How many neighbours a particle hears on each side: one at first, all of them at the end."""
    return max(1, round(fraction**3 * particles / 2))


@numba.njit(cache=True, nogil=True)
def _remember(positions: Array, fitness: Array, memories: Array, remembered: Array) -> None:
    for swarm in range(positions.shape[0]):
        for particle in range(positions.shape[1]):
            if fitness[swarm, particle] > remembered[swarm, particle]:
                remembered[swarm, particle] = fitness[swarm, particle]
                for axis in range(positions.shape[2]):
                    memories[swarm, particle, axis] = positions[swarm, particle, axis]


@numba.njit(cache=True, nogil=True)
def _fly(
    positions: Array,
    velocities: Array,
    memories: Array,
    remembered: Array,
    low: Array,
    high: Array,
    pulls: Array,
    reach: int,
) -> None:
    swarms, particles, dimensions = positions.shape
    for swarm in range(swarms):
        for particle in range(particles):
            leader = particle
            for offset in range(-reach, reach + 1):
                neighbour = (particle + offset) % particles
                if remembered[swarm, neighbour] > remembered[swarm, leader]:
                    leader = neighbour
            for axis in range(dimensions):
                here = positions[swarm, particle, axis]
                own = pulls[0, swarm, particle, axis] * (memories[swarm, particle, axis] - here)
                social = pulls[1, swarm, particle, axis] * (memories[swarm, leader, axis] - here)
                step = velocities[swarm, particle, axis] + ATTRACTION * (own + social)
                there = min(max(here + CONSTRICTION * step, low[swarm, axis]), high[swarm, axis])
                positions[swarm, particle, axis] = there
                velocities[swarm, particle, axis] = there - here
