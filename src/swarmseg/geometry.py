"""Points, lines, boxes and affine maps in the plane.

A point is (x, y). In an image, (0, 0) is the top-left corner of the first pixel, as in QuPath,
so that a change of resolution is a plain multiplication. An affine map is a 3×3 matrix.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[Any]

POINTS_A_SPAN = 8
"""Of `curve_through`, from one click to the next."""


class Box(NamedTuple):
    """An upright rectangle."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Array) -> Self:
        return cls(*map(float, points.min(axis=0)), *map(float, points.max(axis=0)))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def is_empty(self) -> bool:
        return self.width <= 0 or self.height <= 0

    @property
    def centre(self) -> Array:
        return np.array([self.left + self.right, self.top + self.bottom]) / 2

    @property
    def corners(self) -> Array:
        """The four corners, clockwise from the top left."""
        left, top, right, bottom = self
        return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)

    @property
    def ring(self) -> Array:
        """The corners as a closed line."""
        return self.corners[[0, 1, 2, 3, 0]]

    def grown(self, margin: float) -> Box:
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def clipped(self, frame: Box) -> Box:
        """The part inside `frame`, which may be empty."""
        return Box(
            max(self.left, frame.left),
            max(self.top, frame.top),
            min(self.right, frame.right),
            min(self.bottom, frame.bottom),
        )

    def contains(self, points: Array) -> Array:
        """Which of the (..., 2) points lie inside."""
        return np.asarray(((points >= self[:2]) & (points <= self[2:])).all(axis=-1))


def affine(linear: ArrayLike, source: ArrayLike = (0, 0), target: ArrayLike = (0, 0)) -> Array:
    """The map with this 2×2 linear part that takes the point `source` to `target`."""
    matrix = np.eye(3)
    matrix[:2, :2] = linear
    matrix[:2, 2] = np.asarray(target) - matrix[:2, :2] @ np.asarray(source)
    return matrix


def rotation(angle: float, *, mirrored: bool = False) -> Array:
    """The 2×2 matrix that mirrors x, if asked to, and then turns by `angle` radians."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin], [sin, cos]]) * [-1 if mirrored else 1, 1]


def transform(matrix: Array, points: Array) -> Array:
    """Apply an affine map to (..., 2) points."""
    return points @ matrix[:2, :2].T + matrix[:2, 2]


def fitted_affine(points: Array, targets: Array) -> Array:
    """The affine map that takes (n, 2) points nearest to their targets, by least squares."""
    return np.vstack([np.linalg.lstsq(homogeneous(points), targets)[0].T, [0, 0, 1]])


def homogeneous(points: Array) -> Array:
    """Rows of (x, y, 1)."""
    return np.column_stack([points, np.ones(len(points))])


def distances_to(points: Array, others: Array) -> Array:
    """From each of (n, 2) points to the nearest of a few others."""
    return np.asarray(np.abs((points @ [1, 1j])[:, None] - others @ [1, 1j]).min(axis=1))


def scale_of(matrix: Array) -> float:
    """The factor by which an affine map changes lengths, on average."""
    return float(np.sqrt(abs(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0])))


def arc_lengths(line: Array) -> Array:
    """The distance along a line from its first point to each of its points."""
    return np.concatenate([[0], np.cumsum(np.hypot(*np.diff(line[:, :2], axis=0).T))])


def resample(line: Array, count: int) -> Array:
    """`count` points at even steps along a line. Columns after x and y are interpolated too."""
    along = arc_lengths(line)
    at = np.linspace(0, along[-1], count)
    return np.column_stack([np.interp(at, along, column) for column in line.T])


def resample_every(line: Array, step: float) -> Array:
    """At least two points, about `step` apart, along a line."""
    return resample(line, max(2, round(arc_lengths(line)[-1] / step) + 1))


def tangents(line: Array) -> Array:
    """The unit direction of a line at each of its points."""
    direction = np.gradient(line[:, :2], axis=0)
    return direction / np.maximum(np.hypot(*direction.T), 1e-12)[:, None]


def normals(line: Array) -> Array:
    """The unit normal at each point of a line: to its right as seen in an image."""
    return tangents(line)[:, ::-1] * [-1, 1]


def curve_through(clicks: Array) -> Array:
    """Cubic spans whose tangents scale with their own length, so uneven clicks make no loops."""
    chords = np.diff(clicks, axis=0)
    lengths = np.maximum(np.hypot(*chords.T), 1e-12)[:, None]
    headings = np.pad(chords / lengths, ((1, 1), (0, 0)), mode="edge")
    slopes = (headings[:-1] + headings[1:]) / 2
    t = np.linspace(0, 1, POINTS_A_SPAN, endpoint=False)[:, None, None]
    bends = t * (1 - t) * lengths * ((1 - t) * slopes[:-1] - t * slopes[1:])
    spans = clicks[:-1] + t**2 * (3 - 2 * t) * chords + bends
    return np.concatenate([*spans.swapaxes(0, 1), clicks[-1:]])
