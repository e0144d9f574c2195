"""One resolution of an image, whose pixels are fetched a window at a time."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from swarmseg.errors import InputError
from swarmseg.geometry import Array

RGB = ("red", "green", "blue")
GREY = ("grey",)
ALPHA = ("alpha",)
MOST_PIXELS = 10**9
"""The limit for an image that has to be decoded in one piece. Tiled TIFFs have none."""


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
        if shape[0] * shape[1] > MOST_PIXELS:
            raise InputError(
                f"{shape[1]} × {shape[0]} pixels is over the limit of {MOST_PIXELS // 10**6} "
                "megapixels; save it as a tiled TIFF, which has none"
            )
        lock = threading.Lock()
        kept: list[Array] = []

        def fetch(rows: slice, columns: slice) -> Array:
            with lock:
                if not kept:
                    kept.append(decode())
            return kept[0][rows, columns]

        return cls(shape, np.dtype(dtype), fetch)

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
    pixel_size: float | None = None


def full_scale(dtype: np.dtype[Any]) -> float:
    """The value of white, or of full opacity."""
    return float(np.iinfo(dtype).max) if dtype.kind in "iu" else 1.0
