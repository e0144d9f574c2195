"""An anthill and the image around it: what a preset may look at."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from swarmseg.colony.noise import noise_of
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.volume import Volume
from swarmseg.images.window import Voxel, Window, as_voxel


@dataclass(frozen=True)
class Site:
    volume: Volume
    anthill: Voxel

    def around(self, radius: ArrayLike) -> Window:
        """So many voxels to each side of the anthill, as far as the image goes."""
        return Window.around(self.anthill).grown(radius).clipped(self.volume.frame)

    def read(self, window: Window, step: ArrayLike = 1) -> Array:
        """Float32 intensities that are safe to filter.

        NaN and infinite voxels take the median of the others. No ant ever enters them.
        """
        values = self.volume.read(window, step)
        if (
            np.dtype(self.volume.array.dtype).kind == "f"
            and not (known := np.isfinite(values)).all()
        ):
            values[~known] = np.median(values[known]) if known.any() else 0
        return values

    def noise(self, window: Window, step: ArrayLike = 1) -> float:
        """Of the voxels as they are: what `read` fills in for NaN is flat, and would hide it."""
        return noise_of(self.volume.read(window, step))

    def contrast_range(self) -> tuple[float, float]:
        """The whole image's extremes. If they are the same, that is an `InputError`."""
        low, high = self.volume.extremes
        if not low < high:
            raise InputError(f"every voxel of the image is {low:g}, so there is no object to find")
        return low, high

    def filtered(
        self, function: Callable[[Array], Array], halo: ArrayLike = 0
    ) -> Callable[[Window], Array]:
        """A function of intensities as a function of windows, with no seam between two windows.

        `halo` is how many voxels away the function looks.
        """

        def of_window(window: Window) -> Array:
            wider = window.grown(halo).clipped(self.volume.frame)
            return function(self.read(wider))[window.within(wider)]

        return of_window


def given_voxels(anthills: ArrayLike, axes: int) -> list[Voxel]:
    """The user's anthills in an image of so many axes, rounded. One alone needs no list."""
    try:
        rows = np.atleast_2d(np.asarray(anthills, float))
    except TypeError, ValueError:
        rows = np.full((1, 1), np.nan)
    if not rows.size:
        return []
    if rows.ndim != 2 or rows.shape[1] not in (axes, 3) or not (abs(rows) < 2**31).all():
        raise InputError(f"each anthill must be {axes} numbers: ({', '.join('zyx'[-axes:])})")
    return [as_voxel((0, *row)[-3:]) for row in np.floor(rows + 0.5)]
