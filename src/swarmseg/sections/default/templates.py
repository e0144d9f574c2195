"""The shapes that the swarm bends: all layers of a plate as one chain of points.

Fitted apart, SP would land on the darker SG. One joint shape prevents that.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from swarmseg.atlas.between import curves_between
from swarmseg.atlas.plates import Atlas, Curve
from swarmseg.geometry import Array, arc_lengths, resample_every

STEP_UM = 70.0
MODES = 10
FOLD_ARM = 4

# How real sections differ from a plate: (amplitude, reach) in µm of a warp of the whole tissue,
# and of a bending of each layer on its own.
_WARP = 130.0, 800.0
_BEND = 70.0, 450.0
_CLOSE_UM = 350.0
_SHARES_BETWEEN = (0.5, 0.9)


@dataclass(frozen=True, eq=False)
class Template:
    plate: float
    """The plate's number, with a fraction for a shape between two plates."""
    curves: tuple[Curve, ...]
    is_coronal: bool = False

    @property
    def is_joined(self) -> bool:
        """Whether the dorsal and ventral parts are one, as in lateral sections."""
        return any(curve.part == "whole" for curve in self.curves)

    @cached_property
    def _lines(self) -> list[Array]:
        return [resample_every(curve.points, STEP_UM) for curve in self.curves]

    @cached_property
    def centre(self) -> Array:
        """Where the template lies on its plate."""
        return np.concatenate(self._lines).mean(axis=0)

    @cached_property
    def points(self) -> Array:
        """The curves one after another, in µm from the centre. Shape (n, 2)."""
        return np.concatenate(self._lines) - self.centre

    @cached_property
    def curve_of(self) -> Array:
        """The index of each point's curve."""
        return np.repeat(np.arange(len(self._lines)), [len(line) for line in self._lines])

    @cached_property
    def segments(self) -> Array:
        """The index of each point that is linked to the next."""
        return np.flatnonzero(np.diff(self.curve_of) == 0)

    @cached_property
    def strangers(self) -> Array:
        """Which pairs of points lie on different curves, or far apart along one. Shape (n, n)."""
        order = np.arange(len(self.points))
        apart = np.linalg.norm(self.points[:, None] - self.points, axis=-1)
        folded = STEP_UM * np.abs(order[:, None] - order) > np.maximum(2 * apart, 3.5 * STEP_UM)
        return folded | (self.curve_of[:, None] != self.curve_of)

    @cached_property
    def close_pairs(self) -> Array:
        """Rows of two points that must not meet on one ridge, such as the two blades of SG."""
        apart = np.linalg.norm(self.points[:, None] - self.points, axis=-1)
        apart[~self.strangers] = np.inf
        close = np.flatnonzero(apart.min(axis=1) < _CLOSE_UM)
        return np.column_stack([close, apart.argmin(axis=1)[close]])

    @cached_property
    def folds(self) -> list[int]:
        """The points at which a curve doubles back, as SG does at its crest."""
        folds = []
        for order in self.split(np.arange(len(self.points))):
            line = self.points[order]
            gapes = np.hypot(*(line[2 * FOLD_ARM :] - line[: -2 * FOLD_ARM]).T)
            if gapes.min(initial=np.inf) < FOLD_ARM * STEP_UM:
                folds.append(order[gapes.argmin() + FOLD_ARM])
        return folds

    @cached_property
    def covariance(self) -> Array:
        """Of the points' displacements along either axis. Shape (n, n)."""
        apart = np.linalg.norm(self.points[:, None] - self.points, axis=-1)
        order = np.arange(len(apart))
        along = STEP_UM * (order[:, None] - order)
        same_curve = self.curve_of[:, None] == self.curve_of
        return _gaussian(apart, *_WARP) + same_curve * _gaussian(along, *_BEND)

    @cached_property
    def modes(self) -> Array:
        """The likeliest smooth displacements along either axis, in µm. Shape (MODES, n)."""
        # The pose moves the template as a whole; the modes need not.
        centring = np.eye(len(self.points)) - 1 / len(self.points)
        variances, shapes = np.linalg.eigh(centring @ self.covariance @ centring)
        modes = (shapes * np.sqrt(variances.clip(min=0))).T[::-1][:MODES]
        # An eigenvector's sign is arbitrary, and the result must not depend on the LAPACK build.
        modes = modes * np.where(modes[:, :1] < 0, -1, 1)
        return np.pad(modes, ((0, MODES - len(modes)), (0, 0)))

    def split(self, points: Array) -> list[Array]:
        """One line for each curve, from an array with a row for each point."""
        return np.split(points, np.flatnonzero(np.diff(self.curve_of)) + 1)


@lru_cache(maxsize=4)
def main_templates(atlas: Atlas) -> tuple[Template, ...]:
    """A template for each plate, and more where a layer splits from one plate to the next."""
    own = [
        Template(plate.number, _bands(plate.main_curves), atlas.has_hemispheres)
        for plate in atlas.plates
        if _bands(plate.main_curves)
    ]
    # Coronal plates lie twice as close.
    between = () if atlas.has_hemispheres else _between(atlas)
    return tuple(sorted([*own, *between], key=lambda template: template.plate))


@lru_cache(maxsize=4)
def ventral_templates(atlas: Atlas) -> tuple[Template, ...]:
    """The ventral hippocampus of each sagittal plate on which it lies apart with both layers."""
    parts = [
        Template(plate.number, curves)
        for plate in atlas.plates
        for curves in [tuple(curve for curve in plate.curves if curve.part == "ventral")]
    ]
    return tuple(part for part in parts if len(part.curves) > 1)


def _bands(curves: tuple[Curve, ...]) -> tuple[Curve, ...]:
    """Where the knife grazes a layer it leaves a patch, which has no centre line to follow."""
    return tuple(c for c in curves if arc_lengths(c.points)[-1] > 5 * np.median(c.half_widths))


def _between(atlas: Atlas) -> Iterator[Template]:
    for first, second in pairwise(atlas.plates):
        ours, theirs = ([curve.layer for curve in plate.curves] for plate in (first, second))
        joined = any(curve.part == "whole" for curve in first.curves)
        if joined and set(ours) == set(theirs) and ours != theirs:
            for share in _SHARES_BETWEEN:
                plate = first.number + share * (second.number - first.number)
                yield Template(plate, curves_between(first.curves, second.curves, share))


def _gaussian(distances: Array, amplitude: float, reach: float) -> Array:
    return amplitude**2 * np.exp(-0.5 * (distances / reach) ** 2)
