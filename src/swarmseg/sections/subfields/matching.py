"""Lay an atlas plate's layers on fitted lines, to learn what lies where along them.

A line may be cut short by the frame, or have been traced by hand in either direction.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from swarmseg.atlas.plates import Atlas, Curve
from swarmseg.geometry import Array, Box, homogeneous, resample_every
from swarmseg.sections.results import CentreLine

_STEP_UM = 100.0
_KEPT_STARTS, _ROUNDS = 12, 10
_STIFFNESS_UM = 250.0
"""A stretch must pay for itself as if the lines had a further spread of this much."""
_APART = 1e12
_END_WEIGHT = 0.15
"""How much it counts that a line ends where its curve does not."""
_BACKWARDS, _NEXT_PLATE = 1.3, 1.3
"""Factors on the misfit. An automatic fit runs the atlas's way, and has chosen its plate."""


@dataclass(frozen=True, eq=False)
class Match:
    """The atlas's curve for a line."""

    curve: Curve
    nearest: Array
    """For each point of the line, the index of the curve's nearest point."""
    is_mirrored: bool


def likely_curves(atlas: Atlas, plate: int, lines: Sequence[CentreLine]) -> dict[int, list[Curve]]:
    """Those of the three nearest plates that have the lines' layers and part, nearest first."""
    layers, is_ventral = {line.layer for line in lines}, lines[0].part == "ventral"
    choices: dict[int, list[Curve]] = {}
    for each in sorted(atlas.plates, key=lambda each: abs(each.number - plate)):
        curves = [curve for curve in each.curves if (curve.part == "ventral") == is_ventral]
        if len(choices) < 3 and layers <= {curve.layer for curve in curves}:
            choices[each.number] = curves
    return choices


def match(
    lines: Sequence[CentreLine], atlas: Atlas, plate: int, um_per_px: float, frame: Box
) -> list[Match]:
    """Register the lines of one hippocampus to the atlas. `frame` is that of their image."""
    attempts = [
        (misfit * _NEXT_PLATE ** abs(number - plate), matches)
        for number, curves in likely_curves(atlas, plate, lines).items()
        for misfit, matches in _attempts(lines, curves, um_per_px, frame.grown(-60 / um_per_px))
    ]
    return min(attempts, key=lambda attempt: attempt[0])[1]


def _attempts(
    lines: Sequence[CentreLine], curves: Sequence[Curve], um_per_px: float, interior: Box
) -> Iterator[tuple[float, list[Match]]]:
    for matrix, misfit in zip(*_registrations(lines, curves, um_per_px), strict=True):
        matches, strays = [], [0.0]
        for line in lines:
            placed = homogeneous(line.points * um_per_px) @ matrix
            own = [curve for curve in curves if curve.layer == line.layer]
            curve = min(own, key=lambda each: _squares(placed[::10], each.points).min(1).mean())
            nearest = _squares(placed, curve.points).argmin(axis=1)
            matches.append(Match(curve, nearest, bool(np.linalg.det(matrix[:2]) < 0)))
            to_ends = np.sqrt(_squares(placed[[0, -1]], curve.points[[0, -1]]).min(axis=1))
            strays += list(to_ends[interior.contains(line.points[[0, -1]])])
        longest = max(matches, key=lambda each: len(each.nearest)).nearest
        factor = _BACKWARDS if longest[0] > longest[-1] else 1
        yield factor * (misfit + _END_WEIGHT * float(np.mean(strays))), matches


def _registrations(
    lines: Sequence[CentreLine], curves: Sequence[Curve], um_per_px: float
) -> tuple[Array, Array]:
    """Affine maps (k, 3, 2) from µm to the plate by closest points, and their misfits in µm."""
    parts = [resample_every(line.points * um_per_px, _STEP_UM) for line in lines]
    drawn = [resample_every(curve.points, _STEP_UM / 2) for curve in curves]
    own, targets = homogeneous(np.concatenate(parts)), np.concatenate(drawn)
    own_layers = np.repeat([line.layer for line in lines], list(map(len, parts)))
    layers = np.repeat([curve.layer for curve in curves], list(map(len, drawn)))
    barred = _APART * (own_layers[:, None] != layers)

    longest = max(range(len(lines)), key=lambda index: len(parts[index]))
    rigid = _starts(parts[longest], [c for c in curves if c.layer == lines[longest].layer])
    misfits = (_squares(own @ rigid, targets) + barred).min(axis=2).mean(axis=1)
    matrices = rigid = rigid[np.argsort(misfits)[:_KEPT_STARTS]]
    pull = len(own) * _STIFFNESS_UM**2 * np.diag([1, 1, 0])
    for _ in range(_ROUNDS):
        squares = _squares(own @ matrices, targets) + barred
        closest = targets[squares.argmin(axis=2)]
        matrices = np.linalg.solve(own.T @ own + pull, own.T @ closest + pull @ rigid)
    return matrices, np.sqrt(squares.min(axis=2).mean(axis=1))


def _starts(line: Array, curves: Sequence[Curve]) -> Array:
    """Rigid maps that lay a line on each stretch of each curve: both ways, mirrored and not."""
    stretches = []
    for curve in curves:
        points = resample_every(curve.points, _STEP_UM)
        span = min(len(line), len(points))
        along = np.linspace(0, span - 1, len(line)).round().astype(int)
        for first in range(0, len(points) - span + 1, 2):
            stretches += [points[first + along], points[first + along[::-1]]]
    targets, middle = np.array(stretches * 2), line.mean(axis=0)
    left, _, right = np.linalg.svd((line - middle).T @ targets)
    left[..., 1] *= (np.repeat([1, -1], len(stretches)) * np.linalg.det(left @ right))[:, None]
    linear = left @ right
    return np.concatenate([linear, (targets.mean(axis=1) - middle @ linear)[:, None]], axis=1)


def _squares(points: Array, others: Array) -> Array:
    """The squared distance from each of (..., n, 2) points to each of (m, 2) others."""
    products = points @ others.T
    return np.maximum((points**2).sum(axis=-1)[..., None] + (others**2).sum(-1) - 2 * products, 0)
