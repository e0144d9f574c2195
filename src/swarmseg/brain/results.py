"""What `tissue_fractions` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from swarmseg.brain.histogram import Histogram
from swarmseg.brain.parameters import TISSUES, TissueParameters
from swarmseg.geometry import Array
from swarmseg.images.scan_source import ScanSource
from swarmseg.images.volume import Volume
from swarmseg.images.window import Voxel, Window


@dataclass(frozen=True, eq=False)
class Estimate:
    """What a method makes of a brain. Its arrays cover only the brain's window."""

    fractions: Array
    """Shape (3, z, y, x), in the order of `TISSUES`."""
    pheromone: Mapping[str, Array]
    anthills: Mapping[str, tuple[Voxel, ...]]
    histogram: Histogram


@dataclass(frozen=True, eq=False)
class TissueFractions:
    """The tissues of one scan, with all that is needed to find them again.

    The arrays have the volume's shape and are built on first use. The three fractions are float32.
    They sum to one in the brain, and are 0 outside it and in lesions.
    """

    volume: Volume
    source: ScanSource
    parameters: TissueParameters
    seed: int
    version: str
    mask_origin: str
    """`given`, `stripped` if the scan held only a brain, or `extracted` from a whole head."""
    window: Window
    """It holds the brain."""
    window_mask: Array
    window_lesions: Array
    estimate: Estimate

    @cached_property
    def csf(self) -> Array:
        return self._embedded(self.estimate.fractions[0])

    @cached_property
    def gm(self) -> Array:
        return self._embedded(self.estimate.fractions[1])

    @cached_property
    def wm(self) -> Array:
        return self._embedded(self.estimate.fractions[2])

    @cached_property
    def mask(self) -> Array:
        """Bool: the brain, with its CSF and its lesions."""
        return self._embedded(self.window_mask)

    @cached_property
    def lesions(self) -> Array:
        """Bool: the part of the lesion mask that lies in the brain."""
        return self._embedded(self.window_lesions)

    @cached_property
    def pheromone(self) -> dict[str, Array]:
        """From 0 to 400, for each tissue that had a colony."""
        return {tissue: self._embedded(part) for tissue, part in self.estimate.pheromone.items()}

    @property
    def anthills(self) -> Mapping[str, tuple[Voxel, ...]]:
        """The voxels (z, y, x) that each tissue's colonies started from."""
        return self.estimate.anthills

    @property
    def histogram(self) -> Histogram:
        return self.estimate.histogram

    @cached_property
    def voxels(self) -> dict[str, float]:
        """The sizes of `csf`, `gm`, `wm` and `lesion`, and of the `brain`, which is their sum."""
        sums = self.estimate.fractions.sum(axis=(1, 2, 3), dtype=float).tolist()
        return dict(zip(TISSUES, sums, strict=True)) | {
            "lesion": float(np.count_nonzero(self.window_lesions)),
            "brain": float(np.count_nonzero(self.window_mask)),
        }

    @property
    def volumes_ml(self) -> dict[str, float] | None:
        """`voxels` in ml, or None if the size of a voxel is unknown."""
        unit = self.volume.voxel_mm3
        return {name: count * unit / 1000 for name, count in self.voxels.items()} if unit else None

    def _embedded(self, part: Array) -> Array:
        return self.volume.embedded(self.window, part)
