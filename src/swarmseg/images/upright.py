"""Turns a volume's array the way that radiologists look at it, without copying or resampling."""

from dataclasses import dataclass
from itertools import permutations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from swarmseg.geometry import Array
from swarmseg.images.volume import Volume
from swarmseg.images.window import Window


@dataclass(frozen=True)
class Upright:
    """Shown axes run to the patient's head, back and left, or as near as the file's axes do.

    napari cannot slice across an affine that swaps or tilts axes, so the array is turned instead.
    Voxels have three indices here, also those of a 2D image.
    """

    shape: tuple[int, ...]
    """The file's."""
    order: tuple[int, ...] = (0, 1, 2)
    """The file's axis for each shown axis."""
    flipped: tuple[bool, ...] = (False, False, False)
    """For each shown axis."""

    @classmethod
    def of(cls, volume: Volume) -> Self:
        shape = volume.frame.shape
        if len(volume.shape) == 2:
            return cls(shape)
        cosines = volume.direction[::-1, ::-1]
        order = max(permutations(range(3)), key=lambda axes: abs(cosines[range(3), axes]).sum())
        return cls(shape, order, tuple((cosines[range(3), order] < 0).tolist()))

    @property
    def is_turned(self) -> bool:
        return self != Upright(self.shape)

    def shown(self, array: Any) -> Any:
        """A view of an array in the file's order."""
        return array.transpose(self.order)[self._steps] if self.is_turned else array

    def filed(self, array: Any) -> Any:
        """The reverse of `shown`."""
        return array[self._steps].transpose(np.argsort(self.order)) if self.is_turned else array

    def shown_voxels(self, voxels: ArrayLike) -> Array:
        return self._mirrored(np.asarray(voxels)[..., self.order])

    def filed_voxels(self, voxels: ArrayLike) -> Array:
        return self._mirrored(np.asarray(voxels))[..., np.argsort(self.order)]

    def shown_window(self, window: Window) -> Window:
        return Window.around(
            self.shown_voxels(np.subtract([window.start, window.stop], [[0], [1]]))
        )

    def placement(self, volume: Volume) -> dict[str, Any]:
        """The layer's settings. Unless the scan is tilted, its world is the patient's (z, y, x)."""
        axes = len(volume.shape)
        directions = volume.direction[:, ::-1][:, self.order] * np.where(self.flipped, -1, 1)
        corner = volume.to_patient(self.filed_voxels((0, 0, 0)))
        settings = {
            "scale": tuple(volume.voxel_sides[list(self.order)][-axes:]),
            "translate": tuple((corner @ directions)[-axes:]),
        }
        return settings | ({"units": ("mm",) * axes} if volume.spacing else {})

    @property
    def _steps(self) -> tuple[slice, ...]:
        return tuple(slice(None, None, -1 if flipped else 1) for flipped in self.flipped)

    def _mirrored(self, voxels: Array) -> Array:
        return np.where(self.flipped, np.take(self.shape, self.order) - 1 - voxels, voxels)
