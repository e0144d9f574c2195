"""The default method: search until a candidate convinces the judge."""

import numpy as np

from swarmseg.atlas.plates import Atlas
from swarmseg.geometry import Box, scale_of
from swarmseg.images.section import Section
from swarmseg.jobs import Job, Progress, as_one_stage, within
from swarmseg.optimize.ring import ring_swarm
from swarmseg.sections.default.candidates import Candidate, find_candidates
from swarmseg.sections.default.judge import Judge, packaged_judge
from swarmseg.sections.default.searches import Clues, Search, searches
from swarmseg.sections.default.templates import Template, main_templates, ventral_templates
from swarmseg.sections.default.ventral import ventral_search
from swarmseg.sections.default.verdict import Verdict
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.registration import Registration, register_plates
from swarmseg.sections.results import CentreLine, Fit, Status
from swarmseg.sections.tissue import Tissue

_FOUND, _UNCERTAIN = 0.85, 0.2
# Whoever draws a region has seen a hippocampus there, and wants the best fit to it.
_UNCERTAIN_IN_A_REGION = 0.02
_REGISTRATION_PARTICLES, _REGISTRATION_ITERATIONS = 12, 40
_REGION_MARGIN = 0.1
_VENTRAL_FOUND = 0.7


def fit(
    section: Section,
    tissue: Tissue,
    atlas: Atlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Fit]:
    """Locate the hippocampus in one section."""
    judging = judge_section(section, tissue, atlas, parameters, rng, packaged_judge())
    verdict = yield from within(0, 0.9, judging)
    if verdict.confidence < (_UNCERTAIN_IN_A_REGION if parameters.region else _UNCERTAIN):
        return Fit(Status.NOT_FOUND, verdict.confidence, tissue.box)
    best = verdict.best
    ventral = yield from within(
        0.9, 1, _ventral_lines(section, best, verdict, atlas, parameters, rng)
    )
    return Fit(
        Status.FOUND if verdict.confidence >= _FOUND else Status.UNCERTAIN,
        verdict.confidence,
        tissue.box,
        parameters.plate or verdict.plate([plate.number for plate in atlas.plates if plate.roi]),
        best.centre_lines() + ventral,
        estimated_pixel_size=1 / scale_of(best.pose),
        plane=atlas.plane,
    )


def judge_section(
    section: Section,
    tissue: Tissue,
    atlas: Atlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
    judge: Judge,
) -> Job[Verdict]:
    """Hear the candidates of one search after another, until one convinces or none is left."""
    done = 0.1
    clues = yield from within(0, done, _gather_clues(section, tissue, atlas, parameters, rng))
    verdict, templates = Verdict(judge, clues), main_templates(atlas)
    if parameters.plate:
        templates = tuple(each for each in templates if abs(each.plate - parameters.plate) <= 0.5)
    for search in searches(clues) if templates else ():
        start, done = done, done + 0.8 * (1 - done)
        yield from within(start, done, _hear(section, search, templates, verdict, parameters, rng))
        if verdict.confidence >= _FOUND:
            break
    return verdict


def _gather_clues(
    section: Section,
    tissue: Tissue,
    atlas: Atlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Clues]:
    registrations: list[Registration] = []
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
        tissue,
        box,
        parameters.pixel_size or section.pixel_size,
        tuple(sorted(registrations, key=lambda each: each.cost)),
    )


def _hear(
    section: Section,
    search: Search,
    templates: tuple[Template, ...],
    verdict: Verdict,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[None]:
    finding = find_candidates(section, search, templates, parameters, rng)
    for candidate in (yield from within(0, 0.95, finding)):
        yield Progress("Weighing the fits", 0.95)
        if verdict.clues.admits(candidate.centre_lines()):
            verdict.hear(candidate)


def _ventral_lines(
    section: Section,
    dorsal: Candidate,
    verdict: Verdict,
    atlas: Atlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[tuple[CentreLine, ...]]:
    search = ventral_search(dorsal, atlas, verdict.clues.box)
    if search is None:
        return ()
    own = Verdict(verdict.judge, Clues(verdict.clues.tissue, search.box, search.pixel_sizes[0], ()))
    parameters = parameters.changed(polarity=dorsal.lead.ridges.polarity)
    hearing = _hear(section, search, ventral_templates(atlas), own, parameters, rng)
    yield from as_one_stage("Looking for a ventral part", hearing)
    return own.best.centre_lines() if own.confidence >= _VENTRAL_FOUND else ()
