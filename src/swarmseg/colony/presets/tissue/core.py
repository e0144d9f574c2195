"""The pure core of the main tissue, and the bias field that it shows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from swarmseg.colony.bias import fit_bias
from swarmseg.colony.evenness import purity, roughness_of
from swarmseg.colony.presets.tissue.cells import Cells
from swarmseg.colony.spreading import joined, widened
from swarmseg.geometry import Array

_ROUNDS = ((1, 1e-3), (2, 1e-3), (2, 3e-4), (2, 1e-4), (3, 1e-4))
"""The field's degree and stiffness. It loosens as the core spreads."""
_CAUTIOUS_ROUNDS = 2
"""Until the field is roughly known it can make two tissues look alike, so the core may not leap."""
_LEAP, _DEEP = 4, 0.4
"""It leaps so many pairs of cells, as to the cerebellum, to places with this share of its depth."""
_LEAST_SPAN = 24
"""Over fewer cells, a bias field cannot be told from anatomy, and does little harm."""
_TOLERANCE = 0.07
"""How far a cell of the core may lie from its level: under half the contrast of a poor scan."""
_LEAST_PURITY = 0.1
_DEPTH = 3
"""The side of the box that a tissue must fill to start a core, in pairs of cells."""


@dataclass(frozen=True, eq=False)
class Core:
    """Of the tissue with the widest even stretch: white matter in a head, whatever was clicked."""

    mask: Array
    level: float
    field: Array

    @classmethod
    def of(cls, cells: Cells) -> Self:
        means, sparse = cells.means, np.s_[::2, ::2, ::2]
        sample = means[sparse]
        # Air is the most even of all, but has no signal to show a bias.
        has_signal = sample * sample.sum() >= np.square(sample).sum() / 3
        roughness = roughness_of(means)
        pure = purity(roughness, roughness[sparse][has_signal])
        depth = ndimage.uniform_filter(pure[sparse] * has_signal, _DEPTH) * has_signal
        deepest = depth >= 0.9 * depth.max()
        level = float(np.quantile(sample[deepest], 0.5, method="higher")) or 1.0
        gains, field, is_pure = means / level, np.ones_like(means), pure > _LEAST_PURITY
        seeds, is_deep = 2 * np.argwhere(deepest), depth >= _DEEP * depth.max()
        for turn, (degree, stiffness) in enumerate(_ROUNDS):
            mask = joined((abs(gains - field) < _TOLERANCE * field) & is_pure, seeds)
            if max(means.shape) < _LEAST_SPAN:
                break
            field = fit_bias(gains, pure * mask, degree, stiffness)
            if turn >= _CAUTIOUS_ROUNDS:
                seeds = 2 * np.argwhere(is_deep & widened(mask[sparse], _LEAP))
        return cls(mask, level, field)
