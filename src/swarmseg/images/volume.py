"""A 3D image, and where its voxels lie in the patient."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.window import Voxel, Window, as_voxel

_PIECE = 2**22


class Volume:
    """A grey 3D image, indexed (z, y, x), or a 2D one, indexed (y, x).

    Parameters
    ----------
    array
        NumPy, dask or zarr. Only the windows that a job needs are read. A fourth axis of length
        one, first or last, is dropped.
    spacing
        The sides of a voxel in mm, in the array's order. None if they are unknown.
    origin
        The patient coordinates (x, y, z) of the first voxel's centre: LPS, in mm.
    direction
        3×3. Its columns are the directions of the x, y and z axes in LPS, as in SimpleITK.
    """

    def __init__(
        self,
        array: Any,
        spacing: Sequence[float] | None = None,
        *,
        origin: ArrayLike = (0, 0, 0),
        direction: ArrayLike = ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
        name: str = "volume",
        path: Path | None = None,
    ) -> None:
        self.array = array if hasattr(array, "dtype") else np.asarray(array)
        if len(self.array.shape) == 4 and 1 in self.array.shape[::3]:
            # NIfTI's time axis comes last from nibabel, and first from SimpleITK.
            self.array = self.array[..., 0] if self.array.shape[-1] == 1 else self.array[0]
        self.shape: tuple[int, ...] = tuple(self.array.shape)
        if len(self.shape) not in (2, 3) or 0 in self.shape:
            raise InputError(f"a volume has 2 or 3 axes, none empty; this has shape {self.shape}")
        if np.dtype(self.array.dtype).kind not in "biuf":
            raise InputError(f"voxels must be real numbers, not {self.array.dtype}")
        self.spacing = None if spacing is None else _checked_spacing(spacing, len(self.shape))
        self.origin = np.array(origin, float).reshape(3)
        self.direction = np.array(direction, float).reshape(3, 3)
        self.name, self.path = name, path
        self.frame = Window.between(0, (1, *self.shape)[-3:])
        """All the voxels. Here, and in every window, a 2D image is a volume of one slice."""

    @property
    def voxel_sides(self) -> Array:
        """(z, y, x): in mm if the spacing is known, else ones."""
        return np.array((1.0, 1.0, 1.0, *(self.spacing or ()))[-3:])

    @property
    def voxel_mm3(self) -> float | None:
        """None if the spacing is unknown, or if the image is 2D and so has no thickness."""
        return float(np.prod(self.spacing)) if self.spacing and len(self.shape) == 3 else None

    @property
    def affine(self) -> Array:
        """4×4, from a voxel's (z, y, x) to its patient coordinates (x, y, z)."""
        affine = np.eye(4)
        affine[:3, :3] = self.direction[:, ::-1] * self.voxel_sides
        affine[:3, 3] = self.origin
        return affine

    @cached_property
    def extremes(self) -> tuple[float, float]:
        """The lowest and the highest finite value, or (inf, -inf) if there is none."""
        low, high = np.inf, -np.inf
        for piece in self.frame.pieces(_PIECE):
            values = self.read(piece)
            is_finite = np.isfinite(values)
            low = float(values.min(initial=low, where=is_finite))
            high = float(values.max(initial=high, where=is_finite))
        return low, high

    def with_spacing(self, spacing: Sequence[float]) -> Volume:
        """The same voxels from the same corner, with other sides."""
        place = {"origin": self.origin, "direction": self.direction}
        return type(self)(self.array, spacing, name=self.name, path=self.path, **place)

    def to_patient(self, voxels: ArrayLike) -> Array:
        return np.asarray(voxels) @ self.affine[:3, :3].T + self.origin

    def to_voxel(self, point: ArrayLike) -> Voxel:
        """The voxel nearest to a point in patient coordinates. It may lie outside the frame."""
        exact = np.linalg.solve(self.affine[:3, :3], np.subtract(point, self.origin))
        return as_voxel(np.floor(exact + 0.5))

    def read(self, window: Window, step: ArrayLike = 1) -> Array:
        """Every `step`-th voxel of a window within the frame, as a new float32 array."""
        return cut(self.array, window, step).astype(np.float32)

    def sample(self, most_a_side: int) -> Array:
        """Voxels at even steps through the whole image, as `read` gives them."""
        return self.read(self.frame, np.ceil(np.divide(self.frame.shape, most_a_side)))

    def embedded(self, window: Window, part: Array) -> Array:
        """An array over a window as one of the image's shape, with 0 elsewhere."""
        whole = np.zeros(self.frame.shape, part.dtype)
        whole[window.slices] = part
        return whole.reshape(self.shape)

    def __repr__(self) -> str:
        return f"Volume({self.name!r}, shape={self.shape}, spacing={self.spacing})"


def check_is_volume(volume: object) -> None:
    if not isinstance(volume, Volume):
        raise InputError("expected a Volume: use read_volume(path) or Volume(array, spacing)")


def cut(array: Any, window: Window, step: ArrayLike = 1) -> Array:
    """A window of a 2D or 3D array, with three axes."""
    slices = tuple(map(slice, window.start, window.stop, as_voxel(step), strict=True))
    return np.asarray(array[slices]) if array.ndim == 3 else np.asarray(array[slices[1:]])[None]


def _checked_spacing(spacing: Sequence[float], axes: int) -> tuple[float, ...]:
    sides = np.ravel(np.asarray(spacing, float))
    if len(sides) not in (axes, 3) or not (np.isfinite(sides) & (sides > 0)).all():
        order = ", ".join("zyx"[-axes:])
        raise InputError(f"the spacing must be {axes} positive numbers ({order}), not {spacing}")
    return tuple(sides[-axes:].tolist())
