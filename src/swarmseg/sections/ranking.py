"""Reference slice selection (Ugolotti et al. 2011, section 4): rank the plates for a section."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from swarmseg.atlas.plates import Atlas, Plate
from swarmseg.geometry import Array, Box, affine, rotation, scale_of, transform
from swarmseg.images.section import Patch, Section
from swarmseg.jobs import Job, within
from swarmseg.optimize.modified import modified_swarm
from swarmseg.sections.local_registration import Alignment, Trial, equalized, register_layers
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.registration import register_plates
from swarmseg.sections.results import PlateMatch, Ranking
from swarmseg.sections.roi import cut, layer_sign, read_tissue
from swarmseg.sections.tissue import Tissue

_PARTICLES, _ITERATIONS = 24, 60
_ROI_UM_PER_PIXEL = 30.0
_MOST_ROI_PIXELS = 100_000
_QUARTER_TURNS = [
    rotation(quarters * np.pi / 2, mirrored=mirrored)
    for quarters, mirrored in product(range(4), (False, True))
]
_SMALL_TURN, _WIDE_TURN = np.radians(20), np.radians(50)
_SMALL_ZOOM, _WIDE_ZOOM = 1.25, 1.4


@dataclass(frozen=True, eq=False)
class Selection:
    """A ranking, and what the published fit takes over from making it."""

    ranking: Ranking
    alignments: dict[Plate, Alignment]
    """The local registration of each plate that has a hippocampus."""
    sign: int
    """The factor that makes the layers bright: 1 or -1."""


def rank(
    section: Section,
    tissue: Tissue,
    atlas: Atlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Ranking]:
    """Rank all plates by f = (1 - α)·g + α·l. Without an outline to compare, l alone ranks."""
    return (yield from select(section, tissue, atlas, parameters, rng)).ranking


def select(
    section: Section,
    tissue: Tissue,
    atlas: Atlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Selection]:
    """Register every plate, first by its silhouette and then by its layers."""
    if tissue.has_outline:
        return (yield from _select_for_whole_section(section, tissue, atlas, parameters, rng))
    return (yield from _select_for_crop(section, tissue, atlas, parameters, rng))


def local_weight(roi: Array, surroundings: Array) -> float:
    """α: the ROI's standard deviation, over the most that the range of intensities allows."""
    values = roi[~np.isnan(roi)]
    if not values.size or values.min() == values.max():
        return 0.0
    return float(2 * values.std(dtype=float) / (np.nanmax(surroundings) - np.nanmin(surroundings)))


def _select_for_whole_section(
    section: Section,
    tissue: Tissue,
    atlas: Atlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Selection]:
    registering = register_plates(
        tissue, atlas.plates, modified_swarm, rng, particles=_PARTICLES, iterations=_ITERATIONS
    )
    registrations = sorted((yield from within(0, 0.6, registering)), key=lambda each: each.cost)
    pixel_size = 1 / scale_of(registrations[0].to_section)
    step = _ROI_UM_PER_PIXEL / pixel_size
    stain = read_tissue(section, tissue, parameters.channel, tissue.box, step)
    starts = {each.plate: each.to_section for each in registrations}
    rois = {plate: plate.roi for plate in starts if plate.roi}
    boxes = {
        plate: _given_region(section, parameters)
        or Box.around(transform(starts[plate], roi.corners))
        for plate, roi in rois.items()
    }
    # One α serves all plates: with one each, a flat ROI would excuse its plate's poor l.
    likeliest = cut(stain, next(iter(boxes.values())))
    alpha = local_weight(likeliest.pixels, stain.pixels)
    sign = layer_sign(likeliest, pixel_size, parameters.polarity)

    trials = []
    for plate, box in boxes.items():
        start = affine(starts[plate][:2, :2], rois[plate].centre, box.centre)
        roi = _equalized(cut(stain, box), sign)
        trials.append(Trial(plate, roi, start, _SMALL_TURN, _SMALL_ZOOM))
    alignments = yield from within(0.6, 1, register_layers(trials, rng))
    matches = [
        PlateMatch(
            each.plate,
            each.cost,
            alignments[each.plate].cost if each.plate.roi else 1.0,
            alpha,
            each.to_section,
            boxes.get(each.plate, tissue.box),
        )
        for each in registrations
    ]
    return Selection(_ranked(tissue, matches), alignments, sign)


def _select_for_crop(
    section: Section,
    tissue: Tissue,
    atlas: Atlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Selection]:
    frame = _given_region(section, parameters) or tissue.box
    area = frame.width * frame.height
    rois = {plate: plate.roi for plate in atlas.plates if plate.roi}
    pixel_size = parameters.pixel_size or section.pixel_size
    zoom = _SMALL_ZOOM if pixel_size else _WIDE_ZOOM
    typical_area = np.median([roi.width * roi.height for roi in rois.values()])
    pixel_size = pixel_size or np.sqrt(typical_area / area)
    step = max(_ROI_UM_PER_PIXEL / pixel_size, np.sqrt(area / _MOST_ROI_PIXELS))
    stain = read_tissue(section, tissue, parameters.channel, frame, step)
    sign = layer_sign(stain, pixel_size, parameters.polarity)

    roi = _equalized(stain, sign)
    trials = [
        Trial(plate, roi, affine(turn / pixel_size, box.centre, frame.centre), _WIDE_TURN, zoom)
        for (plate, box), turn in product(rois.items(), _QUARTER_TURNS)
    ]
    alignments = yield from register_layers(trials, rng)
    matches = [
        PlateMatch(plate, 1.0, alignment.cost, 1.0, alignment.to_section, frame)
        for plate, alignment in alignments.items()
    ]
    return Selection(_ranked(tissue, matches), alignments, sign)


def _given_region(section: Section, parameters: LocateParameters) -> Box | None:
    return Box(*parameters.region).clipped(section.box) if parameters.region else None


def _equalized(roi: Patch, sign: int) -> Patch:
    return Patch(equalized(sign * roi.pixels), roi.box)


def _ranked(tissue: Tissue, matches: list[PlateMatch]) -> Ranking:
    return Ranking(tissue.box, tuple(sorted(matches, key=lambda match: match.cost)))
