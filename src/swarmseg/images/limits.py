"""What a header may claim. All of it is checked before any memory is set aside."""

from collections.abc import Mapping, Sequence

from swarmseg.errors import InputError

MOST_PIXELS = 10**9
"""For what has to be decoded in one piece: an image without tiles, or one tile."""
MOST_SIDE = 2 * 10**6
MOST_CHANNELS = 1000
MOST_PER_STORED = 1000
"""A mosaic may be mostly unscanned, but not to more than this many times what was scanned."""
BEST_DEFLATION = 1032

_STACKS = {
    "Z": "it is a z-stack of {} planes; save one plane or a projection of them",
    "T": "it is a time series of {} planes; save one plane or a projection of them",
    "R": "it holds {} positions; save each as a file of its own, or stitch them",
    "M": "it is a mosaic of {} tiles that were not merged; merge them and save the result",
}
_STACK = "it is a stack of {} planes; save one plane or a projection of them"


def check_size(rows: int, columns: int, channels: int = 1) -> None:
    if max(rows, columns) > MOST_SIDE:
        raise InputError(
            f"its header claims {columns} × {rows} pixels, over the limit of {MOST_SIDE:,} a side"
        )
    if channels > MOST_CHANNELS:
        raise InputError(
            f"its header claims {channels} channels, over the limit of {MOST_CHANNELS}"
        )


def check_piece(rows: int, columns: int) -> None:
    if rows * columns > MOST_PIXELS:
        raise InputError(
            f"{columns} × {rows} pixels is over the limit of {MOST_PIXELS // 10**6} megapixels "
            "in one piece; save it as a tiled TIFF or as OME-Zarr"
        )


def check_is_stored(needed: int, stored: int, *, is_deflated: bool) -> None:
    """Refuse a file too short for the bytes that it claims."""
    if needed > stored * (BEST_DEFLATION if is_deflated else 1):
        raise InputError(f"the file is cut off: its header claims {needed:,} bytes")


def check_is_covered(claimed: int, stored: int) -> None:
    """Both count pixels, of a format in which tiles may be left out."""
    if claimed > stored * MOST_PER_STORED:
        raise InputError(
            f"it is cut off or blank: its header claims {claimed:,} pixels, but it holds {stored:,}"
        )


def check_is_one_plane(sizes: Mapping[str, int]) -> None:
    """Axes go by tifffile's letters: C is for channels, S for colours, R for stage positions."""
    for axis, count in sizes.items():
        if count > 1 and axis not in ("Y", "X", "C", "S"):
            raise InputError(_STACKS.get(axis, _STACK).format(count))
    if not {"Y", "X"} <= sizes.keys():
        raise InputError("it holds a line or a point, not an image")


def check_is_one_image(count: int, kind: str = "separate images") -> None:
    if not count:
        raise InputError("the file is cut off or holds no image")
    if count > 1:
        raise InputError(f"it holds {count} {kind}; save each as a file of its own")


def main_image(areas: Sequence[int]) -> int:
    """The largest: the others are labels and thumbnails, unless they are nearly as large."""
    check_is_one_image(sum(area > max(areas) / 2 for area in areas))
    return areas.index(max(areas))
