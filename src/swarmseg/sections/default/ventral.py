"""The ventral hippocampus, where it lies apart from the dorsal one.

Whether a section shows it, and how far below, depends on the tilt of the knife. So it has a search
of its own, and is reported only if it convinces on its own.
"""

from swarmseg.geometry import Box, scale_of, transform
from swarmseg.jobs import Job, as_one_stage
from swarmseg.sections.default.inquiry import Inquiry
from swarmseg.sections.default.searches import Clues, Search, near
from swarmseg.sections.default.templates import STEP_UM, main_templates, ventral_templates
from swarmseg.sections.results import CentreLine

_SAGITTAL, _CORONAL = (2, 1900.0), (1, 1100.0)
"""How many plates away a ventral part may show, and how far from its place in µm.

In a coronal section the third ventricle lies near by, and may look like one.
"""
_FOUND = 0.7
_SPECK_UM = 1200.0
"""The ventral part first shows in coronal sections as specks, which any fold would pass for."""


def ventral_lines(dorsal: Inquiry, frame: Box) -> Job[tuple[CentreLine, ...]]:
    """Look below a fit, if its plate or one near it has a separate ventral part."""
    best, templates = dorsal.verdict.best, ventral_templates(dorsal.atlas)
    own = best.lead.template
    plates_beyond, reach = _CORONAL if own.is_coronal else _SAGITTAL
    if own.is_coronal:
        templates = tuple(each for each in templates if len(each.points) * STEP_UM > _SPECK_UM)
    nearest = min(templates, key=lambda each: abs(each.plate - own.plate), default=None)
    if nearest is None or own.is_joined or abs(nearest.plate - own.plate) > plates_beyond:
        return ()
    pixel_size = 1 / scale_of(best.pose)
    above = next(each for each in main_templates(dorsal.atlas) if each.plate == nearest.plate)
    x, y = centre = transform(best.pose, nearest.centre - above.centre)
    if not frame.contains(centre):
        return ()
    box = Box(x, y, x, y).grown(reach / pixel_size).clipped(frame)
    clues = Clues(dorsal.verdict.clues.tissue, box, pixel_size, ())
    inquiry = dorsal.follow_up(clues, Search(box, (pixel_size,), near(best.pose)), templates)
    yield from as_one_stage("Looking for a ventral part", inquiry.search_further())
    return inquiry.verdict.best.centre_lines() if inquiry.verdict.confidence >= _FOUND else ()
