"""Zeiss's CZI files, through czifile. A mosaic is put together a window at a time."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from czifile import CziCompressionType, CziFile, CziImage, CziSegment

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images import limits
from swarmseg.images.levels import RGB, Level, StoredImage, channels_last, named_channels


def open_czi(path: Path) -> StoredImage:
    with CziFile(path, squeeze=False) as czi:
        _check_is_whole(czi)
        limits.check_is_one_image(len(czi.scenes), "scenes")
        image = czi.scenes()
        limits.check_is_one_plane(image.sizes)
        _, _, columns, rows = image.bbox
        stains, colours = image.sizes.get("C", 1), min(image.sizes["S"], len(RGB))
        limits.check_size(rows, columns, stains * colours)
        limits.check_is_covered(rows * columns, sum(e.stored_size for e in image.directory_entries))
        levels = [
            _level(path, factor, (rows // factor, columns // factor, stains * colours), image.dtype)
            for factor, level in _pyramid(image, czi).items()
            if factor <= min(rows, columns) and _spans(level, factor, columns, rows)
        ]
        names = [None if name.startswith("Channel:") else name for name in image.channels]
        if (stains, colours) == (1, len(RGB)):
            return StoredImage(levels, RGB, image.mpp)
        own = names[_first_channel(image) :][:stains]
        return StoredImage(levels, named_channels(own, stains * colours), image.mpp)


def _check_is_whole(czi: CziFile) -> None:
    """Without its directory, czifile would offer the tiles that are left."""
    header = czi.header
    starts = [header.directory_position, header.metadata_position]
    if not header.directory_position or max(starts) >= czi.filesize:
        raise InputError("the file is cut off")
    entries = czi.subblock_directory
    for start in filter(None, [*starts, max((e.file_position for e in entries), default=0)]):
        segment = CziSegment(czi, start)
        if segment.data_offset + segment.used_size > czi.filesize:
            raise InputError("the file is cut off")
    for entry in entries:
        limits.check_piece(entry.stored_shape[-3], entry.stored_shape[-2])
    plain = [entry for entry in entries if entry.compression == CziCompressionType.UNCOMPRESSED]
    needed = sum(entry.stored_size * entry.dtype.itemsize for entry in plain)
    limits.check_is_stored(needed, czi.filesize, is_deflated=False)


def _first_channel(image: CziImage) -> int:
    return image.start[image.dims.index("C")] if "C" in image.dims else 0


def _pyramid(image: CziImage, czi: CziFile) -> dict[int, CziImage]:
    """By how much each is shrunk. czifile makes a level of its own of a corner tile of odd size."""
    tiles: defaultdict[int, list[Any]] = defaultdict(list)
    for level in image.levels[1:]:
        tiles[round(max(level.directory_entries[0].scale))] += level.directory_entries
    coarse = {
        factor: CziImage(czi, tuple(tiles[factor]), squeeze=False) for factor in sorted(tiles)
    }
    return {1: image} | {factor: level for factor, level in coarse.items() if factor > 1}


def _spans(level: CziImage, factor: int, columns: int, rows: int) -> bool:
    """A level that is only of a part, or not shrunk by a whole number, is of no use."""
    return np.allclose(level.bbox[2:], (columns / factor, rows / factor), rtol=0.01, atol=2)


def _level(path: Path, factor: int, shape: tuple[int, int, int], dtype: np.dtype[Any]) -> Level:
    """The file is open only while it is read."""

    @cache
    def unscanned() -> int:
        """White around a bright-field scan, and else black."""
        with CziFile(path) as czi:
            tile = czi.scenes().directory_entries[0].asimage(czi)
            is_light = dtype == np.uint8 and np.median(tile.asarray()) > 0.4 * 255
        return 255 if is_light else 0

    def fetch(rows: slice, columns: slice) -> Array:
        (top, bottom, _), (left, right, _) = rows.indices(shape[0]), columns.indices(shape[1])
        height, width = bottom - top, right - left
        pixels = np.full((height, width, shape[2]), unscanned(), dtype)
        with CziFile(path, squeeze=False) as czi:
            image = czi.scenes()
            level = _pyramid(image, czi)[factor] if factor > 1 else image
            x, y = (round(start / factor) for start in image.bbox[:2])
            roi = (x + left) * factor, (y + top) * factor, width * factor, height * factor
            stains = image.sizes.get("C", 1)
            for index, planes in enumerate(np.split(pixels, stains, axis=2)):
                stain: dict[str, Any] = {"C": _first_channel(image) + index} if stains > 1 else {}
                try:
                    part = level(roi=roi, pixeltype=image.pixeltype, **stain)
                except ValueError:  # No tile lies in the window.
                    continue
                found = channels_last(part.asarray(fillvalue=unscanned()), part.dims)
                # Rounding at a coarse level may give or take a pixel.
                found = found[:height, :width, : planes.shape[2]]
                planes[: found.shape[0], : found.shape[1]] = found
        return pixels

    return Level(shape, dtype, fetch)
