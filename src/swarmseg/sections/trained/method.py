"""From the search for a trained structure to a fit by either method, or to a ranking."""

import numpy as np

from swarmseg.atlas.trained import TrainedAtlas
from swarmseg.geometry import Box, resample, scale_of, transform
from swarmseg.images.section import Patch, Section
from swarmseg.jobs import Job, as_one_stage, within
from swarmseg.sections.default.verdict import UNCERTAIN, status_at
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.published.confidence import confidence_in
from swarmseg.sections.published.method import Candidate, fly
from swarmseg.sections.published.templates import GRID_UM
from swarmseg.sections.results import CentreLine, Fit, PlateMatch, Ranking, Status
from swarmseg.sections.roi import read_tissue
from swarmseg.sections.sides import with_side
from swarmseg.sections.tissue import Tissue
from swarmseg.sections.trained.confidence import STRAYING, Sighting, strays
from swarmseg.sections.trained.hippocampus import is_hippocampus, search_hippocampus
from swarmseg.sections.trained.search import search
from swarmseg.sections.trained.templates import zoom_of

_FULL_ENERGY = 0.6
"""The share of its ceiling that the paper's E must reach to leave the confidence as it is."""


def fit(
    section: Section,
    tissue: Tissue,
    atlas: TrainedAtlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Fit]:
    """For the published method, the search stands in for reference slice selection."""
    seek = search_hippocampus if is_hippocampus(atlas) else search
    searching = seek(section, tissue, atlas, parameters, rng)
    if parameters.method == "published":
        searching = within(0, 0.5, as_one_stage("Placing the template", searching))
    finding = yield from searching
    chosen, confidence = finding.chosen, finding.confidence
    if status_at(confidence, parameters) is Status.NOT_FOUND:
        return Fit(Status.NOT_FOUND, confidence, tissue.box)
    middle = np.mean([each.points.mean(axis=0) for each in chosen], axis=0)
    lines: tuple[CentreLine, ...] = ()
    for index, each in enumerate(chosen):
        own = each.candidate.centre_lines()
        if parameters.method == "published":
            start, stop = (0.5 + 0.5 * (index + end) / len(chosen) for end in (0, 1))
            flying = _fit_published(section, tissue, each, parameters, rng)
            own, energy = yield from within(start, stop, flying)
            confidence = min(confidence, max(energy / _FULL_ENERGY, UNCERTAIN))
            # The confidence was earned by the search's lines, which may have been cut shorter.
            course = np.concatenate([resample(line.points, 50) for line in own])
            searched = np.concatenate([each.candidate.points, each.points])
            if strays(course, searched, 1 / scale_of(each.to_section)):
                confidence = min(confidence, STRAYING)
        if finding.plane == "coronal":
            own = with_side(
                own, each.points.mean(axis=0) - (middle if chosen[1:] else tissue.box.centre)
            )
        lines += own
    return Fit(
        status_at(confidence, parameters),
        confidence,
        tissue.box,
        chosen[0].template.trained.number,
        lines,
        estimated_pixel_size=1 / scale_of(chosen[0].to_section) / zoom_of(atlas),
        plane=finding.plane,
    )


def rank(
    section: Section,
    tissue: Tissue,
    atlas: TrainedAtlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Ranking]:
    """By l alone, which is here 1 less the confidence in a plate's best fit."""
    finding = yield from search(section, tissue, atlas, parameters.changed(plate=None), rng)
    best = {each.template: each for each in reversed(finding.sightings)}
    matches = [
        PlateMatch(
            template.as_plate,
            each.place.cost if each.place else 1.0,
            1 - each.confidence,
            1.0,
            each.place.to_section if each.place else each.to_section,
            _roi(each).clipped(section.box),
        )
        for template, each in best.items()
    ]
    return Ranking(tissue.box, tuple(sorted(matches, key=lambda match: match.cost)))


def _fit_published(
    section: Section,
    tissue: Tissue,
    sighting: Sighting,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[tuple[tuple[CentreLine, ...], float]]:
    template, aligned = sighting.template, sighting.to_section
    step = GRID_UM * scale_of(aligned)
    box = _roi(sighting).clipped(section.box)
    stain = read_tissue(section, tissue, parameters.channel, box, step)
    sign = 1 if sighting.polarity == "bright" else -1
    stain = Patch(sign * stain.pixels, stain.box)
    candidate = Candidate.within(
        template.roi, template.as_plate, template.published, stain, aligned, parameters.published
    )
    chains = yield from fly(candidate, parameters.published, rng)
    return candidate.lines(chains), confidence_in(candidate.energies, chains, telling_length=1)


def _roi(sighting: Sighting) -> Box:
    return Box.around(transform(sighting.to_section, sighting.template.roi.corners))
