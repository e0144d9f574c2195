"""A real-coded genetic algorithm: tournaments, BLX-α crossover, Gaussian mutation and an elite."""

from collections.abc import Iterator

import numpy as np

from swarmseg.geometry import Array
from swarmseg.optimize.breeding import Population, blended
from swarmseg.optimize.search import Flight, Problem, Proposals, evaluated

TOURNAMENT = 3
CROSSOVER_RATE = 0.9
MUTATION_SIZE = 0.1
"""σ, as a share of each dimension's range. One gene of a child mutates, on average."""
ELITE = 2
"""How many of the best parents compete with the children for a place."""


def genetic_algorithm(
    problem: Problem, rng: np.random.Generator, *, particles: int, iterations: int
) -> Iterator[Flight]:
    """Maximize by breeding `iterations` generations of `particles` children. An `Optimizer`."""
    return evaluated(problem, _generations(problem, rng, particles), iterations)


def _generations(problem: Problem, rng: np.random.Generator, size: int) -> Proposals:
    children = problem.scatter(size, rng)
    parents = Population(children, (yield children)).fittest(size)
    while True:
        mothers, fathers = _winners(parents, rng), _winners(parents, rng)
        crossed = rng.random((*parents.fitness.shape, 1)) < CROSSOVER_RATE
        children = np.where(crossed, blended(mothers, fathers, rng), mothers)
        mutated = rng.random(children.shape) < 1 / children.shape[-1]
        mutations = MUTATION_SIZE * problem.ranges * rng.standard_normal(children.shape)
        children = problem.confined(children + mutated * mutations)
        generation = Population(children, (yield children))
        parents = generation.joined(parents.fittest(ELITE)).fittest(size)


def _winners(ranked: Population, rng: np.random.Generator) -> Array:
    """The positions of the winners of one tournament for each member. The fittest come first."""
    entrants = rng.integers(ranked.fitness.shape[1], size=(TOURNAMENT, *ranked.fitness.shape))
    return ranked.members(entrants.min(axis=0)).positions
