"""Strokes of the brush, and the coarse grid that they and the Labels layer lie on."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from swarmseg.geometry import Array, Box, resample_every

_MOST_CELLS_ACROSS = 2000


class Stroke(NamedTuple):
    """In the image's pixels."""

    points: Array
    radius: float
    restores: bool


@dataclass(frozen=True)
class Grid:
    """Its cells lie alike whatever the box, so outlines are filled and traced without drift."""

    box: Box
    step: int
    """A cell's side in the image's pixels."""

    @classmethod
    def over(cls, box: Box, step: int | None = None) -> Self:
        step = step or int(np.ceil(max(box.width, box.height) / _MOST_CELLS_ACROSS))
        cells = np.divide(box, step)
        corners = step * np.concatenate([np.floor(cells[:2]), np.ceil(cells[2:])])
        return cls(Box(*corners.tolist()), step)

    @property
    def shape(self) -> tuple[int, int]:
        return round(self.box.height / self.step), round(self.box.width / self.step)

    def filled(self, rings: tuple[Array, ...]) -> Array:
        from swarmseg.sections.polygons import pixels_in

        return pixels_in(rings, self.box, self.shape)

    def stamp(self, cells: Array, stroke: Stroke, value: int) -> None:
        path = (stroke.points - self.box[:2]) / self.step
        radius = max(0.75, stroke.radius / self.step)
        for x, y in resample_every(path, radius / 3):
            left, top, right, bottom = (
                max(0, int(edge)) for edge in Box(x, y, x + 1, y + 1).grown(radius)
            )
            window = cells[top:bottom, left:right]
            rows, columns = np.ogrid[: window.shape[0], : window.shape[1]]
            window[np.hypot(columns + left + 0.5 - x, rows + top + 0.5 - y) <= radius] = value


def painted(rings: tuple[Array, ...], stroke: Stroke, step: int) -> tuple[Array, ...]:
    """The outlines of what is painted out after one more stroke. Overlapping strokes merge."""
    from skimage.measure import find_contours

    reach = Box.around(stroke.points).grown(stroke.radius).corners
    grid = Grid.over(Box.around(np.concatenate([reach, *rings])).grown(2 * step), step)
    mask = grid.filled(rings)
    grid.stamp(mask, stroke, not stroke.restores)
    contours = find_contours(mask.astype(np.float32), 0.5)
    return tuple((_corners(each)[:, ::-1] + 0.5) * step + grid.box[:2] for each in contours)


def _corners(ring: Array) -> Array:
    turns = np.diff(ring, 2, axis=0).any(axis=1)
    return ring[np.concatenate([[True], turns, [True]])]
