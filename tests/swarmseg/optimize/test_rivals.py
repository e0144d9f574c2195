"""What is particular to each of the rivals. test_choice.py has what they share."""

import numpy as np
import pytest
from scipy import optimize

from swarmseg.optimize.breeding import Population, blended
from swarmseg.optimize.differential import SETTINGS, differential_evolution
from swarmseg.optimize.inertia import inertia_swarm
from swarmseg.optimize.scatter import reference_set
from swarmseg.optimize.search import Problem
from tests.swarmseg.optimize.test_modified import LoadedDice

LINE = Problem(lambda at: -abs(at[..., 0] - 50), np.array([[0.0]]), np.array([[100.0]]))
VALLEY = Problem(lambda at: -optimize.rosen(at[0].T)[None], -np.ones((1, 4)), np.ones((1, 4)))


def test_inertia_falls_by_the_same_amount_at_each_iteration():
    flights = inertia_swarm(LINE, LoadedDice([0.5, 0.4]), particles=2, iterations=5)
    path = [flight.positions[0, 1, 0] for flight in flights]
    # Each pull is 2.05·½, and w is 1, 0.8, 0.6. The particle's own best stays at 50.25.
    speed = 0.8 * 10.25 - 1.025 * 0.25
    third = 50.25 + speed
    fourth = third + 0.6 * speed + 1.025 * (50.25 - third + 50 - third)
    assert path[:4] == pytest.approx([40, 50.25, third, fourth])


def test_children_lie_up_to_half_their_parents_distance_beyond_them():
    children = blended(np.full(5000, 2.0), np.full(5000, 6.0), np.random.default_rng(0))
    assert (children.min(), children.max()) == pytest.approx((0, 8), abs=0.02)


def test_the_reference_set_holds_the_five_best_without_copies_then_the_most_distant():
    places = np.array([50.0, 50, 51, 52, 53, 54, 55, 56, 100, 99, 0, 25, 76, 12])[None, :, None]
    chosen = reference_set(LINE, Population(places, LINE.fitness(places)))
    assert chosen.positions.ravel().tolist() == [50, 51, 52, 53, 54, 0, 100, 25, 76, 12]


def test_differential_evolution_ends_where_a_plain_call_of_scipy_does():
    *_, last = differential_evolution(VALLEY, np.random.default_rng(3), particles=12, iterations=30)
    rng = np.random.default_rng(3)
    plain = optimize.differential_evolution(
        optimize.rosen,
        [(-1, 1)] * 4,
        init=VALLEY.scatter(12, rng)[0],
        seed=np.random.default_rng(rng.integers(2**63)),
        maxiter=29,
        updating="deferred",
        polish=False,
        tol=0,
        **SETTINGS,
    )
    assert plain.nfev == 12 * 30
    assert last.best[0] == pytest.approx(plain.x)


def test_an_error_of_scipy_reaches_the_caller():
    with pytest.raises(ValueError, match="population"):
        next(differential_evolution(VALLEY, np.random.default_rng(0), particles=4, iterations=9))
