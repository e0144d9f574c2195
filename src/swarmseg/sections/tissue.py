"""Find the sections in an image, each as a coarse silhouette."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from swarmseg.geometry import Array, Box, affine, transform
from swarmseg.images.section import Patch, Section
from swarmseg.sections.foreground import foreground, scanned_field
from swarmseg.sections.masks import depths, filled, is_right_angled, rim_of
from swarmseg.sections.pieces import label_sections, solid
from swarmseg.sections.stain import read_stain

_OVERVIEW_PIXELS = 50_000
_MOST_PIXELS = 1_500_000
_LEAST_DEPTH = 24
"""The radius in pixels of the largest disc inside a section that is resolved well enough."""
_MOST_CUT = 0.2
"""The share of an outline that may lie along the frame."""
_LEAST_PLUMPNESS = 0.14
"""The share of a section's area that the largest disc inside it covers. Cell layers have less."""
_LEAST_SHARE = 0.5
"""The share of the foreground that lies in sections. In a crop it is strewn about."""


@dataclass(frozen=True, eq=False)
class Tissue:
    """One section of an image."""

    mask: Array
    """Which pixels of a coarse grid over `box` are tissue."""
    to_section: Array
    """The affine map from the mask's pixels to the image's."""
    has_outline: bool
    """False if the frame cuts off so much that the silhouette says nothing."""
    remnant: Tissue | None = None
    """What the frame has left of a section. It may be a coronal one, cut at its midline."""

    @property
    def box(self) -> Box:
        """Where the section lies in the image."""
        return Box.around(transform(self.to_section, np.array([(0, 0), self.mask.shape[::-1]])))


def find_tissue(section: Section, channel: str | None = None) -> tuple[Tissue, ...]:
    """The sections in an image, in reading order.

    A crop or a blank image gives one `Tissue` that spans the frame and has no outline.
    """
    area = section.box.width * section.box.height
    step = max(1.0, np.sqrt(area / _OVERVIEW_PIXELS))
    slide = _Slide.of(read_stain(section, channel, step=step))
    finer = max(1.0, np.sqrt(area / _MOST_PIXELS), step * slide.depth.max() / (1.5 * _LEAST_DEPTH))
    if 0 < slide.depth.max() < _LEAST_DEPTH and finer < step:
        slide = _Slide.of(read_stain(section, channel, step=finer))
    sections = slide.sections()
    # A crop may hold a cut cerebrum and a cut cerebellum, but no third body of that size.
    if len(sections) < 3 and not any(tissue.has_outline for tissue in sections):
        remnant = max(sections, key=lambda tissue: tissue.mask.sum(), default=None)
        return (Tissue(slide.field, slide.to_section, has_outline=False, remnant=remnant),)
    return _in_reading_order(sections)


@dataclass(frozen=True, eq=False)
class _Slide:
    """An overview of an image, as masks."""

    to_section: Array
    field: Array
    mask: Array
    depth: Array

    @classmethod
    def of(cls, overview: Patch) -> _Slide:
        field = scanned_field(overview.pixels)
        mask = solid(foreground(overview.pixels, field))
        return cls(overview.to_section, field, mask, depths(mask))

    def sections(self) -> list[Tissue]:
        if not self.mask.any():
            return []
        labels = label_sections(self.mask, self.depth)
        frame = rim_of(self.field)
        sections = []
        for label, window in enumerate(ndimage.find_objects(labels), 1):
            if window is None:
                continue
            mask = filled(labels[window] == label)
            outline = rim_of(mask)
            plumpness = np.pi * depths(mask).max() ** 2 / mask.sum()
            if plumpness > _LEAST_PLUMPNESS and not is_right_angled(np.pad(mask, 4)):
                corner = affine(np.eye(2), target=(window[1].start, window[0].start))
                has_outline = bool(frame[window][outline].mean() < _MOST_CUT)
                sections.append(Tissue(mask, self.to_section @ corner, has_outline))
        covered = sum(tissue.mask.sum() for tissue in sections)
        return sections if covered > _LEAST_SHARE * self.mask.sum() else []


def _in_reading_order(sections: list[Tissue]) -> tuple[Tissue, ...]:
    """Row by row from the top, each from the left. Rows may be ragged or slope."""
    rows: list[list[Tissue]] = []
    for tissue in sorted(sections, key=lambda tissue: tissue.box.centre[0]):
        offsets = [abs(tissue.box.centre[1] - row[-1].box.centre[1]) for row in rows]
        nearest = rows[np.argmin(offsets)] if rows else None
        if nearest and min(offsets) < (tissue.box.height + nearest[-1].box.height) / 3.5:
            nearest.append(tissue)
        else:
            rows.append([tissue])
    rows.sort(key=lambda row: np.mean([tissue.box.centre[1] for tissue in row]))
    return tuple(tissue for row in rows for tissue in row)
