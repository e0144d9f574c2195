"""The searches for one hippocampus of one atlas, heard one at a time."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from swarmseg.atlas.plates import Atlas
from swarmseg.geometry import scale_of
from swarmseg.jobs import Job, Progress, within
from swarmseg.optimize.ring import ring_swarm
from swarmseg.sections.default.candidates import Candidate, find_candidates
from swarmseg.sections.default.judge import Judge, packaged_judge
from swarmseg.sections.default.scene import Scene
from swarmseg.sections.default.searches import Clues, Search, at_a_scale, searched_box, searches
from swarmseg.sections.default.templates import Template, main_templates
from swarmseg.sections.default.verdict import Verdict
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.registration import Registration, register_plates
from swarmseg.sections.tissue import Tissue

_REGISTRATION_PARTICLES, _REGISTRATION_ITERATIONS = 12, 40
_CLEARLY_CORONAL = 0.04
_FEW_TEMPLATES = 12
# Coronal silhouettes change slowly. Those of other levels serve only to speak against a fit.
_EVERY_CORONAL, _EVERY_OTHER_LEVEL = 3, 6


class Inquiry:
    def __init__(
        self,
        scene: Scene,
        atlas: Atlas,
        verdict: Verdict,
        templates: tuple[Template, ...],
        searches: Iterable[Search],
        parameters: LocateParameters,
        rng: np.random.Generator,
    ) -> None:
        self.scene, self.atlas, self.verdict, self.templates = scene, atlas, verdict, templates
        self.parameters, self._rng = parameters, rng
        self.pending = list(searches) if templates else []

    def search_further(self) -> Job[None]:
        search = self.pending.pop(0)
        # Every other coronal plate is enough to find the place. Bending does the rest.
        is_thinned = self.atlas.has_hemispheres and len(self.templates) > _FEW_TEMPLATES
        templates = self.templates[1::2] if is_thinned else self.templates
        finding = find_candidates(self.scene, search, templates, self.parameters, self._rng)
        for candidate in (yield from within(0, 0.95, finding)):
            yield Progress("Weighing the fits", 0.95)
            if self.verdict.clues.admits(candidate.centre_lines()):
                self.verdict.hear(candidate)

    def narrow_to(self, found: Candidate) -> None:
        """Search only at the scale and in the polarity of another plane's convincing fit."""
        self.parameters = self.parameters.changed(polarity=found.lead.ridges.polarity)
        self.pending = [at_a_scale(self.verdict.clues.box, 1 / scale_of(found.pose))]

    def follow_up(self, clues: Clues, search: Search, templates: tuple[Template, ...]) -> Inquiry:
        """An inquiry into what should lie near the best fit, stained as that is."""
        parameters = self.parameters.changed(polarity=self.verdict.best.lead.ridges.polarity)
        verdict = replace(self.verdict, clues=clues, scores={})
        return Inquiry(self.scene, self.atlas, verdict, templates, [search], parameters, self._rng)


def open_inquiries(
    scene: Scene,
    tissue: Tissue,
    atlases: Sequence[Atlas],
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[list[Inquiry]]:
    """One for each atlas, before its plane's packaged judge."""
    inquiries = []
    for index, atlas in enumerate(atlases):
        # A generator of its own keeps a plane's result free of the other plane.
        judge = packaged_judge(atlas.plane)
        opening = open_inquiry(scene, tissue, atlas, parameters, deepcopy(rng), judge)
        start, stop = index / len(atlases), (index + 1) / len(atlases)
        inquiries.append((yield from within(start, stop, opening)))
    return inquiries


def open_inquiry(
    scene: Scene,
    tissue: Tissue,
    atlas: Atlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
    judge: Judge,
) -> Job[Inquiry]:
    """Gather the clues to where the hippocampus lies, if the section is of this atlas's plane."""
    section = scene.section
    registrations = (yield from _register(tissue, atlas, rng)) if tissue.has_outline else ()
    if tissue.remnant and atlas.has_hemispheres:
        halves = yield from _register(tissue.remnant, atlas, rng)
        if halves[0].cost < _CLEARLY_CORONAL:
            tissue, registrations = replace(tissue.remnant, has_outline=True), halves
    box = searched_box(section.box, tissue, parameters)
    clues = Clues(tissue, box, parameters.pixel_size or section.pixel_size, registrations)
    templates = main_templates(atlas)
    if parameters.plate:
        templates = tuple(each for each in templates if abs(each.plate - parameters.plate) <= 0.5)
    verdict = Verdict(judge, clues)
    return Inquiry(scene, atlas, verdict, templates, searches(clues), parameters, rng)


def _register(
    tissue: Tissue, atlas: Atlas, rng: np.random.Generator
) -> Job[tuple[Registration, ...]]:
    """Best first. A coronal section is taken for a whole or for a half, whichever fits better."""
    plates = atlas.plates
    if atlas.has_hemispheres:
        halves = [plate for plate in plates if plate.roi][::_EVERY_CORONAL]
        others = [plate for plate in plates[::_EVERY_OTHER_LEVEL] if not plate.roi]
        plates = (*halves, *(plate.doubled for plate in halves + others))
    registering = register_plates(
        tissue,
        plates,
        ring_swarm,
        rng,
        particles=_REGISTRATION_PARTICLES,
        iterations=_REGISTRATION_ITERATIONS,
    )
    ranked = sorted((yield from registering), key=lambda each: each.cost)
    return tuple(each for each in ranked if each.plate.is_doubled == ranked[0].plate.is_doubled)
