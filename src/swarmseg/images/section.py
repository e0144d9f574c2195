"""A section: a 2D image with channels, decoded only where and as finely as it is needed."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from swarmseg.errors import InputError
from swarmseg.geometry import Array, Box, affine
from swarmseg.images.averaging import fill_gaps, square_means
from swarmseg.images.levels import ALPHA, GREY, RGB, Level, full_scale
from swarmseg.images.source import Source, file_digest, pixel_digest

_BAND_PIXELS = 2**22
_MOST_UNNAMED_CHANNELS = 8
_TILE = 2048
_GLANCE_SIDE = 256
_LEAST_LIKENESS = 0.1
"""The correlation of neighbouring pixels below which a channel shows only noise."""


@dataclass(frozen=True, eq=False)
class Patch:
    """A rectangle of a section at some resolution."""

    pixels: Array
    """Shape (rows, columns, channels), or (rows, columns) once reduced to one channel."""
    box: Box
    """What the pixels cover, in the section's full-resolution pixels."""

    @property
    def to_section(self) -> Array:
        """The affine map from this patch's pixels to the section's."""
        rows, columns = self.pixels.shape[:2]
        steps = self.box.width / columns, self.box.height / rows
        return affine(np.diag(steps), target=self.box[:2])


class Section:
    """An image of one section, or of a slide of several. Threads may share it.

    Parameters
    ----------
    pixels
        A NumPy, dask or zarr array, or a list of them that is a pyramid, finest first. Each is
        2D, or has a channel axis first or last.
    pixel_size
        The side of a pixel in µm, if it is known.
    channels
        The channels' names. Without them, a last axis of 3 is RGB, and one of 4 bytes is RGBA.
    name
        What results are filed under.
    path
        The file that the pixels come from.
    """

    def __init__(
        self,
        pixels: Any,
        *,
        pixel_size: float | None = None,
        channels: Sequence[str] | None = None,
        name: str = "section",
        path: Path | None = None,
    ) -> None:
        if pixel_size is not None and not 0 < pixel_size < math.inf:
            raise InputError(f"the pixel size must be a positive number of µm, not {pixel_size}")
        arrays = list(pixels) if isinstance(pixels, Sequence) else [pixels]
        axis = _channel_axis(arrays, named=channels is not None)
        self._levels = [a if isinstance(a, Level) else Level.of(a, axis) for a in arrays]
        rows, columns, _ = self._levels[0].shape
        names = _channel_names(self._levels[0], axis, channels)
        self._has_alpha = names in (GREY + ALPHA, RGB + ALPHA)
        self._name, self._path = name, path
        self.channels = names[:-1] if self._has_alpha else names
        self.box = Box(0.0, 0.0, float(columns), float(rows))
        self.dtype = self._levels[0].dtype
        self.pixel_size = None if pixel_size is None else float(pixel_size)

    def __repr__(self) -> str:
        return f"<Section {self._name!r}: {self.box.width:.0f} × {self.box.height:.0f} pixels>"

    @property
    def is_rgb(self) -> bool:
        return self.channels == RGB

    @cached_property
    def source(self) -> Source:
        digest = file_digest(self._path) if self._path else pixel_digest(self._levels[0])
        size = int(self.box.width), int(self.box.height)
        return Source(self._name, self._path, size, digest, self.pixel_size)

    @cached_property
    def empty_channels(self) -> tuple[int, ...]:
        """The indices of the channels that are constant or mere noise, unless all are."""
        if self.is_rgb or len(self.channels) == 1:
            return ()
        pixels = self.read(step=max(self.box) / _GLANCE_SIDE).pixels.astype(np.float64)
        roughness = np.square(np.diff(pixels, axis=1)).sum(axis=(0, 1)) / pixels[..., 0].size
        is_empty = roughness >= 2 * (1 - _LEAST_LIKENESS) * pixels.var(axis=(0, 1))
        is_empty |= np.ptp(pixels, axis=(0, 1)) == 0
        return () if is_empty.all() else tuple(np.flatnonzero(is_empty).tolist())

    def read(self, box: Box | None = None, step: float = 1.0) -> Patch:
        """The area-averaged pixels of a box, as finite float32 in the image's own units.

        One pixel of the patch spans more than half of `step` and at most `step` of the image's,
        but never less than one, nor more than the image's shorter side. The box is widened to
        whole pixels of the patch and clipped to the frame.
        """
        patch = self._average(box or self.box, step)
        pixels = patch.pixels
        if self._has_alpha:
            opacity = pixels[..., -1:] / full_scale(self.dtype)
            pixels = pixels[..., :-1]
            if (opacity < 1).any() and self._backdrop is not None:
                pixels = pixels * opacity + self._backdrop * (1 - opacity)
        return Patch(pixels, patch.box)

    def finest(self) -> Section:
        """The same image, read from its full resolution alone, so that a JPEG is decoded once."""
        finest = copy.copy(self)
        finest._levels = self._levels[:1]
        finest.empty_channels = self.empty_channels  # Judged at a coarse level.
        return finest

    def levels(self) -> list[Any]:
        """Dask arrays for a multiscale layer, finest first and down to a size that fits a screen.

        They have the image's type, and shape (rows, columns) or (rows, columns, channels).
        """
        import dask.array

        def halve(tile: Array) -> Array:
            means = square_means(tile, 2)
            return (means if self.dtype.kind == "f" else np.rint(means)).astype(self.dtype)

        meta = np.empty((0, 0, 0), self.dtype)
        tiles = _TILE, _TILE, -1
        levels = [
            dask.array.from_array(level, tiles, name=False, meta=meta, fancy=False)
            for level in self._levels
        ]
        while max(levels[-1].shape[:2]) > _TILE and min(levels[-1].shape[:2]) > 1:
            rows, columns, _ = levels[-1].shape
            even = levels[-1][: rows // 2 * 2, : columns // 2 * 2]
            halves = [tuple(side // 2 for side in sides) for sides in even.chunks[:2]]
            levels.append(even.map_blocks(halve, chunks=(*halves, even.chunks[2]), meta=meta))
            levels[-1] = levels[-1].rechunk(tiles)
        count = len(self.channels)
        return [level[..., 0] if count == 1 else level[..., :count] for level in levels]

    def _average(self, box: Box, step: float) -> Patch:
        wanted = Box(*box).clipped(self.box)
        if wanted.is_empty:
            size = f"{self.box.width:.0f} × {self.box.height:.0f}"
            raise InputError(f"the region lies outside the image, which has {size} pixels")
        step = max(1, min(step, self.box.width, self.box.height))
        level, level_steps = next(
            (level, steps)
            for level in reversed(self._levels)
            if (steps := level.steps_in(self._levels[0])).max() <= step
        )
        # Powers of two, counted from the corner, give an array the same grid as its pyramid.
        side = 2 ** int(math.log2(min(step / level_steps.max(), *level.shape[:2])))
        steps = level_steps * side
        whole = np.minimum(np.array(level.shape[1::-1]) // side, self.box[2:] / steps + 1e-6)
        stop = np.minimum(np.ceil(wanted[2:] / steps), whole).astype(int)
        start = np.minimum(wanted[:2] // steps, stop - 1).astype(int)

        (left, top), (right, bottom) = (start * side).tolist(), (stop * side).tolist()
        band = side * max(1, max(512, _BAND_PIXELS // (right - left)) // side)
        pixels = np.concatenate(
            [
                square_means(level[row : min(row + band, bottom), left:right], side)
                for row in range(top, bottom, band)
            ]
        )
        fill_gaps(pixels)
        covered = Box(*(start * steps).tolist(), *(stop * steps).tolist())
        return Patch(pixels, covered.clipped(self.box))

    @cached_property
    def _backdrop(self) -> float | None:
        """What shows through transparent pixels: white behind a light image, else black.

        None if nothing is opaque, which means that the writer left the channel unused.
        """
        white = full_scale(self.dtype)
        pixels = self._average(self.box, max(self.box) / _GLANCE_SIDE).pixels
        opaque = pixels[pixels[..., -1] > white / 2][:, :-1]
        if not opaque.size:
            return None
        return white if np.median(opaque) > 0.4 * white else 0.0


def _channel_axis(arrays: list[Any], *, named: bool) -> int | None:
    """The channel axis of a pyramid, after checking that the arrays are one."""
    if not arrays or not all(hasattr(array, "shape") for array in arrays):
        raise InputError("a section is made of an array, or of a list of them from fine to coarse")
    shape, dtype = tuple(arrays[0].shape), np.dtype(arrays[0].dtype)
    if dtype.kind not in "buif":
        raise InputError(f"pixels of type {dtype} are not supported")
    if 0 in shape:
        raise InputError("the image has no pixels")
    if any(math.prod(array.shape) >= math.prod(shape) for array in arrays[1:]):
        raise InputError("the levels of a pyramid must go from fine to coarse")
    if len(shape) == 2:
        return None
    if isinstance(arrays[0], Level):
        return 2
    if len(shape) != 3 or not (named or min(shape[0], shape[2]) <= _MOST_UNNAMED_CHANNELS):
        raise InputError(
            f"an image of shape {shape} is not one section; choose a plane or make a projection"
        )
    return 0 if shape[0] < shape[2] else 2


def _channel_names(level: Level, axis: int | None, given: Sequence[str] | None) -> tuple[str, ...]:
    count = level.shape[2]
    if given is None:
        if count == 1:
            return GREY
        if axis == 2 and (count == 3 or (count == 4 and level.dtype == np.uint8)):
            return (RGB + ALPHA)[:count]
        return tuple(f"channel {number + 1}" for number in range(count))
    if tuple(given) == RGB and count == 4:
        return RGB + ALPHA
    if len(given) != count:
        raise InputError(f"the image has {count} channels, but {len(given)} names were given")
    return tuple(given)
