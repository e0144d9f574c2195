"""Settle a bent template onto the ridges, point by point, by dynamic programming."""

import numba
import numpy as np

from swarmseg.geometry import Array
from swarmseg.sections.default.ridges import RidgeMap
from swarmseg.sections.default.sampling import direction_of, pixels_at
from swarmseg.sections.default.templates import FOLD_ARM, Template

_REACH = 6
_SLIP = 2
_ELASTICITY = 0.035
_TETHER = 0.004
_UNSEEN = 0.3
_TRESPASS = 1.5
_FAN = np.radians([0, -12, 12, -25, 25, -40, 40])
_MOST_PUSH = 26
_EDGE_SHARE = 0.6
_LEAST_LIKENESS = 0.5
_HALF_WIDTH = 2
_FOLD_SPREAD = 4.0


def snap(ridges: RidgeMap, template: Template, points: Array) -> list[Array]:
    """One line for each of the template's curves, in the map's pixels like `points`."""
    points = _settled(ridges.strength, template, points)
    for fold in template.folds:
        push = _room_beyond(ridges, template, points, fold)
        if push.any():
            along = np.abs(np.arange(len(points)) - fold) / _FOLD_SPREAD
            pull = np.exp(-along) * (template.curve_of == template.curve_of[fold])
            points = _settled(ridges.strength, template, points + pull[:, None] * push)
            # Where the blades have merged there is no ridge to hold the crest.
            points += (pull**3)[:, None] * _room_beyond(ridges, template, points, fold)
    return template.split(points)


def _room_beyond(ridges: RidgeMap, template: Template, points: Array, fold: int) -> Array:
    """How far, and which way, the cells go on beyond a fold."""
    crest, blades = points[fold], points[fold - FOLD_ARM : fold + FOLD_ARM + 1]
    axis = np.angle((crest - blades[[0, -1]].mean(axis=0)) @ [1, 1j])
    rays = np.exp(1j * (axis + _FAN))[:, None] * np.arange(_MOST_PUSH)
    rays = np.stack([rays.real, rays.imag], axis=-1)
    density = pixels_at(ridges.density, crest + rays)
    layer = np.percentile(pixels_at(ridges.density, blades), 70)
    edge = _EDGE_SHARE * layer + (1 - _EDGE_SHARE) * np.percentile(density, 10)
    is_cells = density > edge
    if template.is_coronal:
        # The crest points at the third ventricle, which may be of the cells' shade.
        is_cells &= pixels_at(ridges.any_direction, crest + rays) > _LEAST_LIKENESS
    gains = np.cumsum(np.where(is_cells, 0.5, -1) * ridges.box.contains(crest + rays), axis=1)
    ray, reach = divmod(int(gains.argmax()), _MOST_PUSH)
    return rays[ray, max(reach - _HALF_WIDTH, 0)]


def _settled(strength: Array, template: Template, points: Array) -> Array:
    span = np.arange(-_REACH, _REACH + 1.0)
    moves = np.stack(np.meshgrid(span, span), axis=-1)
    gains = np.tile(-_TETHER * np.square(moves).sum(axis=-1), (len(points), 1, 1))
    _fence(points, template.strangers, gains)
    lines = zip(template.split(points), template.split(gains), strict=True)
    return np.concatenate([_best_path(strength, line, own) for line, own in lines])


@numba.njit(cache=True, nogil=True)
def _fence(points: Array, strangers: Array, gains: Array) -> None:
    """Keep each point from the ridge on which a stranger lies: a faint SP would join a dark SG."""
    for point in range(len(points)):
        for other in range(len(points)):
            dx, dy = points[other, 0] - points[point, 0], points[other, 1] - points[point, 1]
            apart = dx * dx + dy * dy
            if strangers[point, other] and apart < (2 * _REACH) ** 2:
                for row in range(-_REACH, _REACH + 1):
                    for column in range(-_REACH, _REACH + 1):
                        if column * dx + row * dy > 0.4 * apart:
                            gains[point, row + _REACH, column + _REACH] = -_TRESPASS


@numba.njit(cache=True, nogil=True)
def _best_path(strength: Array, line: Array, totals: Array) -> Array:
    """Viterbi's algorithm over each point's moves. `totals` comes in as their own gains."""
    count, side, _ = totals.shape
    _, rows, columns = strength.shape
    slips = np.zeros((count, side, side, 2), np.int8)
    best = np.empty((side, side))
    for point in range(1, count):
        best[:] = -1e9
        dx, dy = line[point, 0] - line[point - 1, 0], line[point, 1] - line[point - 1, 1]
        for down in range(-_SLIP, _SLIP + 1):
            for right in range(-_SLIP, _SLIP + 1):
                plane = strength[direction_of(dx + right, dy + down)]
                left = int(np.floor(line[point, 0] - (dx + right) / 2)) - _REACH
                top = int(np.floor(line[point, 1] - (dy + down) / 2)) - _REACH
                strain = _ELASTICITY * (down * down + right * right)
                for row in range(max(down, 0), side + min(down, 0)):
                    for column in range(max(right, 0), side + min(right, 0)):
                        y, x = np.uint32(top + row), np.uint32(left + column)
                        total = plane[y, x] if y < rows and x < columns else _UNSEEN
                        total += totals[point - 1, np.uint32(row - down), np.uint32(column - right)]
                        if total - strain > best[row, column]:
                            best[row, column] = total - strain
                            slips[point, row, column, 0] = down
                            slips[point, row, column, 1] = right
        for row in range(side):
            for column in range(side):
                totals[point, row, column] += best[row, column]
    path = np.empty((count, 2))
    row, column = divmod(totals[-1].argmax(), side)
    for point in range(count - 1, -1, -1):
        path[point, 0] = line[point, 0] + column - _REACH
        path[point, 1] = line[point, 1] + row - _REACH
        row, column = row - slips[point, row, column, 0], column - slips[point, row, column, 1]
    return path
