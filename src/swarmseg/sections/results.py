"""What `locate` and `rank_plates` return.

All coordinates are (x, y) in the image's full-resolution pixels, (0, 0) at the top-left corner
of the first pixel.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from swarmseg.atlas.plates import Plate
from swarmseg.atlas.trained import TrainedAtlas
from swarmseg.geometry import Array, Box, transform
from swarmseg.images.source import Source
from swarmseg.sections.parameters import LocateParameters


class Status(StrEnum):
    FOUND = "found"
    UNCERTAIN = "uncertain"
    NOT_FOUND = "not_found"
    FAILED = "failed"
    """The file could not be read. Only a summary of many files holds this."""


@dataclass(frozen=True, eq=False)
class CentreLine:
    """One piece of a cell layer."""

    layer: str
    """`SP`, `SG`, or the name of a curve in a trained atlas."""
    points: Array
    """Shape (n, 2)."""
    part: str = "dorsal"
    """`dorsal`, `ventral`, or `whole` where the two are joined."""
    side: str | None = None
    """`left` or `right` in the image, for a coronal section. An image may be mirrored."""


def box_around(lines: Iterable[CentreLine]) -> Box:
    return Box.around(np.concatenate([line.points for line in lines]))


@dataclass(frozen=True, eq=False)
class Subfield:
    """The outline of one piece of a subfield."""

    name: str
    """`CA1sp`, `CA2sp`, `CA3sp` or `DG-sg`."""
    outline: Array
    """Shape (n, 2), closed."""
    part: str
    blade: str | None
    """`suprapyramidal` or `infrapyramidal`, for DG-sg where it shows two blades."""
    from_atlas: float
    """The share of its length where the layer does not show, so that the width is the atlas's."""
    side: str | None = None


@dataclass(frozen=True, eq=False)
class Fit:
    """The result for one section of an image."""

    status: Status
    confidence: float
    """From 0 to 1."""
    box: Box
    """Where the section lies in the image."""
    plate: int | None = None
    """The nearest atlas plate. None when nothing was found, like the fields below."""
    lines: tuple[CentreLine, ...] = ()
    estimated_pixel_size: float | None = None
    """In µm, if the hippocampus were as large as the atlas's. No basis for measurements."""
    correction: Correction | None = None
    """None unless a person has changed the fit."""
    subfields: tuple[Subfield, ...] = ()
    """Empty until the fit is measured."""
    plane: str | None = None
    """That of the plate: `sagittal` or `coronal`."""

    @property
    def automatic(self) -> Fit:
        """The fit as it was before any correction."""
        return self.correction.automatic if self.correction else self


@dataclass(frozen=True, eq=False)
class Correction:
    """Who changed a fit, when and how, and what it was before."""

    by: str
    at: str
    """ISO 8601, in UTC."""
    how: str
    automatic: Fit


@dataclass(frozen=True, eq=False)
class Localization:
    """The result for one image, with all that is needed to repeat it."""

    source: Source
    parameters: LocateParameters
    seed: int
    version: str
    fits: tuple[Fit, ...]
    """One for each section in the image, in reading order. Never empty."""
    atlas: TrainedAtlas | None = None
    """What the file `parameters.atlas` held, so that the result outlives that file."""

    @property
    def layers(self) -> tuple[str, ...]:
        """The names that its lines may have."""
        return self.atlas.layers if self.atlas else ("SP", "SG")

    @property
    def sought(self) -> str:
        """What a message calls the structure."""
        return " or ".join(self.atlas.layers) if self.atlas else "hippocampus"

    @property
    def best(self) -> Fit:
        """The most confident fit: the only one, unless the image is a slide of several."""
        return max(self.fits, key=lambda fit: fit.confidence)

    @property
    def status(self) -> Status:
        return self.best.status

    @property
    def plate(self) -> int | None:
        return self.best.plate

    @property
    def confidence(self) -> float:
        return self.best.confidence

    @property
    def lines(self) -> tuple[CentreLine, ...]:
        """The centre lines of all sections."""
        return tuple(line for fit in self.fits for line in fit.lines)


@dataclass(frozen=True, eq=False)
class PlateMatch:
    """How well one atlas plate matches a section. For g, l and f, lower is better."""

    plate: Plate
    global_cost: float
    """g: how much the two silhouettes differ, from 0 to 1."""
    local_cost: float
    """l: how much the two hippocampi differ, from 0 to 1."""
    alpha: float
    """The weight of l."""
    to_section: Array
    """The affine map from the plate's µm to the image's pixels that lines up the silhouettes."""
    roi: Box
    """Where this plate expects the hippocampus."""

    @property
    def cost(self) -> float:
        """f = (1 - α)·g + α·l."""
        return (1 - self.alpha) * self.global_cost + self.alpha * self.local_cost

    @property
    def outline(self) -> tuple[Array, ...]:
        """The plate's registered outline, as closed lines."""
        return tuple(transform(self.to_section, ring) for ring in self.plate.outline)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The plates for one section of an image, best first."""

    box: Box
    """Where the section lies in the image."""
    matches: tuple[PlateMatch, ...]
    plane: str | None = None
    """That of the plates, if they are Allen's."""
