"""A first estimate of the bias field and the tissues' intensities, on a coarse grid."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from swarmseg.brain.grids import coarse_grid, distance_from, resized
from swarmseg.brain.scan import Brain
from swarmseg.colony.bias import fit_bias
from swarmseg.colony.presets.tissue.cells import roughness_of
from swarmseg.colony.presets.tissue.levels import purity
from swarmseg.geometry import Array

_SIDE_MM, _DEEP_MM = 2.0, 15.0
_ENVELOPE_DEGREES = (1, 1, 2, 2, 2)
_DEGREES = (2, 2, 3, 3, 3, 3)


@dataclass(frozen=True, eq=False)
class Survey:
    cells: Array
    """The mean intensities, corrected for bias."""
    inside: Array
    depth: Array
    """Below the brain's surface in mm, up to a limit."""
    field: Array
    levels: Array
    """Of CSF, grey and white matter."""

    @classmethod
    def of(cls, brain: Brain, correct_bias: bool) -> Self:
        shape, steps = coarse_grid(brain.values.shape, brain.sides, _SIDE_MM)
        share = resized(brain.usable, shape)
        cells = resized(brain.values * brain.usable, shape) / share.clip(min=1e-6)
        inside = share > 0.5
        depth = distance_from(resized(brain.mask, shape) < 0.5, steps, _DEEP_MM)
        roughness = roughness_of(cells)
        pure = purity(roughness, roughness[inside]) * inside
        field = _envelope(cells, inside) if correct_bias else np.ones_like(cells)
        levels = _levels((cells / field)[inside], pure[inside])
        for degree in _DEGREES if correct_bias else ():
            corrected = cells / field
            _, gm, wm = levels.tolist()
            expected = np.where(corrected > (gm + wm) / 2, np.float32(wm), np.float32(gm))
            weights = pure * (1 - ((corrected - expected) / (wm - gm) * 2) ** 2).clip(min=0) ** 2
            field = fit_bias(cells / expected, weights, degree)
            field /= field[inside].mean()
            levels = _levels((cells / field)[inside], pure[inside])
        return cls(cells / field, inside, depth, field, levels)


def _envelope(cells: Array, inside: Array) -> Array:
    """The field that bright voxels follow. It needs no tissue to be known."""
    gains, field = cells / np.quantile(cells[inside], 0.8), np.ones_like(cells)
    for degree in _ENVELOPE_DEGREES:
        excess = gains - field
        weights = np.where(excess > 0, np.float32(0.85), np.float32(0.15)) / (abs(excess) + 0.03)
        field = fit_bias(gains, weights * inside, degree, 1e-3)
    return field / field[inside].mean()


def _levels(values: Array, weights: Array) -> Array:
    """Each is the median of the even voxels that are nearer to it than to the others."""
    order = np.argsort(values)
    values, sums = values[order], np.cumsum(weights[order], dtype=float)

    def median(low: float, high: float) -> float:
        return float(np.interp(np.interp([low, high], values, sums).mean(), sums, values))

    darkest, gm, wm = values[(np.array([0.005, 0.4, 0.9]) * len(values)).astype(int)].tolist()
    for _ in range(8):
        csf = median(-np.inf, darkest + (gm - darkest) / 3)
        edge = (gm + wm) / 2
        gm, wm = median(max(gm - (wm - gm) / 2, (csf + gm) / 2), edge), median(edge, np.inf)
    return np.array([csf, gm, wm])
