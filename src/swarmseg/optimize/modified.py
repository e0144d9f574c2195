"""The modified particle swarm of Ugolotti et al. 2011, section 3.1."""

from collections.abc import Iterator

import numpy as np

from swarmseg.geometry import Array
from swarmseg.optimize.search import Flight, Problem

LEAST_INERTIA, MOST_INERTIA = 0.2, 1.0
"""w_min and w_max."""
ATTRACTION = 2.05
"""c₁ and c₂."""

# The paper gives no value for these.
SPEED_LIMIT = 0.2
"""The longest ordinary step, as a share of each dimension's range."""
KICK = 2.0
"""k, in speed limits."""
PATIENCE = 30
"""How many iterations a particle may go without improving before it is kicked."""


def modified_swarm(
    problem: Problem,
    rng: np.random.Generator,
    *,
    particles: int,
    iterations: int,
    speed_limit: float = SPEED_LIMIT,
    kick: float = KICK,
    patience: int = PATIENCE,
) -> Iterator[Flight]:
    """Maximize with adaptive inertia, kicking particles that stagnate. An `Optimizer`."""
    top_speed = speed_limit * problem.ranges
    positions = problem.scatter(particles, rng)
    velocities = np.zeros_like(positions)
    own_best = positions.copy()
    own_fitness = np.full(positions.shape[:2], -np.inf)
    stale = np.zeros(positions.shape[:2], int)
    swarms = np.arange(len(positions))

    for done in range(1, iterations + 1):
        fitness = problem.fitness(positions)
        improved = fitness > own_fitness
        own_best[improved], own_fitness[improved] = positions[improved], fitness[improved]
        stale = np.where(improved, 0, stale + 1)
        leaders = swarms, own_fitness.argmax(axis=1)
        best = own_best[leaders]
        yield Flight(done / iterations, positions, best, own_fitness[leaders])

        own_pull, swarm_pull = ATTRACTION * rng.random((2, *positions.shape))
        velocities *= adaptive_inertia(-fitness)[..., None]
        velocities += own_pull * (own_best - positions) + swarm_pull * (best[:, None] - positions)
        velocities = velocities.clip(-top_speed, top_speed)

        stagnant = stale >= patience
        kick_sizes = kick * top_speed[stagnant.nonzero()[0], 0]
        velocities[stagnant] = kick_sizes * rng.standard_normal(kick_sizes.shape)
        stale[stagnant] = 0

        positions = advance(problem, positions, velocities)


def advance(problem: Problem, positions: Array, velocities: Array) -> Array:
    """The next positions. Turning back at a bound keeps the swarm from collapsing onto it."""
    unbounded = positions + velocities
    positions = problem.confined(unbounded)
    velocities[positions != unbounded] *= -1
    return positions


def adaptive_inertia(costs: Array) -> Array:
    """Each particle's w, from costs (problems, particles): the better ones search nearer by."""
    least = costs.min(axis=1, keepdims=True)
    excess = costs - least
    mean_excess = excess.mean(axis=1, keepdims=True)
    share = np.divide(excess, mean_excess, out=np.zeros(costs.shape), where=mean_excess > 0)
    return LEAST_INERTIA + (MOST_INERTIA - LEAST_INERTIA) * np.minimum(share, 1)
