import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmseg.optimize.modified import adaptive_inertia, modified_swarm
from swarmseg.optimize.search import Problem


class LoadedDice:
    """A generator whose first positions are given, whose rand() is ½ and whose randn() is ¼."""

    def __init__(self, shares):
        self.first = [np.reshape(shares, (1, -1, 1))]

    def random(self, shape):
        return self.first.pop() if self.first else np.full(shape, 0.5)

    def standard_normal(self, shape):
        return np.full(shape, 0.25)


def paths(fitness, starts, iterations, **constants):
    """Where particles on the line from 0 to 100 are at each iteration."""
    problem = Problem(lambda at: fitness(at[..., 0]), np.array([[0.0]]), np.array([[100.0]]))
    dice = LoadedDice(np.divide(starts, 100))
    flights = modified_swarm(
        problem, dice, particles=len(starts), iterations=iterations, **constants
    )
    return np.array([flight.positions.ravel() for flight in flights])


def bowls(centres, start=None):
    def fitness(positions):
        return -((positions - centres[:, None]) ** 2).sum(axis=-1)

    return Problem(fitness, np.full(centres.shape, -5.0), np.full(centres.shape, 5.0), start)


def test_inertia_rises_from_the_best_particle_to_the_average_one():
    # f_min = 1 and f_avg = 5, so f = 2 gives 0.2 + 0.8·1/4.
    costs = np.array([[1.0, 2, 5, 12], [3, 3, 3, 3]])
    assert adaptive_inertia(costs) == pytest.approx(np.array([[0.2, 0.4, 1, 1], [0.2] * 4]))


def test_two_steps_follow_the_velocity_and_position_equations():
    path = paths(lambda x: -abs(x - 50), [50, 40, 66], 3)
    # Each pull is 2.05·½. From rest: 40 + 1.025·10 and 66 - 1.025·16.
    assert path[1] == pytest.approx([50, 50.25, 49.6])
    # The costs are 0, 0.25 and 0.4, so both movers are worse than average and have w = 1.
    assert path[2] == pytest.approx([50, 50.25 + 10.25 - 1.025 * 0.25, 49.6 - 16.4 + 1.025 * 0.4])


def test_a_particle_is_pulled_back_to_its_own_best_position():
    path = paths(lambda x: -abs(x - 50), [50, 40], 4, speed_limit=1)
    # It overshoots to 60.24375 at speed 9.99375. Its own best is 50.25, the swarm's 50.
    assert path[3, 1] == pytest.approx(60.24375 + 9.99375 - 1.025 * (9.99375 + 10.24375))


def test_a_good_particle_keeps_less_of_its_speed():
    path = paths(lambda x: -abs(x - 50), [50, 46, 74], 3, speed_limit=1)
    # After one step the costs are 0, 0.1 and 0.6, so the second has w = 0.2 + 0.8·3/7.
    assert path[2, 1] == pytest.approx(50.1 + (0.2 + 0.8 * 3 / 7) * 4.1 - 1.025 * 0.1)


def test_steps_are_limited_to_a_fifth_of_the_range():
    assert paths(lambda x: x, [90, 10], 2)[1] == pytest.approx([90, 30])


def test_a_stagnant_particle_is_kicked_beyond_the_speed_limit():
    path = paths(np.zeros_like, [50], 5, patience=3, kick=6)
    # k·randn() = 6·¼ speed limits of 20.
    assert path.ravel() == pytest.approx([50, 50, 50, 50, 80])


def test_swarms_in_lockstep_each_find_their_own_optimum():
    centres = np.array([[1.0, -2, 3], [-4, 0, 4.9]])
    *_, last = modified_swarm(
        bowls(centres), np.random.default_rng(0), particles=40, iterations=150
    )
    assert last.best == pytest.approx(centres, abs=0.01)
    assert last.fraction == 1


def test_a_known_optimum_is_never_lost():
    centres = np.array([[1.0, -2, 3]])
    *_, last = modified_swarm(
        bowls(centres, centres), np.random.default_rng(0), particles=5, iterations=80
    )
    assert last.best_fitness == 0


@given(st.integers(0, 1000), st.integers(1, 12), st.integers(1, 4))
def test_flights_stay_in_bounds_never_worsen_and_are_left_alone(seed, particles, dimensions):
    rng = np.random.default_rng(seed)
    problem = bowls(rng.uniform(-8, 8, (2, dimensions)))
    flights = list(modified_swarm(problem, rng, particles=particles, iterations=20, patience=3))
    seen = np.array([problem.fitness(flight.positions).max(axis=1) for flight in flights])
    for flight, record in zip(flights, np.maximum.accumulate(seen), strict=True):
        assert abs(flight.positions).max() <= 5
        assert (flight.best_fitness == record).all()
        assert problem.fitness(flight.best[:, None])[:, 0] == pytest.approx(record)
