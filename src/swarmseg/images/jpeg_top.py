"""Decode a big JPEG only down to the last row that is needed.

Its rows are stored from the top, so a header that claims fewer of them stops the decoder early.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from imagecodecs import jpeg8_decode

from swarmseg.geometry import Array
from swarmseg.images.blame import blaming
from swarmseg.images.pictures import exif_orientation, open_jpeg, open_picture
from swarmseg.images.section import Section

_FROM_PIXELS = 2**23
_FRAME_MARKERS = b"\xc0\xc1\xc2"
"""Baseline, extended and progressive."""
_SPARE_ROWS = 32
"""Colour is interpolated from the rows below."""


def decoded_down_to(section: Section, bottom: float) -> Section:
    """The same pixels at full resolution, of which those above `bottom` are quicker to read.

    Decoding starts at once, in a thread. Any but a big, upright JPEG is returned as it is.
    """
    path, (width, height) = section.source.path, section.source.size
    count = max(0, math.ceil(bottom))
    if path is None or width * height < _FROM_PIXELS:
        return section
    with blaming(path):
        with path.open("rb") as file:
            if file.read(2) != b"\xff\xd8":
                return section
        with open_picture(path) as picture:
            if picture.mode not in ("L", "RGB") or exif_orientation(picture) != 1:
                return section
        content = bytearray(path.read_bytes())
        if (at := _place_of_height(content)) is None:
            return section
        whole = open_jpeg(path).levels[0]
    content[at : at + 2] = min(height, count + _SPARE_ROWS).to_bytes(2)
    # Unlike Pillow's, this decoder fills an array, which saves a copy of every pixel.
    pool = ThreadPoolExecutor(1)
    decoding = pool.submit(jpeg8_decode, content)
    pool.shutdown(wait=False)

    def fetch(rows: slice, columns: slice) -> Array:
        with blaming(path):
            if rows.indices(height)[1] > count:
                return whole.fetch(rows, columns)
            return np.atleast_3d(decoding.result())[rows, columns]

    return Section(
        [replace(whole, fetch=fetch)],
        pixel_size=section.pixel_size,
        channels=section.channels,
        name=section.source.name,
        path=path,
    )


def _place_of_height(jpeg: bytearray) -> int | None:
    """Segment by segment, since a thumbnail within one has a header of its own."""
    at = 2
    while at + 7 < len(jpeg) and jpeg[at] == 0xFF and jpeg[at + 1] not in b"\xda\xff":
        if jpeg[at + 1] in _FRAME_MARKERS:
            return at + 5
        at += 2 + int.from_bytes(jpeg[at + 2 : at + 4])
    return None
