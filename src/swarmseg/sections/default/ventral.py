"""The ventral hippocampus, where it lies apart from the dorsal one.

Whether a section shows it, and how far below, depends on the tilt of the knife. So it has a search
of its own, and is reported only if it convinces on its own.
"""

from swarmseg.geometry import Box, scale_of, transform
from swarmseg.jobs import Job, as_one_stage
from swarmseg.sections.default.inquiry import Inquiry
from swarmseg.sections.default.searches import Clues, Search, near
from swarmseg.sections.default.templates import main_templates, ventral_templates
from swarmseg.sections.results import CentreLine

_PLATES_BEYOND = 2
_REACH_UM = 1900.0
_FOUND = 0.7


def ventral_lines(dorsal: Inquiry, frame: Box) -> Job[tuple[CentreLine, ...]]:
    """Look below a fit, if its plate or one near it has a separate ventral part."""
    if dorsal.atlas.has_hemispheres:
        # There it lies apart only as specks, which the judge cannot tell from a fold.
        return ()
    best, templates = dorsal.verdict.best, ventral_templates(dorsal.atlas)
    own = best.lead.template
    nearest = min(templates, key=lambda each: abs(each.plate - own.plate), default=None)
    if nearest is None or own.is_joined or abs(nearest.plate - own.plate) > _PLATES_BEYOND:
        return ()
    pixel_size = 1 / scale_of(best.pose)
    above = next(each for each in main_templates(dorsal.atlas) if each.plate == nearest.plate)
    x, y = centre = transform(best.pose, nearest.centre - above.centre)
    if not frame.contains(centre):
        return ()
    box = Box(x, y, x, y).grown(_REACH_UM / pixel_size).clipped(frame)
    clues = Clues(dorsal.verdict.clues.tissue, box, pixel_size, ())
    inquiry = dorsal.follow_up(clues, Search(box, (pixel_size,), near(best.pose)), templates)
    yield from as_one_stage("Looking for a ventral part", inquiry.search_further())
    return inquiry.verdict.best.centre_lines() if inquiry.verdict.confidence >= _FOUND else ()
