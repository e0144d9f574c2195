"""The swarm's problem: move and bend templates until they lie on ridges.

A particle is a shift, a turn, a size, two kinds of stretch, and the weight of each of the
template's modes along x and along y. All are in standard deviations of what real sections show.
"""

from collections.abc import Sequence
from functools import lru_cache

import numba
import numpy as np

from swarmseg.geometry import Array, transform
from swarmseg.optimize.search import Problem
from swarmseg.sections.default.sampling import direction_of
from swarmseg.sections.default.scan import Lead
from swarmseg.sections.default.templates import MODES, STEP_UM, Template

DIMENSIONS = 6 + 2 * MODES

_SHIFT_UM, _TURN, _SIZE, _STRETCH = 120.0, 0.12, 0.09, 0.07
_LIMIT = 2.0
_FLOOR = 0.25
_STIFFNESS = 0.012
_CLEARANCE_UM = 90.0
_CROWDING = 0.6


def bending_problem(leads: Sequence[Lead], start: Array, reach: float = _LIMIT) -> Problem:
    """One problem for each lead, around `start`, in as many dimensions as that has columns."""
    fixed = [_arrays(lead, start.shape[1]) for lead in leads]

    def fitness(positions: Array) -> Array:
        scores = np.empty(positions.shape[:2])
        for arrays, particles, out in zip(fixed, positions, scores, strict=True):
            _fitness(*arrays, particles, out)
        return scores

    return Problem(fitness, start - reach, start + reach, start)


def bent(lead: Lead, particles: Array) -> Array:
    """The template's points in the map's pixels, shape (..., n, 2), for particles (..., d)."""
    moves = _moves(lead.template)[: particles.shape[-1]]
    return transform(lead.pose, lead.template.points + np.tensordot(particles, moves, 1))


@lru_cache(maxsize=512)
def _moves(template: Template) -> Array:
    """How each dimension moves each point, in µm. Shape (DIMENSIONS, n, 2)."""
    points, axes = template.points, np.eye(2)
    linear = [
        _TURN * np.array([[0, 1], [-1, 0]]),
        _SIZE * axes,
        _STRETCH * np.array([[1, 0], [0, -1]]),
        _STRETCH * np.array([[0, 1], [1, 0]]),
    ]
    return np.concatenate(
        [
            np.broadcast_to(_SHIFT_UM * axes[:, None], (2, *points.shape)),
            points @ np.array(linear),
            (template.modes[:, None, :, None] * axes[:, None]).reshape(-1, *points.shape),
        ]
    )


def _arrays(lead: Lead, dimensions: int) -> tuple[Array, Array, Array, Array]:
    """The kernel's arguments. Coordinates and gaps are both linear in a particle's position."""
    template, moves = lead.template, _moves(lead.template)[:dimensions]
    one, other = template.close_pairs.T
    gaps = template.points[one] - template.points[other]
    widths = np.hypot(*gaps.T)
    # A gap is 1 where it is just wide enough.
    gauge = gaps / (widths * np.minimum(widths, _CLEARANCE_UM))[:, None]
    rest = np.concatenate([*transform(lead.pose, template.points).T, (gaps * gauge).sum(1)])
    basis = np.hstack(
        [
            *(lead.pose[:2, :2] @ moves.transpose(0, 2, 1)).transpose(1, 0, 2),
            ((moves[:, one] - moves[:, other]) * gauge).sum(axis=-1),
        ]
    )
    rest, basis = (np.ascontiguousarray(array, np.float32) for array in (rest, basis))
    return lead.ridges.basins, rest, basis, np.diff(template.curve_of) == 0


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _fitness(
    basins: Array, rest: Array, basis: Array, linked: Array, particles: Array, scores: Array
) -> None:
    """Millimetres of ridge under the template, less the cost of its deformation.

    A sum and not a mean, which would reward the smallest template. The loops are kept apart so
    that all but the look-up run on vectors.
    """
    _, rows, columns = basins.shape
    flat, count, half = basins.reshape(-1), len(linked) + 1, np.float32(0.5)
    shape = np.empty(len(rest), np.float32)
    xs, ys, gaps = shape[:count], shape[count : 2 * count], shape[2 * count :]
    places = np.empty(len(linked), np.int32)
    for particle in range(len(particles)):
        for i in range(len(shape)):
            shape[i] = rest[i]
        strain = np.float32(0)
        for dimension in range(len(basis)):
            weight = np.float32(particles[particle, dimension])
            for i in range(len(shape)):
                shape[i] += weight * basis[dimension, i]
            if dimension > 3:
                strain += weight * weight
        for i in range(len(places)):
            x, y = half * (xs[i] + xs[i + 1]), half * (ys[i] + ys[i + 1])
            column, row = np.int32(x), np.int32(y)
            direction = direction_of(xs[i + 1] - xs[i], ys[i + 1] - ys[i])
            inside = linked[i] & (x >= 0) & (column < columns) & (y >= 0) & (row < rows)
            places[i] = (direction * rows + row) * columns + column if inside else -1
        total = np.float32(0)
        for place in places:
            if place >= 0:
                total += flat[np.uint32(place)] - np.float32(_FLOOR)
        for i in range(len(gaps)):
            total -= np.float32(_CROWDING) * max(np.float32(0), np.float32(1) - gaps[i])
        scores[particle] = total * STEP_UM / 1000 - _STIFFNESS * strain
