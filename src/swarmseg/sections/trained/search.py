"""Look for a trained structure: where the outline expects it, or else everywhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from swarmseg.atlas.trained import TrainedAtlas
from swarmseg.geometry import Box, scale_of
from swarmseg.images.section import Section
from swarmseg.jobs import Job, within
from swarmseg.sections.atlases import (
    check_plate_and_plane,
)
from swarmseg.sections.default.candidates import find_candidates
from swarmseg.sections.default.scan import TURNS, orientations
from swarmseg.sections.default.searches import Clues, Search, believable, near, searched_box
from swarmseg.sections.default.verdict import MISSING_TWIN, UNCERTAIN
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.tissue import Tissue
from swarmseg.sections.trained.confidence import Sighting
from swarmseg.sections.trained.depths import SceneAtDepth
from swarmseg.sections.trained.places import Place, expected_places
from swarmseg.sections.trained.shades import polarity_of
from swarmseg.sections.trained.templates import TrainedTemplate, templates_of, zoom_of

_REACH_UM = 900.0
_SIZES = 0.85, 1.0, 1.15
_FRAMES = 1.1 * np.sqrt(2) ** np.arange(6)
"""What the longer side of a frame may span, in extents of the structure."""
_RIVALRY = 0.5

type _Plan = tuple[Search, tuple[TrainedTemplate, ...], Place | None]


@dataclass(frozen=True, eq=False)
class Finding:
    sightings: list[Sighting]
    """All of them, the most confident first."""
    chosen: list[Sighting]
    """The best, and its twin in the other hemisphere."""
    confidence: float
    plane: str | None = None


def search(
    section: Section,
    tissue: Tissue,
    atlas: TrainedAtlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Finding]:
    templates = fitted_templates(atlas, parameters)
    if parameters.polarity == "auto":
        polarity = polarity_of(atlas.shade, section, tissue, parameters.channel)
        parameters = parameters.changed(polarity=polarity)
    box, places = searched_box(section.box, tissue, parameters), []
    if not parameters.region:
        places = yield from within(0, 0.1, expected_places(tissue, templates, rng))
    given = parameters.pixel_size or section.pixel_size
    pixel_size = given * zoom_of(atlas) if given else None
    plans = list(_near(places, section.box) if places else _anywhere(box, pixel_size, templates))
    scene = SceneAtDepth(section, parameters.channel, tissue, templates)
    clues = Clues(tissue, box, None, ())
    by_number, sightings = {each.plate: each for each in templates}, []
    for index, (where, own, place) in enumerate(plans):
        start, stop = (0.1 + 0.9 * (index + end) / len(plans) for end in (0, 1))
        found = yield from within(start, stop, find_candidates(scene, where, own, parameters, rng))
        sightings += [
            Sighting(each, by_number[each.lead.template.plate], place, scene)
            for each in found
            if clues.admits(each.centre_lines())
        ]
    return replace(_weighed(sightings, is_paired=atlas.plane == "coronal"), plane=atlas.plane)


def fitted_templates(
    atlas: TrainedAtlas, parameters: LocateParameters
) -> tuple[TrainedTemplate, ...]:
    """Those that compete, or an `InputError` if the parameters do not suit the atlas."""
    check_plate_and_plane(parameters, atlas)
    return tuple(each for each in templates_of(atlas) if parameters.plate in (None, each.plate))


def _near(places: Sequence[Place], frame: Box) -> Iterator[_Plan]:
    for place in places:
        scale = scale_of(place.to_section)
        box = Box.around(place.points).grown(_REACH_UM * scale).clipped(frame)
        if not box.is_empty:
            yield Search(box, (1 / scale,), near(place.to_section)), (place.template,), place


def _anywhere(
    box: Box, pixel_size: float | None, templates: tuple[TrainedTemplate, ...]
) -> Iterator[_Plan]:
    """A scan keeps only a few orientations, so each mirroring and sector has one of its own."""
    side = max(box.width, box.height)
    extent = max(np.ptp(each.points, axis=0).max() for each in templates)
    known = believable(pixel_size, box)
    sizes = (known,) if known else tuple(_FRAMES * extent / side)
    for turns, mirrored in product(np.split(TURNS, 3), (False, True)):
        yield Search(box, sizes, orientations(turns, (mirrored,), _SIZES)), templates, None


def _weighed(sightings: list[Sighting], is_paired: bool) -> Finding:
    sightings = sorted(sightings, key=lambda each: -each.confidence)
    if not sightings:
        return Finding([], [], 0.0)
    best = sightings[0]
    finding = Finding(sightings, [best], best.confidence)
    others = [each for each in sightings if not each.overlaps(best)]
    if is_paired:
        twin = next((each for each in others if _are_twins(best, each)), None)
        if twin and twin.confidence >= (UNCERTAIN if best.place else _RIVALRY * best.confidence):
            others = [each for each in others if not each.overlaps(twin)]
            both = best.confidence * max(twin.confidence, MISSING_TWIN)
            finding = Finding(sightings, [best, twin], both)
        elif best.place and best.place.has_twin:
            finding = replace(finding, confidence=best.confidence * MISSING_TWIN)
    # Another band that passes for the structure leaves it open which one is meant.
    rival = max((each.confidence for each in others), default=0) / max(best.confidence, 1e-9)
    return replace(finding, confidence=finding.confidence * (1 - _RIVALRY * rival**4))


def _are_twins(one: Sighting, other: Sighting) -> bool:
    """Whether they are of one size and shade, and mirror images about a line between them."""
    if one.polarity != other.polarity:
        return False
    to_one, to_other = ((each.place or each).to_section[:2, :2] for each in (one, other))
    mirror = to_other @ np.linalg.inv(to_one)
    across = other.points.mean(axis=0) - one.points.mean(axis=0)
    size = scale_of(mirror)
    is_mirror = np.linalg.det(mirror) < 0
    return bool(
        is_mirror
        and 0.7 < size < 1 / 0.7
        and across @ mirror @ across < -0.7 * size * across @ across
    )
