"""NIfTI-1 and NIfTI-2 in one file, plain or gzipped."""

import gzip
import logging
from collections.abc import Sequence
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from imagecodecs import gzip_decode
from nibabel.nifti1 import Nifti1Header, Nifti1Image
from nibabel.nifti2 import Nifti2Header, Nifti2Image
from numpy.lib.recfunctions import structured_to_unstructured

from swarmseg.geometry import Array
from swarmseg.images.formats import voxels
from swarmseg.images.limits import check_is_stored
from swarmseg.images.volume import Volume

_MM_BY_UNIT_CODE = {1: 1e3, 3: 1e-3}
_UNIT_BITS = 0b111
_GRID_FIELDS = [
    *("qform_code", "quatern_b", "quatern_c", "quatern_d", "qoffset_x", "qoffset_y", "qoffset_z"),
    *("sform_code", "srow_x", "srow_y", "srow_z", "pixdim", "xyzt_units"),
]
_UNHEARD = logging.Logger("nibabel's repairs", logging.CRITICAL + 1)


class NiftiVolume(Volume):
    """It keeps its header for the files written on its grid.

    Programs disagree about headers with two different affines, with none, or with other units
    than mm. With the same header, a mask overlays its source in each of them.
    """

    header: Nifti1Header

    def with_spacing(self, spacing: Sequence[float]) -> Volume:
        """Without the header, which would give the old spacing."""
        place = {"origin": self.origin, "direction": self.direction}
        return Volume(self.array, spacing, name=self.name, path=self.path, **place)


def read_nifti(path: Path, start: bytes, *, is_gzipped: bool) -> Volume:
    """`start` is the beginning of the file, unzipped."""
    kind: Any = Nifti2Header if start[4:7] == b"n+2" else Nifti1Header
    header = kind(start[: kind.sizeof_hdr], check=False)
    shape = voxels.spatial_shape(header.get_data_shape()[::-1])
    has_spacing = _has_spacing(header, len(shape))
    header.check_fix(_UNHEARD)
    dtype, offset = header.get_data_dtype(), header.get_data_offset() or kind.single_vox_offset
    length = offset + prod(shape) * dtype.itemsize
    check_is_stored(length, path.stat().st_size, is_deflated=is_gzipped)
    content = _unzipped(path, length) if is_gzipped else np.fromfile(path, np.uint8, length)
    check_is_stored(length, len(content), is_deflated=False)
    stored = content[offset:length].view(dtype).reshape(shape)
    if dtype.names:
        array = voxels.grey(structured_to_unstructured(stored))
    else:
        slope, intercept = header.get_slope_inter()
        native = stored.astype(dtype.newbyteorder("="), copy=False)
        array = voxels.rescaled(native, slope or 1, intercept or 0)
    volume = NiftiVolume(array, **voxels.geometry(_affine(header), has_spacing=has_spacing))
    volume.header = header
    return volume


def write_nifti(path: Path, array: Array, like: Volume) -> None:
    kind = Nifti1Image if max(array.shape) < 2**15 else Nifti2Image
    image = kind(array.T, None, dtype=array.dtype)
    if isinstance(like, NiftiVolume):
        for field in _GRID_FIELDS:
            image.header[field] = like.header[field]
    elif like.spacing or not np.array_equal(like.affine[:, [2, 1, 0, 3]], np.eye(4)):
        affine = voxels.RAS_TO_LPS @ like.affine[:, [2, 1, 0, 3]]
        image.header.set_sform(affine, "scanner")
        image.header.set_qform(_unsheared(affine), "scanner")
        image.header.set_xyzt_units("mm" if like.spacing else None)
    image.to_filename(path)


def _has_spacing(header: Nifti1Header, axes: int) -> bool:
    sides = header["pixdim"][1 : axes + 1]
    is_placeholder = (sides == 1).all() and not (header["qform_code"] or header["xyzt_units"])
    return bool(header["sform_code"] or (sides.all() and not is_placeholder))


def _affine(header: Nifti1Header) -> Array:
    if header["sform_code"] or header["qform_code"]:
        affine = voxels.RAS_TO_LPS @ header.get_best_affine()
    else:
        affine = np.diag([*header["pixdim"][1:4], 1.0])
    affine[:3] *= _MM_BY_UNIT_CODE.get(int(header["xyzt_units"]) & _UNIT_BITS, 1)
    return affine


def _unsheared(affine: Array) -> Array:
    """A qform cannot shear. This one stacks the slices upright, as ITK does a tilted series."""
    axes, triangle = np.linalg.qr(affine[:3, :3])
    upright = affine.copy()
    upright[:3, :3] = axes * np.sign(triangle.diagonal()) * np.linalg.norm(triangle, axis=0)
    return upright


def _unzipped(path: Path, length: int) -> Array:
    zipped = path.read_bytes()
    # libdeflate is three times as fast, but takes only one whole member of a known length.
    if int.from_bytes(zipped[-4:], "little") == length:
        content = np.empty(length, np.uint8)
        return content[: len(gzip_decode(zipped, out=content.data))]
    with gzip.open(path) as file:
        return np.frombuffer(bytearray(file.read(length + 1)), np.uint8)
