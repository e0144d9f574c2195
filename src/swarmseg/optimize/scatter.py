"""Scatter search, with simulated annealing as its method of improvement.

A small reference set holds solutions that are good and solutions that are different. Each round
combines a good one with any other, anneals every child, and renews the set.
"""

from collections.abc import Generator, Iterator

import numpy as np

from swarmseg.geometry import Array
from swarmseg.optimize.breeding import Population, blended
from swarmseg.optimize.search import Flight, Problem, Proposals, evaluated

GOOD, DIVERSE = 5, 5
"""The sizes of the reference set's two tiers."""
ANNEALING_STEPS = 9
FIRST_HEAT = 0.1
"""The first temperature, in standard deviations of the children's fitness."""
COOLING = 0.7
"""What a step leaves of the temperature and of the length of a move."""
FIRST_MOVE = 0.1
"""σ of the first move, as a share of each dimension's range."""
MOVED_DIMENSIONS = 2
"""How many dimensions a move changes, on average."""


def scatter_search(
    problem: Problem, rng: np.random.Generator, *, particles: int, iterations: int
) -> Iterator[Flight]:
    """Maximize with `particles` children a round, annealed side by side. An `Optimizer`."""
    return evaluated(problem, _rounds(problem, rng, particles), iterations)


def _rounds(problem: Problem, rng: np.random.Generator, size: int) -> Proposals:
    pool = yield from _annealed(problem, problem.scatter(size, rng), rng)
    while True:
        references = reference_set(problem, pool)
        one = rng.integers(GOOD, size=(len(problem.low), size))
        other = (one + rng.integers(1, GOOD + DIVERSE, size=one.shape)) % (GOOD + DIVERSE)
        children = blended(
            references.members(one).positions, references.members(other).positions, rng
        )
        pool = references.joined((yield from _annealed(problem, problem.confined(children), rng)))


def reference_set(problem: Problem, pool: Population) -> Population:
    """The fittest of the pool, then one by one those farthest from all that are chosen."""
    pool = pool.fittest(pool.fitness.shape[1])
    shares = pool.positions / np.where(problem.ranges > 0, problem.ranges, 1)
    problems, gaps, chosen = np.arange(len(shares)), np.full(pool.fitness.shape, np.inf), []
    for place in range(GOOD + DIVERSE):
        # A gap of zero marks what is chosen already, and its copies.
        chosen.append((gaps > 0 if place < GOOD else gaps).argmax(axis=1))
        gaps = np.minimum(gaps, np.square(shares - shares[problems, chosen[-1], None]).sum(axis=2))
    return pool.members(np.column_stack(chosen))


def _annealed(
    problem: Problem, starts: Array, rng: np.random.Generator
) -> Generator[Array, Array, Population]:
    """The best that a chain from each start comes across."""
    best = current = Population(starts, (yield starts))
    heat = FIRST_HEAT * current.fitness.std(axis=1, keepdims=True)
    for cooled in COOLING ** np.arange(ANNEALING_STEPS):
        moved = rng.random(starts.shape) < MOVED_DIMENSIONS / starts.shape[-1]
        moves = cooled * FIRST_MOVE * problem.ranges * rng.standard_normal(starts.shape)
        positions = problem.confined(current.positions + moved * moves)
        trial = Population(positions, (yield positions))
        # Metropolis's rule: a loss is accepted with probability exp(-loss / temperature).
        tolerated = cooled * heat * rng.standard_exponential(trial.fitness.shape)
        current = trial.where(trial.fitness >= current.fitness - tolerated, current)
        best = trial.where(trial.fitness > best.fitness, best)
    return best
