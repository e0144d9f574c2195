"""The lungs on the working grid of 1 mm, where the colonies live."""

from dataclasses import dataclass

import numpy as np

from swarmseg.geometry import Array
from swarmseg.images.volume import Volume
from swarmseg.jobs import Job, within
from swarmseg.lung import grids
from swarmseg.lung.filters import dilated, eroded, smoothed
from swarmseg.lung.lungs import SIDE_MM, find_lungs
from swarmseg.lung.results import LEFT, RIGHT
from swarmseg.lung.screening import check_scan

_REACH_MM = (1.6, 1.3, 1.3)
"""Of the averaging, which makes thin slices and sharp kernels look like the common ones."""


@dataclass(frozen=True, eq=False)
class Chest:
    """Arrays on one grid, in which a voxel is a millimetre."""

    image: Volume
    lungs: Array
    """`RIGHT`, `LEFT` or 0."""
    trachea: Array
    habitat: Array
    """The lungs and their pleura."""
    interior: Array
    """The lungs, without the rim that is blurred into the wall."""
    slice_mm: float

    def placed(self, array: Array) -> Volume:
        return grids.placed(array, self.image.affine)


def survey_chest(scan: Volume) -> Job[Chest]:
    """Raises an `InputError` if the scan is not a chest CT in HU."""
    check_scan(scan)
    grid = grids.upright_grid(scan, SIDE_MM)
    coarse = yield from within(0, 0.2, grids.resampled(scan, grid, 0.75 * SIDE_MM))
    lungs = yield from within(0.2, 0.7, find_lungs(coarse, scan))
    grid = grids.finer_grid(grid, lungs.window)
    image = yield from within(0.7, 1, grids.resampled(scan, grid, _REACH_MM))
    inside = smoothed(_doubled(lungs.labels > 0).astype(np.float32), 1) > 0.4
    sides = np.maximum.reduce(
        [label * dilated(lungs.labels == label, 1.8) for label in np.array([RIGHT, LEFT], np.uint8)]
    )
    sides = _doubled(np.where(lungs.labels, lungs.labels, sides))
    return Chest(
        image,
        sides * inside,
        _doubled(lungs.trachea),
        dilated(inside, 2.3),
        eroded(inside, 1.5),
        float(scan.voxel_sides.max()),
    )


def _doubled(array: Array) -> Array:
    return array.repeat(2, axis=2).repeat(2, axis=1).repeat(2, axis=0)
