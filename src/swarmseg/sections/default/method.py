"""The default method: search until a candidate convinces the judge."""

from collections.abc import Sequence

import numpy as np

from swarmseg.atlas.plates import Atlas
from swarmseg.geometry import scale_of
from swarmseg.images.section import Section
from swarmseg.jobs import Job, within
from swarmseg.sections.default.inquiry import open_inquiries
from swarmseg.sections.default.planes import Claim, strongest_claim
from swarmseg.sections.default.scene import Scene
from swarmseg.sections.default.ventral import ventral_lines
from swarmseg.sections.default.verdict import likeliest_plate, status_at
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.results import CentreLine, Fit, Status
from swarmseg.sections.sides import with_side
from swarmseg.sections.tissue import Tissue


def fit(
    section: Section,
    tissue: Tissue,
    atlases: Sequence[Atlas],
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Fit]:
    """Locate the hippocampus in one section, which is of one of these atlases' planes."""
    claim = yield from within(0, 0.9, claim_section(section, tissue, atlases, parameters, rng))
    atlas, verdict, confidence = claim.first.atlas, claim.first.verdict, claim.confidence
    if status_at(confidence, parameters) is Status.NOT_FOUND:
        return Fit(Status.NOT_FOUND, confidence, tissue.box)
    if parameters.plane not in ("auto", atlas.plane):
        return Fit(Status.NOT_FOUND, 0.0, tissue.box, plane=atlas.plane)
    lines: tuple[CentreLine, ...] = ()
    bests = [each.verdict.best for each in claim.hemispheres]
    middle = np.mean([best.points.mean(axis=0) for best in bests], axis=0)
    for each, best in zip(claim.hemispheres, bests, strict=True):
        own = best.centre_lines() + (
            yield from within(0.9, 1, ventral_lines(each, verdict.clues.box))
        )
        # In a section on its side, the poses of both hemispheres may lean the same way.
        lateral = best.points.mean(axis=0) - middle if bests[1:] else best.pose[:2, 0]
        lines += with_side(own, lateral) if atlas.has_hemispheres else own
    numbers = [plate.number for plate in atlas.plates if plate.roi]
    return Fit(
        status_at(confidence, parameters),
        confidence,
        tissue.box,
        parameters.plate or likeliest_plate([each.verdict for each in claim.hemispheres], numbers),
        lines,
        estimated_pixel_size=1 / scale_of(verdict.best.pose),
        plane=atlas.plane,
    )


def claim_section(
    section: Section,
    tissue: Tissue,
    atlases: Sequence[Atlas],
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Claim]:
    """The plane that explains the section best, with what it found."""
    opening = open_inquiries(Scene(section, parameters.channel), tissue, atlases, parameters, rng)
    inquiries = yield from within(0, 0.1, opening)
    return (yield from within(0.1, 1, strongest_claim(inquiries, parameters.plane)))
