import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from swarmseg.optimize.ring import ring_swarm
from swarmseg.optimize.search import Problem


def bowls(centres, start=None):
    ones = np.ones_like(centres)
    return Problem(lambda x: -np.square(x - centres[:, None]).sum(axis=-1), -ones, ones, start)


def fly(problem, seed, iterations=120):
    rng = np.random.default_rng(seed)
    return list(ring_swarm(problem, rng, particles=16, iterations=iterations))


@given(st.integers(0, 2**32))
def test_each_swarm_finds_its_own_optimum(seed):
    centres = np.random.default_rng(seed).uniform(-0.8, 0.8, (3, 4))
    assert np.allclose(fly(bowls(centres), seed)[-1].best, centres, atol=0.02)


@given(st.integers(0, 2**32))
def test_particles_stay_in_bounds_and_the_best_never_worsens(seed):
    flights = fly(bowls(np.full((2, 3), 5.0)), seed, iterations=30)
    assert all(np.abs(flight.positions).max() <= 1 for flight in flights)
    assert (np.diff([flight.best_fitness for flight in flights], axis=0) >= 0).all()


def test_a_known_start_is_never_lost():
    centres = np.full((1, 20), 0.3)
    assert fly(bowls(centres, start=centres), 0, iterations=3)[-1].best_fitness == 0


def test_earlier_snapshots_are_left_alone():
    problem = bowls(np.zeros((1, 2)))
    assert np.array_equal(fly(problem, 1)[0].positions, fly(problem, 1, iterations=1)[0].positions)


def test_a_long_run_climbs_a_narrow_ridge_that_runs_askew():
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.normal(size=(8, 8)))[0] * np.geomspace(1, 300, 8)
    ones = np.ones((1, 8))
    problem = Problem(lambda x: -np.square((x - 0.3) @ axes).sum(axis=-1), -ones, ones)
    *_, last = ring_swarm(problem, rng, particles=48, iterations=200)
    assert np.allclose(last.best, 0.3, atol=1e-3)


def test_a_long_run_reaches_an_optimum_in_a_corner():
    assert np.allclose(fly(bowls(np.array([[5.0, -5, 5]])), 0)[-1].best, [1, -1, 1], atol=1e-3)
