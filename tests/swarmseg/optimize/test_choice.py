"""What every optimizer promises."""

import threading
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarmseg.errors import InputError
from swarmseg.optimize.choice import OptimizerName, optimizer_named
from swarmseg.optimize.search import Problem

each_optimizer = pytest.mark.parametrize("name", get_args(OptimizerName))
CENTRES = np.array([[1.0, -2, 3], [-4, 0, 4.5]])


def bowls(centres=CENTRES, start=None):
    def fitness(positions):
        return -np.square(positions - centres[:, None]).sum(axis=-1)

    return Problem(fitness, np.full(centres.shape, -5.0), np.full(centres.shape, 5.0), start)


def run(name, problem, seed=0, particles=10, iterations=25):
    rng = np.random.default_rng(seed)
    return optimizer_named(name)(problem, rng, particles=particles, iterations=iterations)


def numbers(flight):
    return np.concatenate([flight.positions.ravel(), flight.best.ravel(), flight.best_fitness])


@each_optimizer
def test_each_problem_gets_its_own_optimum(name):
    *_, last = run(name, bowls(), particles=40, iterations=300)
    assert last.best == pytest.approx(CENTRES, abs=0.03)


@each_optimizer
def test_the_highest_of_many_peaks_is_found(name):
    def rastrigin(positions):
        return (10 * np.cos(2 * np.pi * (positions - 1)) - (positions - 1) ** 2).sum(axis=-1)

    problem = replace(bowls(np.zeros((1, 2))), fitness=rastrigin)
    *_, last = run(name, problem, particles=60, iterations=200)
    assert last.best == pytest.approx(np.ones((1, 2)), abs=0.03)


@each_optimizer
@settings(max_examples=15, deadline=None)
@given(st.integers(0, 2**32), st.integers(5, 12), st.integers(1, 130), st.integers(1, 4))
def test_the_exact_budget_is_spent_in_bounds_and_the_best_is_reported(
    name, seed, particles, iterations, dimensions
):
    rng, asked = np.random.default_rng(seed), []
    bowl = bowls(rng.uniform(-8, 8, (2, dimensions)))
    low = rng.uniform(-5, 0, (2, dimensions))
    # Some dimensions have no room at all.
    high = low + rng.choice([0, 0.1, 7], low.shape)

    def fitness(positions):
        asked.append(positions.copy())
        return bowl.fitness(positions)

    flights = list(run(name, Problem(fitness, low, high), seed, particles, iterations))
    assert np.shape(asked) == (iterations, 2, particles, dimensions)
    assert ((low[:, None] <= asked) & (asked <= high[:, None])).all()
    assert np.array_equal([flight.positions for flight in flights], asked)
    records = np.maximum.accumulate([bowl.fitness(each).max(axis=1) for each in asked])
    assert np.array_equal([flight.best_fitness for flight in flights], records)
    assert np.array_equal([bowl.fitness(each.best[:, None])[:, 0] for each in flights], records)
    assert [each.fraction for each in flights] == [(i + 1) / iterations for i in range(iterations)]


@each_optimizer
def test_a_flat_fitness_does_not_end_the_search_early(name):
    flat = replace(bowls(), fitness=lambda positions: np.zeros(positions.shape[:2]))
    assert len(list(run(name, flat, iterations=120))) == 120


@each_optimizer
def test_the_seed_decides_everything(name):
    first, again, other = (
        [numbers(flight) for flight in run(name, bowls(), seed, iterations=120)]
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@each_optimizer
def test_snapshots_stay_as_they_were_yielded(name):
    for flight, then in [(each, numbers(each)) for each in run(name, bowls(), iterations=120)]:
        assert np.array_equal(numbers(flight), then)


@each_optimizer
def test_a_known_start_is_never_lost(name):
    *_, last = run(name, bowls(start=CENTRES))
    assert last.best == pytest.approx(CENTRES, abs=1e-12)


@each_optimizer
def test_a_search_that_is_dropped_or_fails_leaves_no_thread(name):
    before = set(threading.enumerate())
    flights = run(name, bowls())
    next(flights), next(flights)
    del flights
    with pytest.raises(ZeroDivisionError):
        next(run(name, replace(bowls(), fitness=lambda _: 1 / 0)))
    assert set(threading.enumerate()) <= before


def test_an_unknown_name_is_answered_with_the_known_ones():
    with pytest.raises(InputError, match="no optimizer 'pso': choose from ring-swarm, "):
        optimizer_named("pso")
