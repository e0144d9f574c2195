"""TIFF files: plain, ImageJ's, OME-TIFF and the pyramids of slide scanners."""

import math
from pathlib import Path

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage, TiffPageSeries

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images import limits
from swarmseg.images.levels import ALPHA, GREY, RGB, Level, StoredImage, channels_last, full_scale
from swarmseg.images.tiff_checks import check_is_whole
from swarmseg.images.tiff_metadata import channel_names, pixel_sides

# Bare pages do not say what they are. Up to this many are taken as channels, more as a stack.
MOST_BARE_CHANNELS = 4
_LAB = PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB, PHOTOMETRIC.ITULAB


def open_tiff(path: Path) -> StoredImage:
    with TiffFile(path) as tiff:
        index = main_series(tiff)
        series = tiff.series[index]
        _check_colours(series.keyframe)
        check_is_whole(tiff, series)
        _check_is_one_plane(series)
        stored = [_stored_level(path, index, *level) for level in enumerate(series.levels)]
        page = series.keyframe
        levels = [_in_plain_colours(level, page) for level in stored]
        count = levels[0].shape[2]
        colours = _colour_names(page, stored[0].shape[2], count)
        channels = colours or channel_names(tiff, index, count)
        sides = pixel_sides(tiff, index)
        # Microscopy programs ignore the tag, and scanners use it for how the slide lay.
        if len(levels) == 1 and not (tiff.is_ome or tiff.is_imagej):
            orientation = page.tags.valueof("Orientation", 1)
            levels = [levels[0].upright(orientation)]
        return StoredImage(levels, channels, sides)


def main_series(tiff: TiffFile) -> int:
    keyframes = [series.keyframe for series in tiff.series]
    return limits.main_image([page.imagewidth * page.imagelength for page in keyframes])


def _check_colours(page: TiffPage) -> None:
    if page.photometric == PHOTOMETRIC.YCBCR and page.compression != COMPRESSION.JPEG:
        raise InputError("its YCbCr colours are not supported; save it as RGB")
    if page.photometric in _LAB:
        raise InputError("its Lab colours are not supported; save it as RGB")


def _check_is_one_plane(series: TiffPageSeries) -> None:
    sizes = zip(series.axes, series.shape, strict=True)
    limits.check_is_one_plane(
        {axis: count for axis, count in sizes if axis not in "IQ" or count > MOST_BARE_CHANNELS}
    )


def _stored_level(path: Path, index: int, number: int, level: TiffPageSeries) -> Level:
    """The samples as they are stored. The file is open only while it is read."""
    axes, sizes = level.axes, level.sizes
    rows, columns = sizes["Y"], sizes["X"]
    shape = rows, columns, math.prod(level.shape) // (rows * columns)

    def decode() -> Array:
        with TiffFile(path) as tiff:
            return channels_last(tiff.series[index].levels[number].asarray(), axes)

    def fetch_tiles(rows: slice, columns: slice) -> Array:
        import zarr

        window = tuple({"Y": rows, "X": columns}.get(axis, slice(None)) for axis in axes)
        with TiffFile(path) as tiff, tiff.series[index].aszarr(level=number) as store:
            return channels_last(np.asarray(zarr.open_array(store, mode="r")[window]), axes)

    limits.check_size(*shape)
    if level.keyframe.is_tiled:
        return Level(shape, np.dtype(level.dtype), fetch_tiles)
    return Level.decoded_once(shape, level.dtype, decode)


def _in_plain_colours(level: Level, page: TiffPage) -> Level:
    """Turn palette, inverted and CMYK samples into the grey or RGB that they stand for."""
    rows, columns, count = level.shape
    is_counted = level.dtype.kind == "u"
    white = level.dtype.type(2**page.bitspersample - 1 if is_counted else full_scale(level.dtype))
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        invert = np.invert if level.dtype.kind in "bi" else lambda pixels: white - pixels
        return Level(level.shape, level.dtype, lambda *window: invert(level.fetch(*window)))
    if page.photometric == PHOTOMETRIC.SEPARATED and count >= 4:

        def print_inks(*window: slice) -> Array:
            clear = 1 - level.fetch(*window) / np.float32(white)
            return np.rint(clear[..., :3] * clear[..., 3:4] * white).astype(level.dtype)

        return Level((rows, columns, 3), level.dtype, print_inks)
    if count == 1 and (palette := _palette(page)) is not None:
        return Level(
            (rows, columns, palette.shape[1]),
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
    if not np.ptp(palette, axis=1).any():
        palette = palette[:, :1]
    return (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)


def _colour_names(page: TiffPage, stored: int, count: int) -> tuple[str, ...] | None:
    """The channels of an ordinary picture, or None if they are a microscope's."""
    is_grey = page.photometric in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
    has_alpha = page.planarconfig == 1 and page.extrasamples in (
        (EXTRASAMPLE.ASSOCALPHA,),
        (EXTRASAMPLE.UNASSALPHA,),
    )
    if is_grey:
        return GREY + ALPHA if has_alpha and count == 2 else None
    if count == 3 and (page.samplesperpixel > 1 or stored == 1):
        return RGB
    return RGB + ALPHA if count == 4 and _is_rgba(page) else None


def _is_rgba(page: TiffPage) -> bool:
    """Editors may store colours plane by plane, or leave the fourth unexplained."""
    # tifffile marks the last of any four planes as alpha, also if they are four stains.
    is_from_array = page.planarconfig != 1 and page.software == "tifffile.py"
    return page.photometric == PHOTOMETRIC.RGB and page.samplesperpixel == 4 and not is_from_array
