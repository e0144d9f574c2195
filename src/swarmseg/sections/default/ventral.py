"""The ventral hippocampus, where it lies apart from the dorsal one.

Whether a section shows it, and how far below, depends on the tilt of the knife. So it has a search
of its own, and is reported only if it convinces on its own.
"""

from swarmseg.atlas.plates import Atlas
from swarmseg.geometry import Box, scale_of, transform
from swarmseg.sections.default.candidates import Candidate
from swarmseg.sections.default.searches import Search, near
from swarmseg.sections.default.templates import main_templates, ventral_templates

_PLATES_BEYOND = 2
_REACH_UM = 1900.0


def ventral_search(dorsal: Candidate, atlas: Atlas, frame: Box) -> Search | None:
    """Where to look below a fit, if its plate or one near it has a separate ventral part."""
    own = dorsal.lead.template
    nearest = min(
        ventral_templates(atlas), key=lambda each: abs(each.plate - own.plate), default=None
    )
    if nearest is None or own.is_joined or abs(nearest.plate - own.plate) > _PLATES_BEYOND:
        return None
    pixel_size = 1 / scale_of(dorsal.pose)
    above = next(each for each in main_templates(atlas) if each.plate == nearest.plate)
    x, y = centre = transform(dorsal.pose, nearest.centre - above.centre)
    if not frame.contains(centre):
        return None
    box = Box(x, y, x, y).grown(_REACH_UM / pixel_size).clipped(frame)
    return Search(box, (pixel_size,), near(dorsal.pose))
