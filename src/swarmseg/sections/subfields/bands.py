"""A cell layer as a band with two boundaries, cut into fields along its length."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple, Self

import numpy as np

from swarmseg.errors import InputError
from swarmseg.geometry import Array, arc_lengths
from swarmseg.sections.results import Subfield

type Flank = Literal["inner", "outer"]
"""Inner is the concave side: stratum radiatum for SP, and the hilus for SG."""

BLADES = "suprapyramidal", "infrapyramidal"


class Stretch(NamedTuple):
    """The part of a band that belongs to one subfield, or to one blade of DG-sg."""

    subfield: str
    blade: str | None
    points: slice


@dataclass(frozen=True, eq=False)
class Band:
    """Lengths are in the image's pixels. Offsets count from the centre line, positive inwards."""

    layer: str
    part: str
    side: str | None
    centre: Array
    """Shape (n, 2), at even steps: from CA1 to CA3, or from the suprapyramidal blade's tip."""
    inwards: Array
    """The unit normals."""
    edges: Array
    """The offsets of the outer and the inner boundary, shape (2, n)."""
    reach: Array
    """The offsets beyond which another stretch of a layer is nearer, shape (2, n)."""
    is_seen: Array
    """Where the boundaries come from the image. Elsewhere the width is the atlas's."""
    fields: tuple[str, ...]
    """The subfields of SP, or the blades of SG if it shows them, in order."""
    borders: tuple[float, ...]
    """Where one field gives way to the next, as shares of the length."""

    @property
    def step(self) -> float:
        return float(arc_lengths(self.centre)[-1] / (len(self.centre) - 1))

    @property
    def border_points(self) -> Array:
        return self.centre[self._indices(self.borders)]

    def stretches(self) -> Iterator[Stretch]:
        """Neighbours share the point on their border. A field of no length is left out."""
        ends = self._indices((0, *self.borders, 1))
        for field, (first, last) in zip(self.fields, pairwise(ends), strict=True):
            if first < last:
                subfield, blade = ("DG-sg", field) if field in BLADES else (field, None)
                yield Stretch(subfield, blade, slice(first, last + 1))

    def at(self, offsets: Array, points: slice = slice(None)) -> Array:
        """The image's (x, y) at offsets of shape (..., n), or (..., 1) for the same all along."""
        offsets = np.broadcast_to(offsets, (*offsets.shape[:-1], len(self.centre)))
        return self.centre[points] + offsets[..., points, None] * self.inwards[points]

    def ring(self, offsets: Array, points: slice) -> Array:
        """The closed outline between two rows of offsets."""
        first, second = self.at(np.clip(offsets, *self.reach), points)
        return np.concatenate([first, second[::-1], first[:1]])

    def beside(self, flank: Flank, near: float, far: float) -> Array:
        """The offsets of a strip that lies from `near` to `far` outside a boundary."""
        distances = np.array([[near], [far]])
        return self.edges[1] + distances if flank == "inner" else self.edges[0] - distances

    def subfields(self) -> Iterator[Subfield]:
        for name, blade, points in self.stretches():
            from_atlas = 1 - float(self.is_seen[points].mean())
            outline = self.ring(self.edges, points)
            yield Subfield(name, outline, self.part, blade, from_atlas, self.side)

    def with_borders(self, points: Array) -> Self:
        """With each border moved to where the band passes nearest to one of these (x, y)."""
        if len(points) != len(self.borders):
            raise InputError(f"{self.layer} has {len(self.borders)} borders, not {len(points)}")
        distances = np.linalg.norm(self.centre - np.reshape(points, (-1, 1, 2)), axis=-1)
        shares = np.sort(distances.argmin(axis=1)) / (len(self.centre) - 1)
        return replace(self, borders=tuple(shares.tolist()))

    def _indices(self, shares: tuple[float, ...]) -> list[int]:
        return [round(share * (len(self.centre) - 1)) for share in shares]
