"""Lay tracings on one another, whatever their turn, mirroring, size and drawing direction.

Points are complex numbers here, so that a turn and a size are one factor.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, permutations, product

import numpy as np

from swarmseg.atlas.tracings import Tracing
from swarmseg.geometry import Array, affine, curve_through, resample

SAMPLES = 48
_ROUNDS = 3
_MOST_REFERENCES = 15


@dataclass(frozen=True, eq=False)
class Superposed:
    """A tracing in the common frame, in which the typical one has a root mean square of 1."""

    tracing: Tracing
    lines: Array
    """Shape (curves, SAMPLES, 2), with the curves in the order of their names."""
    to_common: Array
    """The affine map from the tracing's pixels."""
    misfit: float
    """The root mean square of its distance from the typical shape."""


def superposed(tracings: Sequence[Tracing]) -> list[Superposed]:
    """The tracings must have the same names. An odd one has no say in the typical shape."""
    readings = [_readings(tracing) for tracing in tracings]

    def laid_on(shape: Array) -> list[Superposed]:
        shape = (shape - shape.mean()) / shape.std()
        return [_laid(*pair, shape) for pair in zip(tracings, readings, strict=True)]

    references = readings[:: len(readings) // _MOST_REFERENCES + 1]
    trials = (laid_on(each[0]) for each in references)
    laid = min(trials, key=lambda trial: float(np.median([each.misfit for each in trial])))
    for _ in range(_ROUNDS):
        laid = laid_on(np.median([each.lines for each in laid], axis=0).reshape(-1, 2) @ [1, 1j])
    return laid


def _readings(tracing: Tracing) -> Array:
    """Its points in each order in which its curves could have been drawn."""
    orders = []
    for _, strokes in groupby(sorted(tracing.strokes, key=lambda s: s.name), lambda s: s.name):
        lines = [resample(curve_through(each.points), SAMPLES) @ [1, 1j] for each in strokes]
        orders.append(
            [
                np.concatenate(directed)
                for order in permutations(lines)
                for directed in product(*((line, line[::-1]) for line in order))
            ]
        )
    return np.array([np.concatenate(choice) for choice in product(*orders)])


def _laid(tracing: Tracing, readings: Array, shape: Array) -> Superposed:
    centre, size = readings[0].mean(), readings[0].std()
    plain = (readings - centre) / size
    both = np.concatenate([plain, plain.conj()])
    likeness = both.conj() @ shape / len(shape)
    best = int(abs(likeness).argmax())
    turn = np.exp(1j * np.angle(likeness[best]))
    points = turn * both[best]
    hand = 1 if best < len(plain) else -1
    linear = np.array([[turn.real, -turn.imag], [turn.imag, turn.real]]) * [1, hand] / size
    return Superposed(
        tracing,
        np.column_stack([points.real, points.imag]).reshape(-1, SAMPLES, 2),
        affine(linear, (centre.real, centre.imag)),
        float(np.sqrt(np.mean(abs(points - shape) ** 2))),
    )
