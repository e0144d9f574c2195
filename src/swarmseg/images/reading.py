"""Open an image file as a section."""

import math
import os
from dataclasses import replace
from pathlib import Path

from swarmseg.errors import InputError
from swarmseg.extras import require
from swarmseg.geometry import Array
from swarmseg.images.blame import blaming
from swarmseg.images.levels import Level, StoredImage
from swarmseg.images.section import Section
from swarmseg.images.zarr_folders import is_zarr

SECTION_SUFFIXES = (
    *(".jpg", ".jpeg", ".png", ".tif", ".tiff", ".btf", ".svs", ".ndpi", ".qptiff"),
    *(".zarr", ".czi", ".nd2", ".lif"),
)
"""In lower case."""
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")

_ND2_SIGNATURE, _JPEG_2000_SIGNATURE = b"\xda\xce\xbe\x0a", b"\0\0\0\x0c"
_SQUARE_WITHIN = 0.05


def read_section(path: str | os.PathLike[str], pixel_size: float | None = None) -> Section:
    """Open a JPEG, PNG, TIFF, OME-Zarr, CZI, ND2 or LIF image. Pixels are decoded when read.

    `pixel_size`, in µm, overrides the file's own. A file that cannot be used raises an
    `InputError` that names it and the cause; damage among its pixels does so when they are read.
    """
    path = Path(path).expanduser().absolute()
    with blaming(path):
        image = _open(path)
        return Section(
            [_guarded(level, path) for level in image.levels],
            pixel_size=_pixel_size(image) if pixel_size is None else pixel_size,
            channels=image.channels,
            name=path.name,
            path=path,
        )


def _open(path: Path) -> StoredImage:
    """Go by the first bytes, because suffixes lie, and import only that format's library."""
    if is_zarr(path):
        from swarmseg.images.ome_zarr import open_ome_zarr

        return open_ome_zarr(path)
    with path.open("rb") as file:
        signature = file.read(4)
    if signature.startswith(b"\xff\xd8\xff"):
        from swarmseg.images.pictures import open_jpeg

        return open_jpeg(path)
    if signature == b"\x89PNG":
        from swarmseg.images.pictures import open_png

        return open_png(path)
    if signature in TIFF_SIGNATURES:
        from swarmseg.images.tiff import open_tiff

        return open_tiff(path)
    if signature == b"ZISR":
        require("czifile", "czi", "a CZI file")
        from swarmseg.images.czi import open_czi

        return open_czi(path)
    # The oldest ND2 files are JPEG 2000 containers.
    if signature == _ND2_SIGNATURE or (signature, path.suffix.lower()) == (
        _JPEG_2000_SIGNATURE,
        ".nd2",
    ):
        require("nd2", "nd2", "an ND2 file")
        from swarmseg.images.nd2 import open_nd2

        return open_nd2(path)
    if signature == b"p\0\0\0":
        require("liffile", "lif", "a LIF file")
        from swarmseg.images.lif import open_lif

        return open_lif(path)
    raise InputError(
        "not a JPEG, PNG, TIFF, CZI, ND2 or LIF image" if signature else "the file is empty"
    )


def _pixel_size(image: StoredImage) -> float | None:
    if image.pixel_sides is None:
        return None
    x, y = image.pixel_sides
    if not math.isclose(x, y, rel_tol=_SQUARE_WITHIN):
        raise InputError(
            f"its pixels are not square, but {x:.4g} × {y:.4g} µm; resample it to square ones"
        )
    # A change of units leaves 0.49899999999999994 of 0.499.
    return float(f"{math.sqrt(x * y):.12g}")


def _guarded(level: Level, path: Path) -> Level:
    def fetch(rows: slice, columns: slice) -> Array:
        with blaming(path):
            return level.fetch(rows, columns)

    return replace(level, fetch=fetch)
