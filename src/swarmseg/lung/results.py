"""What `find_nodules` returns, and what there is to watch while it runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from swarmseg.geometry import Array
from swarmseg.images.scan_source import ScanSource
from swarmseg.images.volume import Volume
from swarmseg.images.window import Voxel, Window
from swarmseg.jobs import Progress
from swarmseg.lung.grids import labels_on
from swarmseg.lung.parameters import NoduleParameters

RIGHT, LEFT = 1, 2
"""The labels of the patient's lungs."""


@dataclass(frozen=True)
class Finding:
    """A possible nodule. Its centre is in patient coordinates (LPS)."""

    x_mm: float
    y_mm: float
    z_mm: float
    voxel: Voxel
    """The voxel (z, y, x) of the input that holds the centre."""
    diameter_mm: float
    """Of a ball with the outline's volume."""
    probability: float
    features: Mapping[str, float]
    """Measurements of the outline: `volume_mm3`, `mean_hu`, `peak_hu` and `solid_share`."""
    window: Window
    mask: Array = field(compare=False, repr=False)
    """The outline, over `window` of the input."""

    @property
    def centre(self) -> tuple[float, float, float]:
        return self.x_mm, self.y_mm, self.z_mm


@dataclass(frozen=True, eq=False)
class Anatomy:
    """The lungs and their trees, on the working grid of 1 mm."""

    lungs: Volume
    vessels: Volume
    airways: Volume
    hila: Array
    """The vascular colonies' anthills in patient coordinates, shape (n, 3)."""


@dataclass(frozen=True, eq=False)
class Detection:
    """The findings in one scan, with all that is needed to repeat the search.

    The arrays have the volume's shape and are built on first use.
    """

    volume: Volume
    source: ScanSource
    parameters: NoduleParameters
    seed: int
    version: str
    findings: tuple[Finding, ...]
    """The likeliest first."""
    anatomy: Anatomy
    candidates: Array
    """The centre of every candidate in patient coordinates, shape (n, 3)."""

    @cached_property
    def lungs(self) -> Array:
        """`RIGHT`, `LEFT` or 0."""
        lungs = labels_on(self.volume, self.anatomy.lungs)
        for finding in self.findings:  # A mass in the wall can reach beyond the closed outline.
            part = lungs[finding.window.slices]
            part[finding.mask & (part == 0)] = part.max()
        return lungs

    @cached_property
    def vessels(self) -> Array:
        """Bool: the vascular trees, less the findings that are likelier than not."""
        vessels = labels_on(self.volume, self.anatomy.vessels)
        for finding in self.findings:
            if finding.probability > 0.5:
                vessels[finding.window.slices] &= ~finding.mask
        return vessels

    @cached_property
    def airways(self) -> Array:
        """Bool: the trachea and the bronchial trees."""
        return labels_on(self.volume, self.anatomy.airways)

    @cached_property
    def nodules(self) -> Array:
        """The number of each voxel's finding, from 1, or 0."""
        return numbered(self.findings, self.volume)


def numbered(findings: Sequence[Finding], volume: Volume) -> Array:
    """The outlines on the volume's grid, numbered from 1. Where two overlap, the first wins."""
    labels = np.zeros(volume.shape, np.uint16)
    for number, finding in reversed(list(enumerate(findings, 1))):
        labels[finding.window.slices][finding.mask] = number
    return labels


@dataclass(frozen=True)
class StageDone(Progress):
    """A stage has ended, and has something to show."""

    layer: str
    """`lungs`, `airways`, `vessels`, `candidates` or `nodules`."""
    view: Callable[[], Array]
    """Builds its labels on the input's grid. Candidates are (n, 3) voxels of the input instead."""
