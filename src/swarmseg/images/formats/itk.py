"""NRRD and MetaImage, through SimpleITK."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from threading import Lock

import numpy as np
import SimpleITK as sitk
from imagecodecs import zlibng_decode

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.formats import voxels
from swarmseg.images.levels import MICRONS
from swarmseg.images.limits import check_is_stored
from swarmseg.images.volume import Volume

_LONGEST_HEADER = 2**20
_NO_SPACING = "swarmseg_spacing_unknown"
"""ITK writes a spacing in any case, so this key says that it is made up."""
_STANDARD_ERROR = 2
_SILENCING = Lock()


def read_nrrd(path: Path) -> Volume:
    header = _fields(re.split(rb"\r?\n\r?\n", _start(path))[0], ":")
    reader = _reader(path, "NrrdImageIO")
    store = path.parent / (header.get("data file") or header.get("datafile") or path.name)
    if store.is_file():  # Else it is a list or a pattern of files, or ITK will miss it.
        is_deflated = header.get("encoding") != "raw"
        check_is_stored(_length(reader), store.stat().st_size, is_deflated=is_deflated)
    units = re.findall(r'"([^"]+)"', header.get("space units") or header.get("units", ""))
    mm = MICRONS.get(units[0].lower(), 1e3) / 1e3 if units else 1.0
    return _volume(reader, mm, bool({"space directions", "spacings"} & header.keys()))


def read_metaimage(path: Path) -> Volume:
    text = re.match(rb".*?ElementDataFile[^\n]*\n?", _start(path), re.DOTALL)
    if not text:
        raise InputError("its header is damaged or cut off")
    header = _fields(text[0], "=")
    reader = _reader(path, "MetaImageIO")
    name = header["elementdatafile"]
    if not name.startswith("LIST") and "%" not in name:
        store, offset = (path, text.end()) if name.upper() == "LOCAL" else (path.parent / name, 0)
        is_deflated = header.get("compresseddata", "").lower() == "true"
        _check_is_whole(store, offset, _length(reader), is_deflated=is_deflated)
    return _volume(reader, 1.0, bool({"elementspacing", "elementsize"} & header.keys()))


def write_itk(path: Path, array: Array, like: Volume) -> None:
    if like.affine[2, 1:].any():  # ITK's 2D images can lie only in the plane z = 0.
        array = array.reshape(like.frame.shape)
    image = sitk.GetImageFromArray(array, isVector=False)
    steps = like.affine[:3, 2::-1][: array.ndim, : array.ndim]
    sides = np.linalg.norm(steps, axis=0)
    image.SetSpacing(sides.tolist())
    image.SetDirection((steps / sides).ravel().tolist())
    image.SetOrigin(like.origin[: array.ndim].tolist())
    if like.spacing is None:
        image.SetMetaData(_NO_SPACING, "true")
    try:
        with _silenced():
            sitk.WriteImage(image, path, useCompression=True, compressionLevel=1)
    except RuntimeError as error:
        raise OSError(errno.EIO, _last_line(error)) from None


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_LONGEST_HEADER)


def _fields(header: bytes, separator: str) -> dict[str, str]:
    lines = (line.partition(separator) for line in header.decode(errors="replace").splitlines())
    return {key.strip().lower(): value.strip() for key, _, value in lines}


def _reader(path: Path, image_io: str) -> sitk.ImageFileReader:
    reader = sitk.ImageFileReader()
    reader.SetImageIO(image_io)
    reader.SetFileName(str(path))
    with _reading():
        reader.ReadImageInformation()
    return reader


def _length(reader: sitk.ImageFileReader) -> int:
    """The bytes of all the voxels."""
    one = sitk.Image([1, 1], reader.GetPixelID())
    count = prod(voxels.spatial_shape(reader.GetSize()[::-1])) * reader.GetNumberOfComponents()
    return count * one.GetSizeOfPixelComponent()


def _check_is_whole(store: Path, offset: int, length: int, *, is_deflated: bool) -> None:
    if not store.is_file():
        raise InputError(f"its voxels are in {store.name}, which is missing")
    check_is_stored(length, store.stat().st_size - offset, is_deflated=is_deflated)
    if is_deflated:  # ITK would return whatever it could inflate, and garbage after it.
        inflated = zlibng_decode(store.read_bytes()[offset:], out=length)
        check_is_stored(length, len(inflated), is_deflated=False)


def _volume(reader: sitk.ImageFileReader, mm: float, has_spacing: bool) -> Volume:
    shape = voxels.spatial_shape(reader.GetSize()[::-1])
    components = reader.GetNumberOfComponents()
    if components not in (3, 4) or reader.GetPixelID() != sitk.sitkVectorUInt8:
        voxels.spatial_shape((components, *(1, *shape)[-3:]))
    with _reading():
        array = voxels.grey(sitk.GetArrayFromImage(reader.Execute()).reshape(*shape, components))
    axes, affine = len(shape), np.eye(4)
    steps = np.reshape(reader.GetDirection(), (reader.GetDimension(), -1)) * reader.GetSpacing()
    affine[:axes, :axes] = steps[:axes, :axes] * mm
    affine[:axes, 3] = np.multiply(reader.GetOrigin()[:axes], mm)
    has_spacing &= not reader.HasMetaDataKey(_NO_SPACING)
    return Volume(array, **voxels.geometry(affine, has_spacing=has_spacing))


@contextmanager
def _reading() -> Iterator[None]:
    try:
        with _silenced():
            yield
    except RuntimeError as error:
        raise InputError(f"the file is damaged or cut off ({_last_line(error)})") from error


def _last_line(error: RuntimeError) -> str:
    """The lines above it name ITK's source files."""
    return str(error).strip().rpartition("\n")[2]


@contextmanager
def _silenced() -> Iterator[None]:
    """ITK's C libraries print their complaints, and have no switch against it."""
    with _SILENCING, Path(os.devnull).open("wb") as nowhere:
        original = os.dup(_STANDARD_ERROR)
        os.dup2(nowhere.fileno(), _STANDARD_ERROR)
        try:
            yield
        finally:
            os.dup2(original, _STANDARD_ERROR)
            os.close(original)
