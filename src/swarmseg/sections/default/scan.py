"""Try every template at every place, turn and mirroring, coarsely, to give the swarms a start."""

from collections.abc import Iterator
from dataclasses import dataclass

import numba
import numpy as np

from swarmseg.geometry import Array, affine, rotation
from swarmseg.sections.default.ridges import DIRECTIONS, GRID_UM, RidgeMap
from swarmseg.sections.default.templates import Template

TURNS = np.arange(2 * DIRECTIONS) * np.pi / DIRECTIONS

_CELL = 4
_OVERHANG = 6
_FLOOR = 0.25
_LEVELS = 100


@dataclass(frozen=True, eq=False)
class Lead:
    """A template laid on a ridge map."""

    ridges: RidgeMap
    template: Template
    pose: Array
    """The affine map from the template's µm to the map's pixels."""
    score: float


def orientations(turns: Array, mirrorings: tuple[bool, ...], sizes: tuple[float, ...]) -> Array:
    """The 2×2 matrix of each combination."""
    return np.array(
        [
            size * rotation(turn, mirrored=mirrored)
            for turn in turns
            for mirrored in mirrorings
            for size in sizes
        ]
    )


def scan(
    ridges: RidgeMap, templates: tuple[Template, ...], ways: Array, keep: int
) -> Iterator[list[Lead]]:
    """Each template's `keep` best orientations among `ways`, each at its best place."""
    farthest = max(np.abs(template.points).sum(axis=1).max() for template in templates)
    margin = _OVERHANG + int(farthest * np.abs(ways).max() / GRID_UM / _CELL) + 2
    cells = _cells(ridges.basins)
    _, rows, columns = cells.shape
    # Rows share their margins, so that moving a template is an offset in one flat array.
    padded = np.pad(cells, ((0, 0), (margin + 1, margin + 1), (margin, 0)))
    stride = columns + margin
    first = (margin + 1 - _OVERHANG) * stride + margin - _OVERHANG
    count = (rows + 2 * _OVERHANG) * stride
    ways = ways / GRID_UM
    for template in templates:
        starts, stops = (template.points[template.segments[::2] + end] for end in (0, 1))
        x, y = np.rint(ways @ (starts + stops).T / (2 * _CELL)).astype(int).transpose(1, 0, 2)
        dx, dy = (ways @ (stops - starts).T).transpose(1, 0, 2)
        direction = np.rint(np.arctan2(dy, dx) * DIRECTIONS / np.pi).astype(int) % DIRECTIONS
        offsets = first + direction * padded[0].size + y * stride + x
        scores, places = _best_places(padded.ravel(), offsets, count)
        leads = []
        for way in np.argsort(-scores, kind="stable")[:keep]:
            place = np.array(divmod(places[way], stride))[::-1] - _OVERHANG + 0.5
            pose = affine(ways[way], target=place * _CELL)
            leads.append(Lead(ridges, template, pose, scores[way] / _LEVELS))
        yield leads


def _cells(basins: Array) -> Array:
    """A coarse map that forgives half a step in direction, less the usual response."""
    cells = basins[:, _CELL // 2 :: _CELL, _CELL // 2 :: _CELL]
    cells = np.maximum(cells, 0.9 * np.maximum(np.roll(cells, 1, 0), np.roll(cells, -1, 0)))
    return ((cells - _FLOOR) * _LEVELS).astype(np.int16)


@numba.njit(cache=True, nogil=True)
def _best_places(cells: Array, offsets: Array, count: int) -> tuple[Array, Array]:
    scores = np.empty(len(offsets), np.int64)
    places = np.empty(len(offsets), np.int64)
    sums = np.empty(count, np.int16)
    for way in range(len(offsets)):
        for place in range(count):
            sums[place] = 0
        # Four segments in a pass, since reading and writing the sums is most of the work.
        own, whole = offsets[way], offsets.shape[1] // 4 * 4
        for i in range(0, whole, 4):
            a, b = cells[own[i] :], cells[own[i + 1] :]
            c, d = cells[own[i + 2] :], cells[own[i + 3] :]
            for place in range(count):
                sums[place] += a[place] + b[place] + c[place] + d[place]
        for offset in own[whole:]:
            moved = cells[offset:]
            for place in range(count):
                sums[place] += moved[place]
        best = sums[0]
        for place in range(count):
            best = max(best, sums[place])
        where = 0
        while sums[where] != best:
            where += 1
        scores[way], places[way] = best, where
    return scores, places
