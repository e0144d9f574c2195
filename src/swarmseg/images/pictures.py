"""JPEG and PNG files, which can only be decoded whole."""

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
from swarmseg.images.levels import ALPHA, GREY, RGB, Level, StoredImage
from swarmseg.images.stamp import stamped_pixel_size

# A smaller JPEG is always decoded in full, so that it reads exactly like an array of its pixels.
_DRAFT_FROM_PIXELS = 2**23
_BAND_ROWS = 256
_OPENING = threading.Lock()


def open_jpeg(path: Path) -> StoredImage:
    """A big JPEG is a pyramid for free: its decoder can stop at 1/2, 1/4 or 1/8 of the size."""
    with open_picture(path) as image:
        (width, height), orientation = image.size, exif_orientation(image)
        mode, channels = ("L", GREY) if image.mode == "L" else ("RGB", RGB)
        pixel_size = stamped_pixel_size(image)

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
    return StoredImage(levels, channels, pixel_size)


def open_png(path: Path) -> StoredImage:
    with open_picture(path) as image:
        (width, height), orientation = image.size, exif_orientation(image)
        stored_mode = str(image.tile[0].args)
        is_grey = stored_mode[0] in "1LI"
        has_alpha = image.has_transparency_data
    channels = (GREY if is_grey else RGB) + (ALPHA if has_alpha else ())
    is_deep = ";16" in stored_mode

    def decode() -> Array:
        if is_deep:  # Pillow would keep only 8 of a colour's 16 bits.
            from imagecodecs import png_decode

            return np.atleast_3d(png_decode(path.read_bytes()))
        with open_picture(path) as image:
            return _to_array(image, ("L" if is_grey else "RGB") + "A" * has_alpha)

    shape = height, width, len(channels)
    level = _upright_level(shape, np.uint16 if is_deep else np.uint8, decode, orientation)
    return StoredImage([level], channels)


def open_picture(file: Path | BinaryIO) -> ImageFile.ImageFile:
    """Read the header. Pillow takes a slide for a decompression bomb, so our own limit applies."""
    with _OPENING:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return Image.open(file, formats=["JPEG", "PNG"])
        except UnidentifiedImageError:
            raise InputError("its header is damaged or cut off") from None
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
    rows, columns, channels = shape
    is_transposed = orientation >= 5

    def decode_upright() -> Array:
        pixels = decode()[:rows, :columns]
        if is_transposed:
            pixels = pixels.swapaxes(0, 1)
        if orientation in (2, 3, 6, 7):
            pixels = pixels[:, ::-1]
        return pixels[::-1] if orientation in (3, 4, 7, 8) else pixels

    upright = (columns, rows, channels) if is_transposed else shape
    return Level.decoded_once(upright, dtype, decode_upright)
