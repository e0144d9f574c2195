"""How much each place in an image looks like a cell layer that runs in each direction."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from PIL import Image
from scipy import ndimage

from swarmseg.geometry import Array, Box
from swarmseg.images.section import Patch

GRID_UM = 20.0
DIRECTIONS = 12
NEUROPIL_REACH = 6.0

# A thin and a thick layer: the blur, and the distance from its middle to the neuropil, in pixels.
_WIDTHS = ((0.9, 3.2), (1.7, NEUROPIL_REACH))
_ALONG = (-4.0, -2.0, 0.0, 2.0, 4.0)
_EDGE_REJECTION = 0.7
_BLOB_REJECTION = 0.4
_NOISE_REACH = 24
_HALF_STRENGTH = 4.5
_NOISE_FLOOR = 0.7
_MARGIN = 20
_SMALLEST = 8
_FALL = 0.8


@dataclass(frozen=True, eq=False)
class RidgeMap:
    """A section under one guess at its scale and polarity, on a grid of `GRID_UM`."""

    strength: Array
    """From 0 to 1, shape (DIRECTIONS, rows, columns). Direction d runs at d·π/DIRECTIONS."""
    density: Array
    """The image, with cells high and neuropil low, in robust standard deviations."""
    to_section: Array
    polarity: str

    @property
    def box(self) -> Box:
        """The map's frame, in its own pixels."""
        return Box(0, 0, *self.density.shape[::-1])

    @property
    def is_blank(self) -> bool:
        """Whether the image is flat. Noise is not: its best leads rival a faint ventral part's."""
        return not self.density.any()

    @cached_property
    def any_direction(self) -> Array:
        return self.strength.max(axis=0)

    @cached_property
    def basins(self) -> Array:
        """The strength with sloping flanks, which draw a swarm in from some way off."""
        basins = self.strength.copy()
        # A plane at a time stays in the processor's cache.
        for lines in (view for plane in basins for view in (plane, plane.T)):
            for shift in (1, 2, 4):
                sunk = lines * np.float32(_FALL**shift)
                np.maximum(lines[shift:], sunk[:-shift], out=lines[shift:])
                np.maximum(lines[:-shift], sunk[shift:], out=lines[:-shift])
        return basins


def ridge_maps(patch: Patch, step: float, polarities: tuple[str, ...]) -> list[RidgeMap]:
    """The maps of a grey patch, taking `step` pixels of its section to span `GRID_UM`."""
    size = [max(_SMALLEST, round(side / step)) for side in (patch.box.width, patch.box.height)]
    resized = Image.fromarray(patch.pixels).resize((size[0], size[1]), Image.Resampling.BICUBIC)
    patch = Patch(np.asarray(resized), patch.box)
    image = _standardized(patch.pixels)
    signs = [np.float32(1 if polarity == "bright" else -1) for polarity in polarities]
    ridges = np.zeros((len(signs), DIRECTIONS, *image.shape), np.float32)
    if not image.any():
        return [
            RidgeMap(ridge, image, patch.to_section, polarity)
            for ridge, polarity in zip(ridges, polarities, strict=True)
        ]
    roots = np.zeros(image.shape, np.float32)
    for width in _WIDTHS:
        for direction, (peak, edge) in enumerate(_across(image, *width)):
            for sign, plane in zip(signs, ridges[:, direction], strict=True):
                np.maximum(plane, sign * peak - edge, out=plane)
            if width == _WIDTHS[0] and direction % 2 == 0:
                roots += np.sqrt(np.abs(peak)) / (DIRECTIONS / 2)
    half_strength = _HALF_STRENGTH * _noise(roots)
    for ridge in ridges:
        _saturate(ridge, half_strength)
    return [
        RidgeMap(ridge, sign * image, patch.to_section, polarity)
        for ridge, sign, polarity in zip(ridges, signs, polarities, strict=True)
    ]


def _standardized(pixels: Array) -> Array:
    """Free of the file's units, and compressed so that a faint SP counts beside a black SG."""
    steps = np.abs(pixels[:-3:2, :-3:2] - pixels[3::2, 3::2])
    # A blank surround must not set the scale.
    textured = steps > 0.1 * steps.mean()
    if not textured.any():
        return np.zeros(pixels.shape, np.float32)
    middle = np.median(pixels[:-3:2, :-3:2][textured])
    return np.arcsinh((pixels - middle) / (3 * np.median(steps[textured]))).astype(np.float32)


def _across(image: Array, blur: float, reach: float) -> Iterator[tuple[Array, Array]]:
    """For each direction, how far a line stands above its two sides, and how much they differ."""
    blurred = ndimage.gaussian_filter(image, blur, mode="nearest") / len(_ALONG)
    padded = np.pad(blurred, _MARGIN, mode="edge")
    half = _MARGIN // 2
    for direction in range(DIRECTIONS):
        angle = direction * np.pi / DIRECTIONS
        along, across = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        line = reduce(np.add, (_shifted(padded, step * along, half) for step in _ALONG))
        left, middle, right = (_shifted(line, side * across, half) for side in (-reach, 0, reach))
        yield middle - (left + right) / 2, np.abs(left - right) * (_EDGE_REJECTION / 2)


def _shifted(image: Array, offset: Array, margin: int) -> Array:
    """The image less a margin, seen from the nearest whole (x, y) offset."""
    left, top = margin + round(offset[0]), margin + round(offset[1])
    return image[top : top + len(image) - 2 * margin, left : left + image.shape[1] - 2 * margin]


def _noise(roots: Array) -> Array:
    """The usual response around each pixel. Roots keep the layers themselves from raising it."""
    local = ndimage.uniform_filter(ndimage.uniform_filter(roots, _NOISE_REACH), _NOISE_REACH) ** 2
    return np.maximum(local, max(_NOISE_FLOOR * np.percentile(local[::4, ::4], 70), 1e-6))


def _saturate(ridge: Array, half_strength: Array) -> None:
    """In place: take off what also runs crosswise, as a blob does, and bring the rest under 1."""
    for direction in range(DIRECTIONS // 2):
        crossed = ridge[direction :: DIRECTIONS // 2]
        squares = np.maximum(crossed - _BLOB_REJECTION * crossed[::-1], 0) ** 2
        crossed[:] = squares / (squares + half_strength**2)
