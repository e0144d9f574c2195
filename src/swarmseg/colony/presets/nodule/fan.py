"""The nodule as it looks from one point."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from swarmseg.colony.presets.nodule.rays import CELL_VOLUMES, CELLS, cells_around
from swarmseg.geometry import Array

DOUBTFUL = -3.0
"""Log-odds in the outline below which no voxel is worth a closer look."""


@dataclass(frozen=True, eq=False)
class Fan:
    centre: Array
    """In mm from the anthill, as are all points here."""
    outline: Array
    """From `Network.outline`, shape (channels, shells, rays)."""

    @cached_property
    def _filled(self) -> Array:
        """The mm³ of nodule in each cell. Faint odds in the large outer cells must not add up."""
        return (expit(self.outline[0]) - 0.2).clip(min=0) / 0.8 * CELL_VOLUMES

    @property
    def mm3(self) -> float:
        return float(self._filled.sum())

    @property
    def centroid(self) -> Array:
        return self.centre + np.tensordot(self._filled, CELLS) / self.mm3

    @property
    def is_empty(self) -> bool:
        return bool(self.outline[0].max() < 0)

    @property
    def candidates(self) -> Array:
        """Points that span all that may be nodule, shape (n, 3)."""
        return self.centre + np.vstack([np.zeros(3), CELLS[self.outline[0] > DOUBTFUL]])

    def outline_at(self, points: Array) -> Array:
        """At (n, 3) points, shape (channels, n)."""
        cells, weights = cells_around(points - self.centre)
        rows = np.arange(0, cells.size + 1, cells.shape[1], dtype=np.int32)
        table = self.outline.reshape(len(self.outline), -1).T
        return (
            csr_array((weights.ravel(), cells.ravel(), rows), (len(points), len(table))) @ table
        ).T
