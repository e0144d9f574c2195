"""One resolution of an image, whose pixels are fetched a window at a time."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from swarmseg.geometry import Array
from swarmseg.images import limits

RGB = ("red", "green", "blue")
GREY = ("grey",)
ALPHA = ("alpha",)
MICRONS = {
    **dict.fromkeys(["nm", "nanometer"], 1e-3),
    **dict.fromkeys(["µm", "μm", "um", "\\u00b5m", "micron", "microns", "micrometer"], 1.0),
    **dict.fromkeys(["mm", "millimeter"], 1e3),
    **dict.fromkeys(["cm", "centimeter"], 1e4),
    **dict.fromkeys(["m", "meter"], 1e6),
    "inch": 25400.0,
}


@dataclass(frozen=True, eq=False)
class Level:
    """A lazy array of shape (rows, columns, channels) that takes slices."""

    shape: tuple[int, int, int]
    dtype: np.dtype[Any]
    fetch: Callable[[slice, slice], Array]
    """Returns these rows and columns, with all channels."""
    ndim = 3

    def __getitem__(self, index: tuple[slice, ...]) -> Array:
        rows, columns, *channels = index
        return self.fetch(rows, columns)[:, :, *channels]

    @classmethod
    def of(cls, array: Any, channel_axis: int | None) -> Self:
        """Wrap a NumPy, dask or zarr array whose channel axis is 0, 2 or absent."""

        def fetch(rows: slice, columns: slice) -> Array:
            if channel_axis == 0:
                return np.moveaxis(np.asarray(array[:, rows, columns]), 0, -1)
            return np.atleast_3d(np.asarray(array[rows, columns]))

        shape = list(array.shape)
        channels = 1 if channel_axis is None else shape.pop(channel_axis)
        return cls((shape[0], shape[1], channels), np.dtype(array.dtype), fetch)

    @classmethod
    def decoded_once(
        cls, shape: tuple[int, int, int], dtype: Any, decode: Callable[[], Array]
    ) -> Self:
        """A level that is decoded whole when it is first needed, and then kept."""
        limits.check_size(*shape)
        limits.check_piece(*shape[:2])
        lock = threading.Lock()
        kept: list[Array] = []

        def fetch(rows: slice, columns: slice) -> Array:
            with lock:
                if not kept:
                    kept.append(decode())
            return kept[0][rows, columns]

        return cls(shape, np.dtype(dtype), fetch)

    def upright(self, orientation: int) -> Level:
        """Turned as picture viewers show it, by an EXIF orientation from 1 to 8."""
        if orientation not in range(2, 9):
            return self
        is_transposed = orientation >= 5
        flips = orientation in (3, 4, 7, 8), orientation in (2, 3, 6, 7)
        rows, columns = self.shape[1::-1] if is_transposed else self.shape[:2]

        def fetch(*window: slice) -> Array:
            stored = []
            for part, length, is_flipped in zip(window, (rows, columns), flips, strict=True):
                start, stop, _ = part.indices(length)
                stored.append(slice(length - stop, length - start) if is_flipped else part)
            pixels = (
                self.fetch(*stored[::-1]).swapaxes(0, 1) if is_transposed else self.fetch(*stored)
            )
            return np.flip(pixels, tuple(np.flatnonzero(flips)))

        return Level((rows, columns, self.shape[2]), self.dtype, fetch)

    def steps_in(self, finest: Level) -> Array:
        """How many of the finest level's pixels one of this level's spans, in x and y."""
        full, own = np.array(finest.shape[1::-1]), np.array(self.shape[1::-1])
        ratio = full.max() / own.max()
        # A pyramid's sizes are rounded, so their ratio is only near the factor that made them.
        for factor in (2.0 ** round(np.log2(ratio)), float(round(ratio))):
            if (abs(full / factor - own) < 1).all():
                return np.array([factor, factor])
        return full / own


@dataclass(frozen=True)
class StoredImage:
    """What a file holds."""

    levels: list[Level]
    channels: tuple[str, ...]
    pixel_sides: tuple[float, float] | None = None
    """Width and height in µm."""


def channels_last(pixels: Array, axes: Sequence[str]) -> Array:
    """As (rows, columns, channels), where all axes but Y and X together make the channels."""
    pixels = np.moveaxis(pixels, (axes.index("Y"), axes.index("X")), (0, 1))
    return pixels.reshape(*pixels.shape[:2], math.prod(pixels.shape[2:]))


def named_channels(names: Sequence[str | None], count: int) -> tuple[str, ...]:
    """The names that a file gives its channels, and numbers where it gives none."""
    given = [(name or "").strip().partition("\n")[0] for name in names]
    if len(given) != count:
        given = [""] * count
    if given == [""]:
        return GREY
    if tuple(map(str.lower, given)) in (RGB, ("r", "g", "b")):
        return RGB
    return tuple(name or f"channel {number}" for number, name in enumerate(given, 1))


def full_scale(dtype: np.dtype[Any]) -> float:
    """The value of white, or of full opacity."""
    return float(np.iinfo(dtype).max) if dtype.kind in "iu" else 1.0
