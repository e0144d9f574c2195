"""The default swarm: constriction (Clerc and Kennedy 2002) on a ring of neighbours.

News of a good place passes round a ring slowly, so the swarm keeps several basins alive for
longer than one in which every particle follows the same leader.

Flying pulls each dimension on its own, so it crawls along a ridge that runs askew, as in a chain
whose every link moves the later ones. A swarm that can afford it therefore goes on by leaps, the
move of differential evolution: the memories spread along such a ridge, and so do their differences.
"""

from collections.abc import Iterator

import numba
import numpy as np

from swarmseg.geometry import Array
from swarmseg.optimize.search import Flight, Problem

CONSTRICTION = 0.7298
ATTRACTION = 2.05

LONG_RUN = 100
"""The fewest iterations with which to leap. The judge was trained on shorter runs, which fly."""
PARTICLES_PER_DIMENSION = 3
"""The fewest with which to leap. Leaps stay within the space that the memories span."""
FLIGHTS_BEFORE_LEAPING = 20
SHORTEST_LEAP, LONGEST_LEAP = 0.4, 1.0


def ring_swarm(
    problem: Problem, rng: np.random.Generator, *, particles: int, iterations: int
) -> Iterator[Flight]:
    """Maximize each of the problem's functions with a swarm of its own."""
    positions = problem.scatter(particles, rng)
    velocities = (problem.scatter(particles, rng) - positions) / 4
    memories = positions.copy()
    remembered = np.full(positions.shape[:2], -np.inf)
    low, high = (np.ascontiguousarray(bound, float) for bound in (problem.low, problem.high))
    leaps = iterations >= LONG_RUN and particles >= PARTICLES_PER_DIMENSION * low.shape[1]
    for iteration in range(1, iterations + 1):
        fraction = iteration / iterations
        best, best_fitness = _remember(positions, problem.fitness(positions), memories, remembered)
        yield Flight(fraction, positions, best, best_fitness)
        if leaps and iteration >= FLIGHTS_BEFORE_LEAPING:
            draws = rng.random((*remembered.shape, 3))
            reach = _reach(fraction**2, particles)
            positions = _leap(memories, remembered, low, high, draws, reach)
        else:
            pulls = rng.random((2, *positions.shape), np.float32)
            positions, reach = positions.copy(), _reach(fraction**3, particles)
            _fly(positions, velocities, memories, remembered, low, high, pulls, reach)


def _reach(share: float, particles: int) -> int:
    """How many neighbours on each side make up a share of the ring. At least one."""
    return max(1, round(share * particles / 2))


@numba.njit(cache=True, nogil=True)
def _remember(
    positions: Array, fitness: Array, memories: Array, remembered: Array
) -> tuple[Array, Array]:
    """Update the memories, and return each swarm's best with its fitness."""
    swarms, particles, dimensions = positions.shape
    best, best_fitness = np.empty((swarms, dimensions)), np.empty(swarms)
    for swarm in range(swarms):
        for particle in range(particles):
            if fitness[swarm, particle] > remembered[swarm, particle]:
                remembered[swarm, particle] = fitness[swarm, particle]
                for axis in range(dimensions):
                    memories[swarm, particle, axis] = positions[swarm, particle, axis]
        leader = remembered[swarm].argmax()
        best_fitness[swarm] = remembered[swarm, leader]
        for axis in range(dimensions):
            best[swarm, axis] = memories[swarm, leader, axis]
    return best, best_fitness


@numba.njit(cache=True, nogil=True, inline="always")
def _leader(remembered: Array, particle: int, reach: int) -> int:
    """The neighbour with the best memory. Its index may count from the end."""
    leader, record = particle, remembered[particle]
    count = len(remembered)
    for place in range(particle - reach, particle + reach + 1):
        neighbour = place - count if place >= count else place
        if remembered[neighbour] > record:
            leader, record = neighbour, remembered[neighbour]
    return leader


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
            leader = _leader(remembered[swarm], particle, reach)
            for axis in range(dimensions):
                here = positions[swarm, particle, axis]
                own = pulls[0, swarm, particle, axis] * (memories[swarm, particle, axis] - here)
                social = pulls[1, swarm, particle, axis] * (memories[swarm, leader, axis] - here)
                step = velocities[swarm, particle, axis] + ATTRACTION * (own + social)
                there = min(max(here + CONSTRICTION * step, low[swarm, axis]), high[swarm, axis])
                positions[swarm, particle, axis] = there
                velocities[swarm, particle, axis] = there - here


@numba.njit(cache=True, nogil=True)
def _leap(
    memories: Array, remembered: Array, low: Array, high: Array, draws: Array, reach: int
) -> Array:
    """From each memory towards the leader's, and along the difference of any two others."""
    swarms, particles, dimensions = memories.shape
    positions = np.empty_like(memories)
    for swarm in range(swarms):
        for particle in range(particles):
            leader = _leader(remembered[swarm], particle, reach)
            one = int(draws[swarm, particle, 0] * particles)
            other = one - 1 - int(draws[swarm, particle, 1] * (particles - 1))
            length = SHORTEST_LEAP + draws[swarm, particle, 2] * (LONGEST_LEAP - SHORTEST_LEAP)
            for axis in range(dimensions):
                here = memories[swarm, particle, axis]
                difference = memories[swarm, one, axis] - memories[swarm, other, axis]
                there = here + length * (memories[swarm, leader, axis] - here + difference)
                # Memories that all lay on a bound could never leave it, so stop halfway there.
                bounded = min(max(there, low[swarm, axis]), high[swarm, axis])
                positions[swarm, particle, axis] = (
                    there if there == bounded else (here + bounded) / 2
                )
    return positions
