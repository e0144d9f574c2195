"""TIFF files: plain, ImageJ's, OME-TIFF and the pyramids of slide scanners."""

import math
import struct
from pathlib import Path

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage, TiffPageSeries

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.levels import ALPHA, GREY, RGB, Level, StoredImage, full_scale
from swarmseg.images.tiff_metadata import channel_names, pixel_size

# Bare pages do not say what they are. Up to this many are taken as channels, more as a stack.
MOST_BARE_CHANNELS = 4


def open_tiff(path: Path) -> StoredImage:
    with TiffFile(path) as tiff:
        index = main_series(tiff)
        series = tiff.series[index]
        check_is_whole(tiff, series)
        _check_is_one_plane(series)
        stored = [_stored_level(path, index, *level) for level in enumerate(series.levels)]
        page = series.keyframe
        levels = [_in_plain_colours(level, page) for level in stored]
        count = levels[0].shape[2]
        colours = _colour_names(page, stored[0].shape[2], count)
        channels = colours or channel_names(tiff, index, count)
        return StoredImage(levels, channels, pixel_size(tiff, index))


def main_series(tiff: TiffFile) -> int:
    """The largest image: the others are labels and thumbnails, unless they are nearly as large."""
    areas = [series.keyframe.imagewidth * series.keyframe.imagelength for series in tiff.series]
    if not areas:
        raise InputError("the file is cut off or holds no image")
    if (count := sum(area > max(areas) / 2 for area in areas)) > 1:
        raise InputError(f"it holds {count} separate images; save each as a file of its own")
    return areas.index(max(areas))


def check_is_whole(tiff: TiffFile, series: TiffPageSeries) -> None:
    # tifffile reads what is left of a chain of pages, which may be some of the channels.
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    link = tiff.filehandle.read(tiff.tiff.offsetsize)
    is_broken = not tiff.is_ndpi and link != bytes(tiff.tiff.offsetsize)
    if is_broken and struct.unpack(tiff.tiff.offsetformat, link)[0] + 2 > tiff.filehandle.size:
        raise InputError("the file is cut off")
    for level in series.levels:
        for page in level.pages:
            if page is None:
                raise InputError("the file is cut off, or a file that belongs with it is missing")
            ends = np.add(page.dataoffsets, page.databytecounts)
            if page.parent is tiff and ends.max() > tiff.filehandle.size:
                raise InputError("the file is cut off")


def _check_is_one_plane(series: TiffPageSeries) -> None:
    for axis, count in zip(series.axes, series.shape, strict=True):
        if count > 1 and axis not in "YXCS" and (axis not in "IQ" or count > MOST_BARE_CHANNELS):
            kind = {"Z": "z-stack", "T": "time series"}.get(axis, "stack")
            raise InputError(
                f"it is a {kind} of {count} planes; save one plane or a projection of them"
            )


def _stored_level(path: Path, index: int, number: int, level: TiffPageSeries) -> Level:
    """The samples as they are stored. The file is open only while it is read."""
    axes, sizes = level.axes, level.sizes
    rows, columns = sizes["Y"], sizes["X"]
    shape = rows, columns, math.prod(level.shape) // (rows * columns)

    def channels_last(pixels: Array) -> Array:
        pixels = np.moveaxis(pixels, (axes.index("Y"), axes.index("X")), (0, 1))
        return pixels.reshape(*pixels.shape[:2], shape[2])

    def decode() -> Array:
        with TiffFile(path) as tiff:
            return channels_last(tiff.series[index].levels[number].asarray())

    def fetch_tiles(rows: slice, columns: slice) -> Array:
        import zarr

        window = tuple({"Y": rows, "X": columns}.get(axis, slice(None)) for axis in axes)
        with TiffFile(path) as tiff, tiff.series[index].aszarr(level=number) as store:
            return channels_last(np.asarray(zarr.open_array(store, mode="r")[window]))

    if level.keyframe.is_tiled:
        return Level(shape, np.dtype(level.dtype), fetch_tiles)
    return Level.decoded_once(shape, level.dtype, decode)


def _in_plain_colours(level: Level, page: TiffPage) -> Level:
    """Turn palette, inverted and CMYK samples into the grey or RGB that they stand for."""
    rows, columns, count = level.shape
    white = level.dtype.type(full_scale(level.dtype))
    if page.photometric == PHOTOMETRIC.YCBCR and page.compression != COMPRESSION.JPEG:
        raise InputError("its YCbCr colours are not supported; save it as RGB")
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        invert = np.invert if level.dtype.kind != "f" else np.negative
        return Level(level.shape, level.dtype, lambda *window: invert(level.fetch(*window)))
    if page.photometric == PHOTOMETRIC.SEPARATED and count >= 4:

        def print_inks(*window: slice) -> Array:
            clear = 1 - level.fetch(*window) / np.float32(white)
            return np.rint(clear[..., :3] * clear[..., 3:4] * white).astype(level.dtype)

        return Level((rows, columns, 3), level.dtype, print_inks)
    if count == 1 and (palette := _palette(page)) is not None:
        return Level(
            (rows, columns, 3),
            palette.dtype,
            lambda *window: palette.take(level.fetch(*window)[..., 0], axis=0),
        )
    return level


def _palette(page: TiffPage) -> Array | None:
    """The colour of each sample value, unless it is a mere ramp that tints measured values."""
    if page.photometric != PHOTOMETRIC.PALETTE:
        return None
    palette = np.asarray(page.colormap, np.int32).T
    if (np.diff(palette, axis=0) >= 0).all():
        return None
    return (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)


def _colour_names(page: TiffPage, stored: int, count: int) -> tuple[str, ...] | None:
    """The channels of an ordinary picture, or None if they are a microscope's."""
    is_grey = page.photometric in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
    # tifffile marks the last of any four planes as alpha, also if they are four stains.
    has_alpha = page.planarconfig == 1 and page.extrasamples in (
        (EXTRASAMPLE.ASSOCALPHA,),
        (EXTRASAMPLE.UNASSALPHA,),
    )
    if is_grey:
        return GREY + ALPHA if has_alpha and count == 2 else None
    if count == 3 and (page.samplesperpixel > 1 or stored == 1):
        return RGB
    return RGB + ALPHA if has_alpha and count == 4 else None
