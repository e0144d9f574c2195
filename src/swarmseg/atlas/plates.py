"""An atlas as a value: plates, each with its outline and the centre lines of its layers.

Lengths are in µm, dorsal up. A sagittal plate has anterior on the left. A coronal plate is a right
hemisphere, with the midline on x = 0.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import Image, ImageDraw

from swarmseg.errors import InputError
from swarmseg.geometry import Array, Box, transform

ROI_MARGIN_UM = 500.0
MIRROR = np.diag([-1.0, 1.0, 1.0])
"""The affine map from one hemisphere of a coronal plate to the other."""


@dataclass(frozen=True, eq=False)
class Curve:
    """One piece of a layer. SP runs from CA1 to CA3, SG from the suprapyramidal blade's tip."""

    layer: str
    """`SP` or `SG`."""
    part: str
    """`dorsal`, `ventral`, or `whole` where the two are joined."""
    points: Array
    """The centre line, shape (n, 2), at even steps."""
    half_widths: Array
    """Shape (n,)."""
    subfields: tuple[str, ...]
    """The subfield at each point: `CA1sp`, `CA2sp`, `CA3sp` or `DG-sg`."""

    def reversed(self) -> Curve:
        return Curve(
            self.layer, self.part, self.points[::-1], self.half_widths[::-1], self.subfields[::-1]
        )


@dataclass(frozen=True, eq=False)
class Plate:
    number: int
    outline: tuple[Array, ...]
    """The silhouette as closed lines: one for each piece of tissue."""
    curves: tuple[Curve, ...]
    """Empty on a plate with no hippocampus."""
    position_mm: float | None = None
    """From the most medial plate if sagittal, and from the most anterior one if coronal."""
    is_doubled: bool = False

    @cached_property
    def doubled(self) -> Plate:
        """A hemisphere and its mirror image, as a whole coronal section shows them."""
        outline = tuple(transform(MIRROR, ring) for ring in self.outline)
        curves = tuple(replace(c, points=transform(MIRROR, c.points)) for c in self.curves)
        return replace(
            self, outline=self.outline + outline, curves=self.curves + curves, is_doubled=True
        )

    @cached_property
    def box(self) -> Box:
        return Box.around(np.concatenate(self.outline))

    def silhouette(self, to_pixels: Array, shape: tuple[int, int]) -> Array:
        """Which pixels of an image the plate covers, given the affine map from µm to them."""
        canvas = Image.new("1", shape[::-1])
        for ring in self.outline:
            ImageDraw.Draw(canvas).polygon(transform(to_pixels, ring).ravel().tolist(), 1)
        return np.asarray(canvas)

    @cached_property
    def main_curves(self) -> tuple[Curve, ...]:
        """The curves without a separate ventral hippocampus, which many sections lack."""
        return tuple(curve for curve in self.curves if curve.part != "ventral")

    @cached_property
    def roi(self) -> Box | None:
        """The region of interest: the main curves and a margin."""
        if not self.main_curves:
            return None
        return Box.around(np.concatenate([c.points for c in self.main_curves])).grown(ROI_MARGIN_UM)


@dataclass(frozen=True, eq=False)
class Atlas:
    name: str
    plane: str
    plates: tuple[Plate, ...]

    @property
    def has_hemispheres(self) -> bool:
        return self.plane == "coronal"

    @cached_property
    def doubled(self) -> Atlas:
        return replace(self, plates=tuple(plate.doubled for plate in self.plates))

    def plate(self, number: int) -> Plate:
        for plate in self.plates:
            if plate.number == number:
                return plate
        raise InputError(f"{self.name} has no plate {number}")

    def without(self, number: int) -> Atlas:
        """The atlas less one plate, for a fair test on that plate's own photograph."""
        return replace(self, plates=tuple(p for p in self.plates if p.number != number))
