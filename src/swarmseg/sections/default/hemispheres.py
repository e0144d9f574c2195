"""The other hippocampus of a coronal section: the first one's mirror image, more or less.

A knife that is not square to the brain cuts the two at different levels, so each has its own fit.
"""

from dataclasses import replace

import numpy as np

from swarmseg.atlas.plates import MIRROR
from swarmseg.geometry import Array, Box, affine, scale_of, transform
from swarmseg.jobs import Job, within
from swarmseg.sections.default.candidates import Candidate
from swarmseg.sections.default.inquiry import Inquiry
from swarmseg.sections.default.searches import Clues, Search, near
from swarmseg.sections.stain import read_stain

_LEVELS_APART = 4
_SURE = 0.97
_REACH_UM = 1100.0
_LEAST_IN_FRAME = 0.5
_TEXTURE_UM = 40.0
_BARE = 0.3
"""Glass has less than this share of the texture that the first hippocampus has."""


def find_twin(first: Inquiry) -> Job[Inquiry | None]:
    """None if the other hippocampus would lie off the tissue, or outside the frame or region.

    If it is the clearer of the two, the first is sought again as its mirror image.
    """
    twin = _twin_inquiry(first, first.verdict.best)
    if not twin:
        return None
    yield from within(0, 0.6, twin.search_further())
    is_clearer = first.verdict.confidence < min(_SURE, twin.verdict.confidence)
    if is_clearer and (again := _twin_inquiry(first, twin.verdict.best)):
        yield from within(0.6, 1, again.search_further())
        first.verdict.scores.update(again.verdict.scores)
    return twin


def _twin_inquiry(first: Inquiry, best: Candidate) -> Inquiry | None:
    clues = first.verdict.clues
    if not first.atlas.has_hemispheres or (clues.registrations and not clues.is_whole):
        return None
    template, pixel_size = best.lead.template, 1 / scale_of(best.pose)
    pose = _reflection(best, clues) @ best.pose
    points = transform(pose, template.points)
    if clues.box.contains(points).mean() < _LEAST_IN_FRAME:
        return None
    if _texture(first, points, pixel_size) < _BARE * _texture(first, best.points, pixel_size):
        return None
    box = Box.around(points).grown(_REACH_UM / pixel_size).clipped(clues.box)
    templates = tuple(t for t in first.templates if abs(t.plate - template.plate) <= _LEVELS_APART)
    clues = replace(clues, box=box, given_pixel_size=pixel_size, taken=best.points)
    return first.follow_up(clues, Search(box, (pixel_size,), near(pose)), templates)


def _reflection(best: Candidate, clues: Clues) -> Array:
    """About the silhouette's midline, or else about the one that the fit implies."""
    if clues.registrations:
        to_section = clues.registration(best.lead.template.plate).to_section
    else:
        left, _, right = np.linalg.svd(best.pose[:2, :2])
        linear = scale_of(best.pose) * left @ right
        to_section = affine(linear, best.lead.template.centre, best.pose[:2, 2])
    return to_section @ MIRROR @ np.linalg.inv(to_section)


def _texture(first: Inquiry, points: Array, pixel_size: float) -> float:
    scene, box = first.scene, Box.around(points).clipped(first.verdict.clues.box)
    pixels = read_stain(scene.section, scene.channel, box, _TEXTURE_UM / pixel_size).pixels
    return float(np.median(np.abs(np.diff(pixels)))) if pixels.shape[1] > 1 else 0.0
