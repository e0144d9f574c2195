"""Open a file or a DICOM folder as a volume."""

import gzip
import os
from collections.abc import Sequence
from pathlib import Path

from swarmseg.errors import InputError
from swarmseg.images.blame import blaming
from swarmseg.images.formats import signatures
from swarmseg.images.reading import TIFF_SIGNATURES
from swarmseg.images.volume import Volume
from swarmseg.images.zarr_folders import is_zarr

VOLUME_SUFFIXES = (
    *(".nii", ".nii.gz", ".nrrd", ".nhdr", ".mha", ".mhd", ".mnc", ".mnc.gz", ".dcm", ".ima"),
    *(".tif", ".tiff", ".png", ".jpg", ".jpeg"),
)
"""In lower case. Some have two parts, so match them with `str.endswith`."""

_START = 2**10


def read_volume(path: str | os.PathLike[str], spacing: Sequence[float] | None = None) -> Volume:
    """Read DICOM, NIfTI, NRRD, MetaImage, MINC, a TIFF stack or a 2D picture.

    Parameters
    ----------
    path
        A file, or a folder of DICOM files. One DICOM file stands for its whole series.
    spacing
        The sides (z, y, x) of a voxel in mm, in place of the file's.

    Raises
    ------
    InputError
        With the file's name and the cause, if it cannot be used.
    """
    path = Path(path).expanduser().absolute()
    with blaming(path):
        volume = _read(path)
    volume.name, volume.path = path.name, path
    return volume if spacing is None else volume.with_spacing(spacing)


def _read(path: Path) -> Volume:
    """Go by the first bytes, because suffixes lie, and import only that format's library."""
    if is_zarr(path):
        raise InputError("OME-Zarr is read only as a section; save a stack as OME-TIFF")
    start, is_gzipped = (b"", False) if path.is_dir() else _start(path)
    if path.is_dir() or signatures.is_dicom(start):
        from swarmseg.images.formats.dicom import read_dicom

        return read_dicom(path)
    if signatures.is_nifti(start):
        from swarmseg.images.formats.nifti import read_nifti

        return read_nifti(path, start, is_gzipped=is_gzipped)
    if start.startswith((b"CDF", b"\x89HDF")):
        from swarmseg.images.formats.minc import read_minc1, read_minc2

        return read_minc1(path, is_gzipped=is_gzipped) if start[:3] == b"CDF" else read_minc2(path)
    if start.startswith((*TIFF_SIGNATURES, b"\x89PNG", b"\xff\xd8\xff")):
        from swarmseg.images.formats.stacks import read_picture, read_tiff

        return read_tiff(path) if start.startswith(TIFF_SIGNATURES) else read_picture(path)
    if start.startswith(b"NRRD") or signatures.is_metaimage(start):
        from swarmseg.images.formats.itk import read_metaimage, read_nrrd

        return read_nrrd(path) if start.startswith(b"NRRD") else read_metaimage(path)
    raise InputError(
        "it is cut off, or is not DICOM, NIfTI, NRRD, MetaImage, MINC, TIFF, PNG or JPEG"
    )


def _start(path: Path) -> tuple[bytes, bool]:
    """The first bytes, and whether they had to be unzipped."""
    with path.open("rb") as file:
        start = file.read(_START)
    if not start:
        raise InputError("the file is empty")
    if not start.startswith(b"\x1f\x8b"):
        return start, False
    with gzip.open(path) as unzipped:
        start = unzipped.read(_START)
    if not signatures.is_nifti(start) and not start.startswith(b"CDF"):
        raise InputError("only NIfTI and MINC 1 are read from gzip; unzip it first")
    return start, True
