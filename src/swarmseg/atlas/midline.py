"""Stand the drawing of a right hemisphere upright, so that mirroring x gives the left one."""

from dataclasses import replace

import numpy as np
from scipy.spatial import ConvexHull

from swarmseg.atlas.plates import Plate
from swarmseg.geometry import Array, affine, rotation, transform

_STEEPEST_TILT = np.radians(6)


def upright(plate: Plate) -> Plate:
    """With its medial edge on x = 0, and the middle of its height on y = 0."""
    to_upright = to_midline(plate)
    return replace(
        plate,
        outline=tuple(transform(to_upright, ring) for ring in plate.outline),
        curves=tuple(replace(c, points=transform(to_upright, c.points)) for c in plate.curves),
    )


def to_midline(plate: Plate) -> Array:
    """The affine map that stands a drawing upright."""
    corners = np.concatenate(plate.outline)
    turn = rotation(_tilt(corners))
    turned = corners @ turn.T
    origin = turned[:, 0].min(), (turned[:, 1].min() + turned[:, 1].max()) / 2
    return affine(np.eye(2), origin) @ affine(turn)


def _tilt(corners: Array) -> float:
    """That of the longest nearly vertical edge on the left of the convex hull."""
    hull = ConvexHull(corners)
    lengths = np.linalg.norm(np.subtract(*corners[hull.simplices.T]), axis=1)
    tilts = -np.arctan2(-hull.equations[:, 1], -hull.equations[:, 0])
    is_medial = abs(tilts) < _STEEPEST_TILT
    return float(tilts[(lengths * is_medial).argmax()]) if is_medial.any() else 0.0
