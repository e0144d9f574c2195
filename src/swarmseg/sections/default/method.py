"""The default method: search until a candidate convinces the judge."""

import numpy as np

from swarmseg.atlas.plates import Atlas
from swarmseg.geometry import Box, scale_of
from swarmseg.images.section import Section
from swarmseg.jobs import Job, within
from swarmseg.optimize.ring import ring_swarm
from swarmseg.sections.default.candidates import Candidate, find_candidates
from swarmseg.sections.default.evidence import evidence
from swarmseg.sections.default.judge import packaged_judge
from swarmseg.sections.default.searches import Clues, searches
from swarmseg.sections.default.templates import main_templates
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.registration import register_plates
from swarmseg.sections.results import Fit, Status
from swarmseg.sections.tissue import Tissue

_FOUND, _UNCERTAIN = 0.75, 0.15
_REGISTRATION_PARTICLES, _REGISTRATION_ITERATIONS = 10, 25
_REGION_MARGIN = 0.1


def fit(
    section: Section,
    tissue: Tissue,
    atlas: Atlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Fit]:
    """Locate the hippocampus in one section."""
    templates = main_templates(atlas)
    if parameters.plate:
        templates = tuple(each for each in templates if abs(each.plate - parameters.plate) <= 0.5)
    if not templates:
        return Fit(Status.NOT_FOUND, 0.0, tissue.box)
    clues = yield from within(0, 0.1, gather_clues(section, tissue, atlas, parameters, rng))

    judge, done = packaged_judge(), 0.1
    scores: dict[Candidate, float] = {}
    for search in searches(clues):
        finding = find_candidates(section, search, templates, parameters, rng)
        start, done = done, done + 0.7 * (0.9 - done)
        for candidate in (yield from within(start, done, finding)):
            scores[candidate] = judge.score(evidence(candidate, clues))
        confidence = judge.confidence(max(scores.values()))
        if confidence >= _FOUND:
            break
    if confidence < _UNCERTAIN:
        return Fit(Status.NOT_FOUND, confidence, tissue.box)
    best = max(scores, key=scores.__getitem__)
    return Fit(
        Status.FOUND if confidence >= _FOUND else Status.UNCERTAIN,
        confidence,
        tissue.box,
        parameters.plate or round(best.lead.template.plate),
        best.centre_lines(),
        estimated_pixel_size=1 / scale_of(best.pose),
    )


def gather_clues(
    section: Section,
    tissue: Tissue,
    atlas: Atlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Clues]:
    registrations = []
    if tissue.has_outline:
        registrations += yield from register_plates(
            tissue,
            atlas.plates,
            ring_swarm,
            rng,
            particles=_REGISTRATION_PARTICLES,
            iterations=_REGISTRATION_ITERATIONS,
        )
    box = Box(*parameters.region) if parameters.region else tissue.box
    if parameters.region:
        box = box.grown(_REGION_MARGIN * max(box.width, box.height)).clipped(section.box)
    return Clues(
        box,
        parameters.pixel_size or section.pixel_size,
        tuple(sorted(registrations, key=lambda each: each.cost)),
    )
