"""Read one subfield and the neuropil on both its sides, at full resolution."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from swarmseg.geometry import Array, Box
from swarmseg.images.section import Patch, Section
from swarmseg.sections.measuring.features import expression_of, spread_of, texture_of
from swarmseg.sections.measuring.parameters import ScaleParameters
from swarmseg.sections.measuring.results import Reading, Region, Sizes
from swarmseg.sections.measuring.signal import Signal
from swarmseg.sections.polygons import area_of, pixels_in
from swarmseg.sections.subfields.bands import Band
from swarmseg.sections.subfields.outlining import sample

REGIONS: tuple[Region, ...] = "layer", "inner neuropil", "outer neuropil"

_AT_THE_FRAME_UM = 20.0
_ACROSS = np.linspace(0.02, 0.98, 9)[:, None, None]


def region_offsets(band: Band, scales: ScaleParameters, um_per_px: float) -> list[Array]:
    """The two rows of offsets that bound each of `REGIONS`."""
    near = scales.neuropil_gap / um_per_px
    far = near + scales.neuropil_width / um_per_px
    return [band.edges, band.beside("inner", near, far), band.beside("outer", near, far)]


class Place(NamedTuple):
    """What is pooled into one reading."""

    side: str | None
    part: str
    subfield: str
    blade: str | None


@dataclass(frozen=True, eq=False)
class Piece:
    """A stretch of one region."""

    pixels: Array
    """Those that count, shape (n, the image's channels)."""
    excluded: int
    area: float
    length: float
    intact_area: float
    intact_length: float
    """Where nothing is excluded or outside the image, from one boundary to the other."""
    unseen_length: float
    is_cut: bool
    textures: list[tuple[Array, Array]]
    """For each measured channel, the signal at the texture's scale and the region's mask on it."""


@dataclass(frozen=True, eq=False)
class Gauge:
    """All that is the same for every subfield of a section."""

    section: Section
    signal: Signal
    scales: ScaleParameters
    um_per_px: float
    """The pixel size or, if that is unknown, its estimate."""
    pixel_size: float | None
    exclusions: Sequence[Sequence[Array]]
    """Sets of outlines. Within a set, a ring in a ring is a hole."""

    def is_excluded(self, box: Box, shape: tuple[int, ...]) -> Array:
        masks = [pixels_in(rings, box, shape) for rings in self.exclusions if rings]
        return np.logical_or.reduce(masks) if masks else np.zeros(shape[:2], bool)

    def pieces(self, band: Band, points: slice) -> list[Piece]:
        """One for each of `REGIONS`, or none if the stretch lies outside the image."""
        rings = [
            band.ring(each, points) for each in region_offsets(band, self.scales, self.um_per_px)
        ]
        box = Box.around(np.concatenate(rings)).clipped(self.section.box)
        if box.is_empty:
            return []
        patch = self.section.read(box)
        coarse = self._at_texture_scale(patch)
        planes = [] if coarse is None else self.signal.planes(coarse)
        is_excluded = self.is_excluded(patch.box, patch.pixels.shape)
        interior = self.section.box.grown(-max(1.0, _AT_THE_FRAME_UM / self.um_per_px))
        length = band.step * (points.stop - points.start - 1)
        pieces = []
        for ring in rings:
            inside = pixels_in([ring], patch.box, patch.pixels.shape)
            kept = inside & ~is_excluded
            # Pixels that straddle the region's boundary would pass for texture.
            whole = _resized(kept, planes[0].shape) > 0.95 if planes else kept
            intact = _intact_areas(ring, Patch(is_excluded.view(np.uint8), patch.box))
            pieces.append(
                Piece(
                    patch.pixels[kept],
                    int(np.count_nonzero(inside) - np.count_nonzero(kept)),
                    area_of(np.clip(ring, self.section.box[:2], self.section.box[2:])),
                    length,
                    abs(float(intact.sum())),
                    band.step * len(intact),
                    length * (1 - float(band.is_seen[points].mean())),
                    not interior.contains(ring).all(),
                    [(plane, whole) for plane in planes],
                )
            )
        return pieces

    def read(self, stretches: Sequence[Sequence[Piece]], place: Place) -> Iterator[Reading]:
        """Pool the stretches of one subfield, and give each region's numbers in each channel."""
        regions = list(zip(*stretches, strict=True))
        pixels = [np.concatenate([piece.pixels for piece in pieces]) for pieces in regions]
        values = [self.signal.planes(each) for each in pixels]
        references = [
            self._reference(np.concatenate(sides)) for sides in zip(*values[1:], strict=True)
        ]
        for region, pieces, raw, planes in zip(REGIONS, regions, pixels, values, strict=True):
            sizes, saturated = self._sizes(pieces), self.signal.saturated_shares(raw)
            for index, channel in enumerate(self.signal.channels):
                expression = expression_of(planes[index], *references[index], saturated[index])
                texture = texture_of([piece.textures[index] for piece in pieces if piece.textures])
                yield Reading(*place, region, channel, self.signal.unit, sizes, expression, texture)

    def _reference(self, neuropil: Array) -> tuple[float, float]:
        """The neuropil's mean, and the signal from which a pixel expresses."""
        if not len(neuropil):
            return np.nan, np.nan
        median, spread = spread_of(neuropil)
        margin = self.scales.expressing_from * max(spread, self.signal.resolution)
        return float(neuropil.mean(dtype=float)), median + margin

    def _sizes(self, pieces: Sequence[Piece]) -> Sizes:
        whole, length = sum(p.area for p in pieces), sum(p.length for p in pieces)
        excluded = sum(piece.excluded for piece in pieces)
        excluded_share = excluded / max(1, excluded + sum(len(piece.pixels) for piece in pieces))
        area, side = whole * (1 - excluded_share), self.pixel_size
        intact = sum(piece.intact_length for piece in pieces)
        thickness = sum(piece.intact_area for piece in pieces) / intact if intact else np.nan
        return Sizes(
            area,
            length,
            thickness,
            side and area * side**2,
            side and length * side,
            side and thickness * side,
            excluded_share,
            sum(piece.unseen_length for piece in pieces) / length,
            any(piece.is_cut for piece in pieces),
        )

    def _at_texture_scale(self, patch: Patch) -> Array | None:
        zoom = self.um_per_px / self.scales.texture_scale
        if zoom > 1.05:
            return None
        shape = tuple(max(1, round(side * zoom)) for side in patch.pixels.shape[:2])
        return np.dstack([_resized(plane, shape) for plane in np.moveaxis(patch.pixels, -1, 0)])


def _intact_areas(ring: Array, excluded: Patch) -> Array:
    """The signed area of each step along a band's ring that counts over its whole width."""
    one, other = ring[: len(ring) // 2], ring[-2 : len(ring) // 2 - 1 : -1]
    is_intact = (sample(excluded, one + _ACROSS * (other - one)) == 0).all(axis=0)
    (x0, y0), (x1, y1) = (other[1:] - one[:-1]).T, (one[1:] - other[:-1]).T
    return np.asarray((x0 * y1 - x1 * y0)[is_intact[:-1] & is_intact[1:]] / 2)


def _resized(plane: Array, shape: tuple[int, ...]) -> Array:
    picture = Image.fromarray(np.ascontiguousarray(plane, np.float32))
    return np.asarray(picture.resize((shape[1], shape[0]), Image.Resampling.BOX))
