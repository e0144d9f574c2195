"""The brain's intensities, and a Gaussian for each pure tissue: the paper's figure 10."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from swarmseg.colony.rules import gaussian
from swarmseg.geometry import Array

_BINS = 128


@dataclass(frozen=True)
class Peak:
    mean: float
    deviation: float
    height: float
    """In voxels a bin."""

    def curve(self, intensities: Array) -> Array:
        return self.height * gaussian(intensities, self.mean, self.deviation)


@dataclass(frozen=True, eq=False)
class Histogram:
    """Of the brain without lesions, in the scan's units, after any bias correction."""

    edges: Array
    counts: Array
    peaks: Mapping[str, Peak]
    """By tissue."""

    @property
    def centres(self) -> Array:
        return (self.edges[1:] + self.edges[:-1]) / 2

    @classmethod
    def of(cls, values: Array, gaussians: Mapping[str, tuple[float, float]]) -> Self:
        """Each Gaussian, a mean and a deviation, gets the height that fits the counts near it."""
        counts, edges = np.histogram(values, _edges(values))
        centres, peaks = (edges[1:] + edges[:-1]) / 2, {}
        for tissue, (mean, deviation) in gaussians.items():
            deviation = max(float(deviation), float(edges[1] - edges[0]) / 2)
            shape = gaussian(centres, mean, deviation)
            height = (shape**3 @ counts) / max((shape**4).sum(), 1e-9)
            peaks[tissue] = Peak(float(mean), deviation, float(height))
        return cls(edges, counts, peaks)


def _edges(values: Array) -> Array:
    sample = values[:: len(values) // 100_000 + 1]
    low, high = np.quantile(sample, [0.0005, 0.9995]).tolist()
    width = (high - low) / (_BINS - 8)
    if len(levels := np.unique(sample)) < 8 * _BINS:
        # Bins that held different numbers of grey levels would make a comb.
        step = float(np.median(np.diff(levels)))
        width, low = step * np.ceil(width / step), levels[levels <= low][-1] - step / 2
    return np.arange(low - 4 * width, high + 5 * width, width)
