"""A first estimate of the bias field and the tissues' intensities, on a coarse grid."""

from dataclasses import dataclass

import numpy as np

from swarmseg.brain.contrast import check_contrast, check_levels
from swarmseg.brain.grids import coarse_grid, distance_from, resized
from swarmseg.brain.levels import Levels
from swarmseg.brain.pairs import field_from_pairs
from swarmseg.brain.scan import Brain
from swarmseg.colony.bias import fit_bias
from swarmseg.colony.evenness import purity, roughness_of
from swarmseg.geometry import Array
from swarmseg.jobs import Job, Progress

_STAGE = "Surveying the brain"
_SIDE_MM = 2.0
_ROUNDS = 3
_DEEP_MM = 15


@dataclass(frozen=True, eq=False)
class Survey:
    field: Array
    """The gain on the coarse grid. Its mean in the brain is 1."""
    levels: Levels
    """Of the image over `field`."""
    plain_levels: Levels
    """Of the image as it is."""
    is_deep: Array
    """The inner half of the brain or more, on the coarse grid."""


def survey_of(brain: Brain) -> Job[Survey]:
    """Raises an `InputError` unless the tissues are those of a T1-weighted brain."""
    yield Progress(_STAGE, 0)
    shape, steps = coarse_grid(brain.values.shape, brain.sides, _SIDE_MM)
    share = resized(brain.usable, shape)
    cells = resized(brain.values * brain.usable, shape) / share.clip(min=1e-6)
    inside = share >= share.max() / 2
    roughness = roughness_of(cells)
    pure = purity(roughness, roughness[inside]) * inside
    depth = distance_from(~inside, steps, _DEEP_MM)
    is_deep = depth >= np.median(depth[inside])

    def levels_under(field: Array) -> Levels:
        return check_levels(Levels.of(cells[inside] / field[inside], pure[inside], is_deep[inside]))

    plain_levels = levels_under(np.ones_like(cells))
    yield Progress(_STAGE, 0.3)
    field = field_from_pairs(cells, pure, steps)
    field /= field[inside].mean()
    levels = levels_under(field)
    yield Progress(_STAGE, 0.5)
    # Where the contrast is low, some pairs were of two tissues. Now they can be told apart.
    field *= field_from_pairs(cells / field, pure, steps, np.log(levels.wm / levels.gm))
    field /= field[inside].mean()
    levels = levels_under(field)
    for done in range(_ROUNDS):
        yield Progress(_STAGE, 0.7 + 0.3 * done / _ROUNDS)
        corrected, gm, wm = cells / field, np.float32(levels.gm), np.float32(levels.wm)
        expected = np.where(corrected > (gm + wm) / 2, wm, gm)
        likeness = (1 - np.square(2 * (corrected - expected) / (wm - gm))).clip(min=0) ** 2
        field = fit_bias(cells / expected, pure * likeness)
        field /= field[inside].mean()
        levels = levels_under(field)
    check_contrast(cells / field, inside, resized(brain.mask, shape) >= 0.5, steps, levels)
    return Survey(field, levels, plain_levels, is_deep)
