"""Write a mask or a map on the grid of the volume that it was made from."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from swarmseg.atomic import drafting
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.volume import Volume

WRITABLE_SUFFIXES = (
    *(".nii.gz", ".nii", ".nrrd", ".mha"),
    *(".ome.tif", ".ome.tiff", ".tif", ".tiff", ".png"),
)
"""In lower case."""


def write_volume(path: str | os.PathLike[str], array: ArrayLike, like: Volume) -> Path:
    """Write an array of `like`'s shape with `like`'s affine, and return the path.

    The suffix decides the format: NIfTI, NRRD, MetaImage, TIFF, or PNG in 2D. Bool is written as
    uint8. An earlier file is replaced only by a whole new one, and `like`'s own file never.
    """
    values = _storable(np.asarray(array))
    if values.shape != like.shape:
        raise InputError(f"the array has shape {values.shape}, but the image has {like.shape}")
    path = check_destination(path, like, values.dtype)
    suffix = suffix_of(path)
    with drafting(path, suffix) as draft:
        _writer(suffix)(draft, values, like)
    return path


def check_destination(
    path: str | os.PathLike[str], like: Volume, dtype: DTypeLike = np.uint8
) -> Path:
    """Raise now the `InputError` that `write_volume` would raise after the work is done."""
    path = Path(path).expanduser()
    if suffix_of(path) == ".png" and (len(like.shape) > 2 or np.dtype(dtype).char not in "BH"):
        raise InputError(f"{path.name}: a PNG can hold only a 2D mask; use .tif or .nii.gz")
    if like.path and is_same_file(path, like.path):
        raise InputError(f"{path.name}: that is the image itself; choose another name")
    if path.is_dir():
        raise InputError(f"{path.name}: that is a folder")
    folder = next(parent for parent in path.absolute().parents if os.path.lexists(parent))
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{path.name}: {folder} is not a folder that you may write to")
    return path


def suffix_of(path: Path) -> str:
    """Which of `WRITABLE_SUFFIXES` a path ends in."""
    for suffix in WRITABLE_SUFFIXES:
        if path.name.lower().endswith(suffix):
            return suffix
    raise InputError(f"{path.name}: the name must end in one of {' '.join(WRITABLE_SUFFIXES)}")


def is_same_file(one: Path, other: Path) -> bool:
    """Also through links, and on disks that ignore letter case."""
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()


def _storable(values: Array) -> Array:
    """Few viewers open 64-bit integers, which are NumPy's default."""
    if values.dtype.kind not in "biuf":
        raise InputError(f"voxels must be real numbers, not {values.dtype}")
    if values.dtype.kind == "b":
        return values.view(np.uint8)
    if values.dtype.kind in "iu" and values.itemsize == 8 and values.size:
        low, high = int(values.min()), int(values.max())
        return values.astype(np.min_scalar_type(high if low >= 0 else min(low, -high - 1, -129)))
    dtype = np.dtype(np.float32) if values.dtype == np.float16 else values.dtype
    return values.astype(dtype.newbyteorder("="), copy=False)


def _writer(suffix: str) -> Callable[[Path, Array, Volume], None]:
    if suffix.startswith(".nii"):
        from swarmseg.images.formats.nifti import write_nifti

        return write_nifti
    if suffix in (".nrrd", ".mha"):
        from swarmseg.images.formats.itk import write_itk

        return write_itk
    from swarmseg.images.formats.stacks import write_png, write_tiff

    return write_png if suffix == ".png" else write_tiff
