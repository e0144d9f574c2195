"""Open an image file as a section."""

import os
from dataclasses import replace
from pathlib import Path

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.blame import blaming
from swarmseg.images.levels import Level, StoredImage
from swarmseg.images.section import Section

SECTION_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".btf", ".svs", ".ndpi", ".qptiff")
"""In lower case."""
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def read_section(path: str | os.PathLike[str], pixel_size: float | None = None) -> Section:
    """Open a JPEG, PNG or TIFF file. Pixels are decoded only when they are read.

    `pixel_size`, in µm, overrides the file's own. A file that cannot be used raises an
    `InputError` that names it and the cause; damage among its pixels does so when they are read.
    """
    path = Path(path).expanduser().absolute()
    with blaming(path):
        image = _open(path)
        return Section(
            [_guarded(level, path) for level in image.levels],
            pixel_size=image.pixel_size if pixel_size is None else pixel_size,
            channels=image.channels,
            name=path.name,
            path=path,
        )


def _open(path: Path) -> StoredImage:
    """Go by the first bytes, because suffixes lie, and import only that format's library."""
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
    raise InputError("not a JPEG, PNG or TIFF image" if signature else "the file is empty")


def _guarded(level: Level, path: Path) -> Level:
    def fetch(rows: slice, columns: slice) -> Array:
        with blaming(path):
            return level.fetch(rows, columns)

    return replace(level, fetch=fetch)
