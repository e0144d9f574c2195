"""Leica's LIF files, through liffile."""

import re
from pathlib import Path

from liffile import LifFile, LifImageABC

from swarmseg.geometry import Array
from swarmseg.images import limits
from swarmseg.images.levels import RGB, Level, StoredImage, channels_last, named_channels

_MICRONS_IN_METRE = 1e6
_COARSEST_MICRONS = 1000
"""An image that was not calibrated counts in pixels, which would pass for metres."""


def open_lif(path: Path) -> StoredImage:
    with LifFile(path) as lif:
        index = _only_series(list(lif.images))
        image = lif.images[index]
        block = image.memory_block
        stored = min(block.size, lif.filesize - block.offset)
        limits.check_is_stored(image.nbytes, stored, is_deflated=False)
        limits.check_is_one_plane(image.sizes)
        sizes, dtype, coords = image.sizes, image.dtype, image.coords
    shape = sizes["Y"], sizes["X"], sizes.get("C", 1) * sizes.get("S", 1)

    def decode() -> Array:
        with LifFile(path) as lif:
            return channels_last(lif.images[index].asarray(out="memmap"), list(sizes))

    names = [None if re.fullmatch(r"Ch\d+", name) else str(name) for name in coords.get("C", ())]
    is_rgb = shape[2] == sizes.get("S") == len(RGB)
    x, y = (_step(coords.get(axis)) for axis in "XY")
    return StoredImage(
        [Level.decoded_once(shape, dtype, decode)],
        RGB if is_rgb else named_channels(names, shape[2]),
        (x, y) if 0 < min(x, y) <= max(x, y) < _COARSEST_MICRONS else None,
    )


def _only_series(images: list[LifImageABC]) -> int:
    """LAS X keeps the tiles of a mosaic beside the image that it merged them into."""
    merged = [image.name for image in images if "M" not in image.sizes]
    series = [
        index
        for index, image in enumerate(images)
        if "M" not in image.sizes or not any(name.startswith(image.name) for name in merged)
    ]
    limits.check_is_one_image(len(series), "series")
    return series[0]


def _step(places: Array | None) -> float:
    """In µm, or 0."""
    return 0 if places is None else abs(float(places[1] - places[0])) * _MICRONS_IN_METRE
