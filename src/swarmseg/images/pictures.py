"""JPEG and PNG files, which can only be decoded whole."""

import re
import struct
import threading
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images import limits
from swarmseg.images.levels import ALPHA, GREY, RGB, Level, StoredImage
from swarmseg.images.stamp import stamped_pixel_size

# A smaller JPEG is always decoded in full, so that it reads exactly like an array of its pixels.
_DRAFT_FROM_PIXELS = 2**23
_BAND_ROWS = 256
_MOST_PIXELS_A_BYTE = 512
"""A JPEG spends at least a bit on each block of 8 × 8."""
_OPENING = threading.Lock()


def open_jpeg(path: Path) -> StoredImage:
    """A big JPEG is a pyramid for free: its decoder can stop at 1/2, 1/4 or 1/8 of the size."""
    with open_picture(path) as image:
        (width, height), orientation = image.size, exif_orientation(image)
        mode, channels = ("L", GREY) if image.mode == "L" else ("RGB", RGB)
        side = stamped_pixel_size(image)
    # The decoder would fill what is missing with grey.
    if width * height > _MOST_PIXELS_A_BYTE * path.stat().st_size:
        raise InputError(f"the file is cut off: its header claims {width} × {height} pixels")

    def decode(factor: int) -> Array:
        with open_picture(path) as image:
            drafted = image.draft(None, (width // factor, height // factor))
            # A lossless JPEG has no drafts.
            return _to_array(image if drafted else image.reduce(factor), mode)

    levels = [
        # Rounding keeps a mirrored draft within half of its pixel of the full image.
        _upright_level(
            (round(height / factor), round(width / factor), len(channels)),
            np.uint8,
            partial(decode, factor),
            orientation,
        )
        for factor in ((1, 2, 4, 8) if width * height >= _DRAFT_FROM_PIXELS else (1,))
    ]
    return StoredImage(levels, channels, (side, side) if side else None)


def open_png(path: Path) -> StoredImage:
    with open_picture(path) as image:
        (width, height), orientation = image.size, exif_orientation(image)
        stored_mode = str(image.tile[0].args)
        is_grey = stored_mode[0] in "1LI" or _has_grey_palette(image)
        has_alpha = image.has_transparency_data
    channels = (GREY if is_grey else RGB) + (ALPHA if has_alpha else ())
    is_deep = ";16" in stored_mode
    least_bytes = width * height // (8 if re.fullmatch(r"1|.*;[124]", stored_mode) else 1)
    limits.check_is_stored(least_bytes, path.stat().st_size, is_deflated=True)

    def decode() -> Array:
        if is_deep:  # Pillow would keep only 8 of a colour's 16 bits.
            from imagecodecs import png_decode

            return np.atleast_3d(png_decode(path.read_bytes()))
        with open_picture(path) as image:
            return _to_array(image, ("L" if is_grey else "RGB") + "A" * has_alpha)

    shape = height, width, len(channels)
    level = _upright_level(shape, np.uint16 if is_deep else np.uint8, decode, orientation)
    return StoredImage([level], channels)


def _has_grey_palette(image: Image.Image) -> bool:
    if image.mode != "P" or not image.palette:
        return False
    colours = bytes(image.palette.palette)
    return colours[::3] == colours[1::3] == colours[2::3]


def open_picture(file: Path | BinaryIO) -> ImageFile.ImageFile:
    """Read the header. Pillow takes a slide for a decompression bomb, so our own limit applies."""
    with _OPENING:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return Image.open(file, formats=["JPEG", "PNG"])
        except UnidentifiedImageError:
            raise InputError(
                "its header is damaged or cut off, or it is a JPEG of over 8 bits"
            ) from None
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _to_array(image: Image.Image, mode: str) -> Array:
    """Copy band by band: converting the whole would hold three more copies at once."""
    pixels = np.empty((image.height, image.width, Image.getmodebands(mode)), np.uint8)
    for top in range(0, image.height, _BAND_ROWS):
        band = image.crop((0, top, image.width, min(top + _BAND_ROWS, image.height)))
        pixels[top : top + _BAND_ROWS] = np.atleast_3d(np.asarray(band.convert(mode)))
    return pixels


def exif_orientation(image: Image.Image) -> int:
    """The EXIF orientation, from 1 to 8. A damaged tag is no reason to refuse the pixels."""
    exif = Image.Exif()
    with warnings.catch_warnings(action="ignore"):
        try:
            exif.load(image.info.get("exif", b""))
            orientation = exif.get(ExifTags.Base.Orientation, 1)
        except SyntaxError, OSError, ValueError, struct.error:
            return 1
    return orientation if orientation in range(1, 9) else 1


def _upright_level(
    shape: tuple[int, int, int], dtype: type, decode: Callable[[], Array], orientation: int
) -> Level:
    """A level turned as picture viewers show it. `shape` is the stored one."""
    rows, columns, _ = shape
    return Level.decoded_once(shape, dtype, lambda: decode()[:rows, :columns]).upright(orientation)
