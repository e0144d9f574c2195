"""Fit a user's own SP and SG with all that the default method knows of the hippocampus.

The templates are laid on Allen's plates in place of Allen's own. The silhouettes, the judge and the
search for the other hemisphere then serve them too, and the other plane competes as usual.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from swarmseg.atlas.packaged import PLANES, load_atlas
from swarmseg.atlas.plates import Curve
from swarmseg.atlas.superposing import superposed
from swarmseg.atlas.tracings import Stroke, Tracing
from swarmseg.atlas.trained import TrainedAtlas
from swarmseg.geometry import Array, Box, affine, scale_of, transform
from swarmseg.images.section import Section
from swarmseg.jobs import Job, as_one_stage, within
from swarmseg.sections.default.inquiry import Inquiry, open_inquiries
from swarmseg.sections.default.planes import strongest_claim
from swarmseg.sections.default.searches import Search, near
from swarmseg.sections.default.templates import Template, main_templates
from swarmseg.sections.default.verdict import FOUND
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.tissue import Tissue
from swarmseg.sections.trained.confidence import STRAYING, Sighting, strays
from swarmseg.sections.trained.depths import SceneAtDepth
from swarmseg.sections.trained.search import Finding, fitted_templates
from swarmseg.sections.trained.templates import TrainedTemplate, templates_of

_MOST_MISFIT = 0.35
_MOST_SIZE_RATIO = 1.5
_REACH_UM = 1100.0
_BETWEEN_BRAINS = 0.35
"""A further share of the usual variance, since a study is often of one brain or one stain."""


@dataclass(frozen=True, eq=False, kw_only=True)
class _LaidTemplate(Template):
    """Turned and moved onto a plate, with the size and the modes that it was trained to."""

    own: TrainedTemplate
    to_plate: Array

    @cached_property
    def _lines(self) -> list[Array]:
        return self.own.split(transform(self.to_plate, self.own.points + self.own.centre))

    @cached_property
    def covariance(self) -> Array:
        return self.own.covariance + _BETWEEN_BRAINS * super().covariance


def is_hippocampus(atlas: TrainedAtlas) -> bool:
    """Whether each plate is a mouse's SP and SG, by its names, shape and size."""
    return all(any(_laid(each, p) for p in _planes(atlas)) for each in templates_of(atlas))


def search_hippocampus(
    section: Section,
    tissue: Tissue,
    atlas: TrainedAtlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Finding]:
    templates = fitted_templates(atlas, parameters)
    parameters = parameters.changed(plate=None)
    scene = SceneAtDepth(section, parameters.channel, tissue, ())
    opening = open_inquiries(scene, tissue, list(map(load_atlas, PLANES)), parameters, rng)
    inquiries = yield from within(0, 0.1, opening)
    for plane, inquiry in zip(PLANES, inquiries, strict=True):
        laid = tuple(filter(None, (_laid(each, plane) for each in templates)))
        if laid and plane in _planes(atlas):
            inquiry.templates = laid
    claim = yield from within(0.1, 0.9, strongest_claim(inquiries, atlas.plane or parameters.plane))
    plane = claim.first.atlas.plane
    chosen = [
        Sighting(best, template.own, None, scene)
        for best in (each.verdict.best for each in claim.hemispheres if each.verdict.scores)
        if isinstance(template := best.lead.template, _LaidTemplate)
    ]
    if not chosen or parameters.plane not in ("auto", plane):
        return Finding([], [], 0.0, plane)
    confidence = claim.confidence
    for each in claim.hemispheres:
        if confidence >= FOUND and (yield from within(0.9, 1, _is_outdone(each))):
            confidence = STRAYING
    return Finding(chosen, chosen, confidence, plane)


def _is_outdone(inquiry: Inquiry) -> Job[bool]:
    """Whether one of Allen's plates fits better there, along another course.

    The judge takes for granted that every level has competed. A template of the wrong level
    convinces it too, although it leaves the layer where that runs on further.
    """
    ours, clues = inquiry.verdict.best, inquiry.verdict.clues
    pixel_size = 1 / scale_of(ours.pose)
    box = Box.around(ours.points).grown(_REACH_UM / pixel_size).clipped(clues.box)
    search = Search(box, (pixel_size,), near(ours.pose))
    rival = inquiry.follow_up(clues, search, main_templates(inquiry.atlas))
    yield from as_one_stage("Comparing with Allen's plates", rival.search_further())
    if rival.verdict.log_odds <= inquiry.verdict.log_odds:
        return False
    return strays(ours.points, rival.verdict.best.points, pixel_size)


def _planes(atlas: TrainedAtlas) -> tuple[str, ...]:
    return (atlas.plane,) if atlas.plane else tuple(PLANES)


@lru_cache(maxsize=64)
def _laid(own: TrainedTemplate, plane: str) -> _LaidTemplate | None:
    """On the plate of its own number, or else on the one most like it."""
    traced = _tracing(own.curves)
    if set(traced.names) != {"SP", "SG"}:
        return None
    pairs = {
        each: superposed([drawn, traced])
        for each in main_templates(load_atlas(plane))
        if (drawn := _tracing(each.curves)).names == traced.names
    }
    misfits = {each: theirs.misfit + ours.misfit for each, (theirs, ours) in pairs.items()}
    alike = [each for each in pairs if misfits[each] < _MOST_MISFIT]
    if not alike:
        return None
    allen = min(alike, key=lambda each: (each.plate != own.plate, misfits[each]))
    theirs, ours = pairs[allen]
    to_plate = np.linalg.inv(theirs.to_common) @ ours.to_common
    if not 1 / _MOST_SIZE_RATIO < (size := scale_of(to_plate)) < _MOST_SIZE_RATIO:
        return None
    to_plate = affine(to_plate[:2, :2] / size, own.centre, transform(to_plate, own.centre))
    curves = tuple(
        replace(each, points=transform(to_plate, each.points), part=allen.curves[0].part)
        for each in own.curves
    )
    return _LaidTemplate(allen.plate, curves, allen.is_coronal, own=own, to_plate=to_plate)


def _tracing(curves: Iterable[Curve]) -> Tracing:
    return Tracing("", tuple(Stroke(each.layer, each.points) for each in curves))
