"""scipy's differential evolution, as a search that can be watched and stopped.

scipy keeps control until it is done and solves one problem at a time. So each problem's call runs
in a thread, where its objective hands over a generation and waits for the costs. The fitness
itself is only ever called from the caller's thread.
"""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from queue import SimpleQueue
from threading import Thread
from typing import Any

import numpy as np
from scipy import optimize

from swarmseg.geometry import Array
from swarmseg.optimize.search import Flight, Problem, Proposals, evaluated

SETTINGS = {"strategy": "currenttobest1bin", "mutation": (0.5, 1.0), "recombination": 0.95}
"""Tuned on the published fitness, whose dimensions are too entangled for the defaults."""


def differential_evolution(
    problem: Problem, rng: np.random.Generator, *, particles: int, iterations: int, **settings: Any
) -> Iterator[Flight]:
    """Maximize with a population of `particles`, which scipy wants to be 5 or more.

    An `Optimizer`. `settings` are scipy's keywords, and replace those of `SETTINGS`.
    """
    settings = SETTINGS | settings | {"maxiter": iterations - 1}
    return evaluated(problem, _generations(problem, rng, particles, settings), iterations)


def _generations(
    problem: Problem, rng: np.random.Generator, size: int, settings: dict[str, Any]
) -> Proposals:
    populations = problem.scatter(size, rng)
    streams = map(np.random.default_rng, rng.integers(2**63, size=len(populations)))
    with ExitStack() as stack:
        calls = [
            stack.enter_context(closing(_Call(bounds, init=population, seed=stream, **settings)))
            for bounds, population, stream in zip(
                np.dstack([problem.low, problem.high]), populations, streams, strict=True
            )
        ]
        while True:
            # scipy's scaling can overshoot a bound by a rounding error.
            fitness = yield problem.confined(np.array([call.generation() for call in calls]))
            for call, costs in zip(calls, -fitness, strict=True):
                call.answer(costs)


class _Stopped(Exception):
    """Unwinds scipy's call from within its objective."""


class _Call:
    """One call of scipy's function, in a thread of its own."""

    def __init__(self, bounds: Array, **settings: Any) -> None:
        self._questions: SimpleQueue[Array | Exception] = SimpleQueue()
        self._answers: SimpleQueue[Array | None] = SimpleQueue()
        # As a daemon, it lets Python exit even if a search is left suspended.
        self._thread = Thread(target=self._run, args=(bounds, settings), daemon=True)
        self._thread.start()

    def generation(self) -> Array:
        question = self._questions.get()
        if isinstance(question, Exception):
            raise question
        return question

    def answer(self, costs: Array) -> None:
        self._answers.put(costs)

    def close(self) -> None:
        self._answers.put(None)
        self._thread.join()

    def _run(self, bounds: Array, settings: dict[str, Any]) -> None:
        try:
            # No spread is below a negative tolerance, so the whole budget is spent.
            optimize.differential_evolution(
                self._costs,
                bounds,
                vectorized=True,
                updating="deferred",
                polish=False,
                tol=0,
                atol=-1,
                **settings,
            )
        except Exception as error:
            self._questions.put(error)

    def _costs(self, columns: Array) -> Array:
        self._questions.put(columns.T)
        costs = self._answers.get()
        if costs is None:
            raise _Stopped
        return costs
