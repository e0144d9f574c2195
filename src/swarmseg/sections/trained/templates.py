"""A trained plate as the methods take it.

The default method's filters are made for cell layers. A band that is much thicker or thinner is
fitted as if the section were scaled to match, so lengths here are µm times the atlas's `zoom`.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.linalg import block_diag

from swarmseg.atlas.chains import to_points
from swarmseg.atlas.plates import ROI_MARGIN_UM, Curve, Plate
from swarmseg.atlas.trained import TrainedAtlas, TrainedCurve, TrainedPlate, in_radians
from swarmseg.geometry import Array, Box, arc_lengths, curve_through, homogeneous
from swarmseg.sections.default.templates import Template
from swarmseg.sections.published import templates as published

_WIDTHS_UM = 50.0, 120.0
_RANGE_IN_DEVIATIONS = 3.0
"""That of 5 to 12 samples of a normal distribution."""
_USUAL_SHARE = 0.15
"""Of the variance that real sections show anyway, which a few tracings may have missed."""


def zoom_of(atlas: TrainedAtlas) -> float:
    return float(np.clip(atlas.width, *_WIDTHS_UM) / atlas.width)


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainedTemplate(Template):
    """M as its shape, and modes that bend it where L and U lie apart."""

    trained: TrainedPlate
    zoom: float

    @cached_property
    def covariance(self) -> Array:
        own = zip(self.trained.curves, self.split(self.points), strict=True)
        spread = block_diag(*(_covariance(curve, len(line)) for curve, line in own))
        # Place, turn, size and stretch have dimensions of their own.
        pose = homogeneous(self.points)
        rest = np.eye(len(pose)) - pose @ np.linalg.pinv(pose)
        return self.zoom**2 * rest @ spread @ rest + _USUAL_SHARE * super().covariance

    @cached_property
    def roi(self) -> Box:
        """From the plate's origin, since the first row of M starts there."""
        return Box(0, 0, *np.maximum((self.points + self.centre).max(axis=0), 0) + ROI_MARGIN_UM)

    @cached_property
    def as_plate(self) -> Plate:
        """Without an outline of the tissue, it has that of its region of interest."""
        outline = tuple(self.zoom * np.array(ring) for ring in self.trained.outline)
        return Plate(self.trained.number, outline or (self.roi.ring,), self.curves)

    @property
    def published(self) -> list[published.Template]:
        """The file's matrices, on the published method's grid."""
        scale = [self.zoom / published.GRID_UM, 1]
        return [
            published.Template(
                curve.name,
                curve.part,
                model=in_radians(curve.model) * scale,
                displacement=in_radians(curve.displacement) * scale,
                lower=in_radians(curve.lower) * scale,
                upper=in_radians(curve.upper) * scale,
            )
            for curve in self.trained.curves
        ]


@lru_cache(maxsize=4)
def templates_of(atlas: TrainedAtlas) -> tuple[TrainedTemplate, ...]:
    zoom = zoom_of(atlas)

    def scaled(curve: TrainedCurve) -> Curve:
        line = zoom * curve_through(curve.points)
        half_widths = np.full(len(line), zoom * atlas.width / 2)
        return Curve(curve.name, curve.part, line, half_widths, (curve.name,) * len(line))

    return tuple(
        TrainedTemplate(plate.number, tuple(map(scaled, plate.curves)), trained=plate, zoom=zoom)
        for plate in atlas.plates
    )


def _covariance(curve: TrainedCurve, count: int) -> Array:
    """Of `count` even points along a curve, if each entry of its chain varies on its own."""
    model = in_radians(curve.model)
    deviations = (in_radians(curve.upper) - in_radians(curve.lower)) / _RANGE_IN_DEVIATIONS
    changes = np.diag(deviations.ravel()).reshape(-1, *model.shape)
    moves = (to_points(model + changes) - curve.points).swapaxes(1, 2).reshape(-1, len(model))
    along = arc_lengths(curve.points)
    moves = np.array([np.interp(np.linspace(0, along[-1], count), along, each) for each in moves])
    return moves.T @ moves / 2
