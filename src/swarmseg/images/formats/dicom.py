"""Stack a DICOM series into a volume. Of its header, only the geometry is kept."""

import warnings
from pathlib import Path

import numpy as np

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.blame import blaming
from swarmseg.images.formats import voxels
from swarmseg.images.formats.dicom_series import series_in, series_of
from swarmseg.images.formats.dicom_slices import Slice
from swarmseg.images.volume import Volume

_SAME_PLACE_MM = 1e-3
_LEEWAY = 0.2
"""How far a slice may lie from an even grid, in steps. Scanners round positions, some to 0.1 mm."""


def read_dicom(path: Path) -> Volume:
    # pydicom warns of each breach of the standard, and quotes the value, be it a patient's name.
    with warnings.catch_warnings(action="ignore"):
        slices = series_in(path) if path.is_dir() else series_of(path)
        first = slices[0]
        if "MOSAIC" in (first.dataset.get("ImageType") or ()):
            raise InputError("its slices are tiled into a mosaic; convert it to NIfTI first")
        voxels.spatial_shape((len(slices), *first.shape))
        slices, affine, has_depth = _arranged(slices)
        array = _values(slices)
        is_flat = len(slices) == 1 and not has_depth
        has_spacing = first.pixel_spacing is not None and (has_depth or is_flat)
    return Volume(
        array[0] if is_flat else array, **voxels.geometry(affine, has_spacing=has_spacing)
    )


def _arranged(slices: list[Slice]) -> tuple[list[Slice], Array, bool]:
    """The slices in order, their affine, and whether the step between them is known."""
    first, affine = slices[0], np.eye(4)
    if first.orientation is not None:
        affine[:3, :2] = first.orientation.reshape(2, 3).T
    normal = np.cross(affine[:3, 0], affine[:3, 1])
    if first.pixel_spacing is not None:
        affine[:3, :2] *= first.pixel_spacing[::-1]
    places = [place for one in slices if (place := one.position) is not None]
    is_one_film = "PerFrameFunctionalGroupsSequence" not in first.dataset and all(
        one.path == first.path for one in slices
    )
    if len(places) < len(slices) or len(slices) == 1 or is_one_film:
        slices = sorted(slices, key=lambda one: one.number)
        if len(set(np.diff([one.number for one in slices]))) > 1:
            raise InputError("slices are missing or doubled: their numbers do not rise evenly")
        affine[:3, 2] = normal * (first.thickness or 1)
        affine[:3, 3] = places[0] if places else 0
        return slices, affine, bool(first.thickness)
    order = np.argsort(np.array(places) @ normal)
    positions = np.array(places)[order]
    affine[:3, 2], affine[:3, 3] = _step(positions, normal), positions[0]
    return [slices[index] for index in order], affine, True


def _step(positions: Array, normal: Array) -> Array:
    """From one slice to the next. Under a tilted gantry, that is not along the normal."""
    gaps = np.diff(positions @ normal)
    if repeats := np.count_nonzero(gaps < _SAME_PLACE_MM):
        raise InputError(
            f"the series is 4D: its {len(positions)} slices lie at {len(positions) - repeats} "
            "positions; put one time point, echo or phase into a folder of its own"
        )
    step = (positions[-1] - positions[0]) / len(gaps)
    even = positions[0] + np.arange(len(positions))[:, None] * step
    if np.linalg.norm(positions - even, axis=1).max() <= _LEEWAY * gaps.mean():
        return step
    usual, widest = np.quantile(gaps, 0.5, method="lower"), int(gaps.argmax())
    raise InputError(
        f"slices are missing or unevenly spaced: most are {usual:.4g} mm apart, but the gaps range "
        f"from {gaps.min():.4g} to {gaps.max():.4g} mm, the widest after slice {widest + 1} of "
        f"{len(positions)}; export the whole series again, or an evenly spaced part"
    )


def _values(slices: list[Slice]) -> Array:
    planes = {}
    for one in sorted(slices, key=lambda one: one.frame):
        with blaming(one.path):
            planes[one] = one.values()
    # Each slice is let go as it is copied, and untouched pages of the volume cost nothing.
    dtype = np.result_type(*{plane.dtype for plane in planes.values()})
    array = np.empty((len(slices), *slices[0].shape), dtype)
    for index, one in enumerate(slices):
        array[index] = planes.pop(one)
    return array
