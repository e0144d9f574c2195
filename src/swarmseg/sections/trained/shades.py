"""Whether a band holds more stain than its surroundings, or less.

That holds alike in bright field and fluorescence, where dark and bright change places.
"""

from collections.abc import Sequence

import numpy as np

from swarmseg.geometry import Array, Box, arc_lengths, curve_through, normals, transform
from swarmseg.images.section import Patch, Section
from swarmseg.sections.default.sampling import pixels_at
from swarmseg.sections.roi import layer_sign, resampled
from swarmseg.sections.stain import read_stain
from swarmseg.sections.tissue import Tissue

_SECTION_UM = 10_000
_BESIDE = np.array([0.03, 0.05, 0.08])
"""Where the surroundings are sampled, as shares of a band's length."""


def polarity_of(shade: str, section: Section, tissue: Tissue, channel: str | None) -> str:
    """`auto` unless the glass around the section shows which way the stain goes."""
    if shade == "either" or not tissue.has_outline:
        return "auto"
    sign = _stain_sign(section, tissue, channel) * (1 if shade == "denser" else -1)
    return {1: "bright", -1: "dark", 0: "auto"}[sign]


def shade_along(
    lines: Sequence[Array], section: Section, tissue: Tissue, channel: str | None
) -> str | None:
    """Of traced bands, in a section that has an outline."""
    line = curve_through(max(lines, key=lambda each: arc_lengths(each)[-1]))
    reach = _BESIDE * arc_lengths(line)[-1]
    box = Box.around(line).grown(reach[-1]).clipped(section.box)
    stain = read_stain(section, channel, box, reach[0] / 3)
    across = line[:, None] + np.array([0, *reach, *-reach])[:, None] * normals(line)[:, None]
    values = pixels_at(stain.pixels, transform(np.linalg.inv(stain.to_section), across))
    middle, *beside = np.median(values, axis=0)
    sign = np.sign(middle - np.median(beside)) * _stain_sign(section, tissue, channel)
    return {1: "denser", -1: "paler"}.get(sign)


def _stain_sign(section: Section, tissue: Tissue, channel: str | None) -> int:
    """1 if stain is bright, -1 if dark, or 0 if the glass and the fine detail disagree.

    They do where the glass was painted black.
    """
    stain = read_stain(section, channel, tissue.box, tissue.box.width / tissue.mask.shape[1])
    pixels = resampled(stain, tissue.to_section, tissue.mask.shape)
    by_glass = 1 if np.nanmedian(pixels[tissue.mask]) > np.nanmedian(pixels[~tissue.mask]) else -1
    on_tissue = Patch(np.where(tissue.mask, pixels, np.nan), tissue.box)
    pixel_size = _SECTION_UM / max(tissue.box.width, tissue.box.height)
    return by_glass if by_glass < 0 or layer_sign(on_tissue, pixel_size, "auto") > 0 else 0
