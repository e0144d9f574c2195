"""Where, at what scale and which way up to look, from the likeliest guess to the widest."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from swarmseg.atlas.plates import MIRROR
from swarmseg.geometry import Array, Box, distances_to, scale_of, transform
from swarmseg.sections.default.sampling import pixels_at
from swarmseg.sections.default.scan import TURNS, orientations
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.registration import Registration
from swarmseg.sections.results import CentreLine
from swarmseg.sections.tissue import Tissue

# What the longer side of a frame may span, in µm: from part of a hippocampus to a whole brain.
_CLOSE_UP = 1600 * np.sqrt(2) ** np.arange(5)
_WIDE = 1600 * np.sqrt(2) ** np.arange(5, 8)
_WIDEST_UM2 = 18_500 * 11_000
_LARGEST_UM = 25_000
_REGION_MARGIN = 0.1
_SIZES_ON_A_LADDER = 0.917, 1.09
_SIZES_AT_A_SCALE = 0.78, 0.93, 1.11
_NEAR_TURNS = np.radians(np.arange(-45, 46, 15))
_NEAR_UM = 2200.0
_LIKELIEST_PLATES = 3
_CLOSEST_SILHOUETTES = 0.03
_SAME_LAYER_UM, _MOST_SHARED = 100.0, 0.2


@dataclass(frozen=True, eq=False)
class Search:
    box: Box
    pixel_sizes: tuple[float, ...]
    """The guesses at the side of a pixel, in µm."""
    ways: Array
    """The sizes, turns and mirrorings to try, as 2×2 matrices."""


@dataclass(frozen=True, eq=False)
class Clues:
    """What is known of a section before its layers are looked at."""

    tissue: Tissue
    box: Box
    """The section, or the region given."""
    given_pixel_size: float | None
    registrations: tuple[Registration, ...]
    """Each plate's silhouette laid on the section's, best first. Empty without an outline."""
    taken: Array | None = None
    """The points of a hippocampus that is found already, if its twin is sought."""

    @property
    def is_whole(self) -> bool:
        """Whether the silhouette is that of both hemispheres."""
        return bool(self.registrations) and self.registrations[0].plate.is_doubled

    @cached_property
    def pixel_size(self) -> float | None:
        """The size that was read or given, or else that which the silhouette implies."""
        if self.given_pixel_size or not self.registrations:
            return self.given_pixel_size
        best = self.registrations[:_LIKELIEST_PLATES]
        return 1 / float(np.median([scale_of(each.to_section) for each in best]))

    def registration(self, plate: float) -> Registration:
        return min(self.registrations, key=lambda each: abs(each.plate.number - plate))

    def mismatch(self, plate: float) -> float:
        return mismatch(self.registration(plate).cost, self.registrations[0].cost)

    def admits(self, lines: tuple[CentreLine, ...]) -> bool:
        """Whether lines lie on this section, and not on its neighbour on the slide."""
        if not lines:
            return False
        points = np.concatenate([line.points for line in lines])
        if (
            self.taken is not None
            and self.pixel_size
            and overlap(points, self.taken, self.pixel_size)
        ):
            return False
        if not self.tissue.has_outline:
            return True
        on_mask = transform(np.linalg.inv(self.tissue.to_section), points)
        return bool(pixels_at(self.tissue.mask, on_mask).mean() > 0.5)


def overlap(points: Array, others: Array, pixel_size: float) -> bool:
    """Whether two sets of lines run along the same layer for some of their length."""
    return bool(np.mean(distances_to(points, others) * pixel_size < _SAME_LAYER_UM) > _MOST_SHARED)


def mismatch(cost: float, best: float) -> float:
    """How much worse than the best a silhouette fits, as a share."""
    return (cost - best) / max(best, _CLOSEST_SILHOUETTES)


def searched_box(frame: Box, tissue: Tissue, parameters: LocateParameters) -> Box:
    """The section, or a little more than the region that was given."""
    if not parameters.region:
        return tissue.box
    box = Box(*parameters.region)
    return box.grown(_REGION_MARGIN * max(box.width, box.height)).clipped(frame)


def believable(pixel_size: float | None, box: Box) -> float | None:
    """None for a pixel size that would make the box larger than any section."""
    is_small = pixel_size and pixel_size * max(box.width, box.height) < _LARGEST_UM
    return pixel_size if is_small else None


def searches(clues: Clues) -> Iterator[Search]:
    """Each is needed only if those before it found nothing convincing."""
    box, side = clues.box, max(clues.box.width, clues.box.height)
    known = believable(clues.pixel_size, box)
    if known:
        yield from _near_the_atlas(clues, known)
        yield at_a_scale(box, known)
    # An outline may be that of a dissected slice, and a file's pixel size may be wrong.
    any_way = orientations(TURNS, (False, True), _SIZES_ON_A_LADDER)
    yield Search(box, tuple(_CLOSE_UP / side), any_way)
    if not (known and clues.registrations):
        fitting = _WIDE[box.width * box.height * (_WIDE / side) ** 2 < _WIDEST_UM2]
        yield Search(box, tuple(fitting / side), any_way)


def at_a_scale(box: Box, pixel_size: float) -> Search:
    """Any turn, mirrored or not."""
    return Search(box, (pixel_size,), orientations(TURNS, (False, True), _SIZES_AT_A_SCALE))


def _near_the_atlas(clues: Clues, pixel_size: float) -> Iterator[Search]:
    best = next((each for each in clues.registrations if each.plate.roi), None)
    if not best or not (roi := best.plate.roi):
        return
    places = [best.to_section]
    if best.plate.is_doubled:
        roi, places = roi._replace(left=0), [best.to_section, best.to_section @ MIRROR]
    for to_section in places:
        expected = Box.around(transform(to_section, roi.corners))
        box = expected.grown(_NEAR_UM / pixel_size).clipped(clues.box.grown(200 / pixel_size))
        if not box.is_empty:
            yield Search(box, (pixel_size,), near(to_section))


def near(to_section: Array) -> Array:
    """The orientations close to that of an affine map."""
    left, _, right = np.linalg.svd(to_section[:2, :2])
    return left @ right @ orientations(_NEAR_TURNS, (False,), _SIZES_AT_A_SCALE)
