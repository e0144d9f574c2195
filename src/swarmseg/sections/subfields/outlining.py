"""From a fit, or its correction, to a band for each of its lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from scipy import ndimage

from swarmseg.atlas.plates import Atlas
from swarmseg.geometry import Array, Box, arc_lengths, normals, resample_every
from swarmseg.images.section import Patch, Section
from swarmseg.sections.results import CentreLine, Fit, box_around
from swarmseg.sections.subfields.bands import Band
from swarmseg.sections.subfields.boundaries import ALONG_UM, OFFSETS, find_boundaries
from swarmseg.sections.subfields.fields import fields_along, in_order
from swarmseg.sections.subfields.matching import Match, likely_curves, match

_TYPICAL_PLATES = {"sagittal": 12, "coronal": 73}
_STAIN_UM = 5.0
_LINE_BLUR_UM = 15.0
_SHORTEST_UM = 5 * ALONG_UM
_NEARER = 0.98
"""Just under 1, so that a line's own neighbouring points do not stop its normals."""


def surroundings(section: Section, fit: Fit, um_per_px: float) -> Patch:
    """As much of the image as `outline` looks at, and as finely."""
    box = box_around(fit.lines).grown(OFFSETS[-1] / um_per_px)
    return section.read(box, _STAIN_UM / um_per_px)


def outline(
    stain: Patch, frame: Box, fit: Fit, atlas: Atlas, um_per_px: float
) -> tuple[tuple[Band, ...], bool]:
    """The bands, and whether the layers are darker than the neuropil.

    `stain` is the grey picture of the `surroundings`, and `frame` is the whole image's.
    `um_per_px` may be an estimate: it sets the scale of the search, and no measured size.
    """
    lines = [
        _even(line, um_per_px) for line in fit.lines if _length(line) * um_per_px > _SHORTEST_UM
    ]
    if not lines:
        return (), False
    layers = np.concatenate([line.points for line in lines])
    plate = fit.plate or _TYPICAL_PLATES[atlas.plane]
    drafts = [
        _draft(line, matched, layers, um_per_px)
        for group in _hippocampi(lines)
        for line, matched in zip(group, match(group, atlas, plate, um_per_px, frame), strict=True)
    ]
    pictures = [sample(stain, band.at(OFFSETS[:, None] / um_per_px)) for band in drafts]
    sign = 1 if sum(map(_prominence, pictures)) >= 0 else -1
    bands = []
    for band, picture in zip(drafts, pictures, strict=True):
        edges, is_seen = find_boundaries(
            sign * picture, band.reach * um_per_px, band.edges[1] * um_per_px
        )
        bands.append(replace(band, edges=np.clip(edges / um_per_px, *band.reach), is_seen=is_seen))
    return tuple(bands), sign < 0


def atlas_pixel_size(fit: Fit, atlas: Atlas) -> float:
    """The side of a pixel in µm, if the hippocampus were as large as the atlas's."""
    if estimate := fit.estimated_pixel_size or fit.automatic.estimated_pixel_size:
        return estimate
    lines = next(_hippocampi(fit.lines))
    curves, *_ = likely_curves(atlas, fit.plate or _TYPICAL_PLATES[atlas.plane], lines).values()
    layers = {line.layer for line in lines}
    expected = sum(arc_lengths(curve.points)[-1] for curve in curves if curve.layer in layers)
    return float(expected / max(1.0, sum(map(_length, lines))))


def sample(patch: Patch, points: Array) -> Array:
    """A grey patch at (..., 2) points of its section, NaN outside it."""
    rows, columns = patch.pixels.shape
    x, y = np.moveaxis((points - patch.box[:2]) / (patch.box.width, patch.box.height), -1, 0)
    at = y * rows - 0.5, x * columns - 0.5
    values = ndimage.map_coordinates(patch.pixels, at, order=1, mode="nearest")
    return np.where(patch.box.contains(points), values, np.nan)


def _length(line: CentreLine) -> float:
    return float(arc_lengths(line.points)[-1])


def _even(line: CentreLine, um_per_px: float) -> CentreLine:
    """At even steps, and without the corners at which normals would cross."""
    step, margin = ALONG_UM / um_per_px, 8
    padded = np.pad(
        resample_every(line.points, step), ((margin, margin), (0, 0)), "reflect", reflect_type="odd"
    )
    smooth = ndimage.gaussian_filter1d(padded, _LINE_BLUR_UM / ALONG_UM, axis=0)[margin:-margin]
    return replace(line, points=resample_every(smooth, step))


def _hippocampi(lines: Sequence[CentreLine]) -> Iterator[list[CentreLine]]:
    """For each side in turn: the dorsal or whole one, and then the ventral one."""
    for key in product(dict.fromkeys(line.side for line in lines), (False, True)):
        if group := [line for line in lines if (line.side, line.part == "ventral") == key]:
            yield group


def _draft(line: CentreLine, matched: Match, layers: Array, um_per_px: float) -> Band:
    """A band of the atlas's width, that runs the atlas's way."""
    centre, nearest, curve = line.points, matched.nearest, matched.curve
    if np.cov(nearest, np.arange(len(nearest)))[0, 1] < 0:
        centre, nearest = centre[::-1], nearest[::-1]
    nearest = in_order(nearest)
    to_middle = curve.points.mean(axis=0) - curve.points
    curls_right = (normals(curve.points) * to_middle).sum() > 0
    inwards = normals(centre) * (1 if curls_right != matched.is_mirrored else -1)
    half_widths = ndimage.gaussian_filter1d(curve.half_widths[nearest], 5, mode="nearest")
    return Band(
        line.layer,
        line.part,
        line.side,
        centre,
        inwards,
        np.array([-half_widths, half_widths]) / um_per_px,
        _reach(centre, inwards, layers, um_per_px),
        np.zeros(len(centre), bool),
        *fields_along(centre, curve, nearest),
    )


def _reach(centre: Array, inwards: Array, layers: Array, um_per_px: float) -> Array:
    """How far each normal runs, both ways, before some other point of a layer is nearer."""
    farthest = 2 * OFFSETS[-1] / um_per_px
    x, y = layers[:, 0] - centre[:, :1], layers[:, 1] - centre[:, 1:]
    ahead, squares = x * inwards[:, :1] + y * inwards[:, 1:], x**2 + y**2
    # The smaller root t of |t·normal - (x, y)| = _NEARER·t.
    with np.errstate(invalid="ignore"):
        runs = squares / (abs(ahead) + np.sqrt(ahead**2 - (1 - _NEARER**2) * squares))
    runs = np.fmin(runs, farthest)
    return np.array(
        [sign * runs.min(axis=1, where=sign * ahead > 0, initial=farthest) for sign in (-1, 1)]
    )


def _prominence(picture: Array) -> float:
    """How much brighter the middle of a straightened layer is than its sides, over its length."""
    rise = picture[abs(OFFSETS) <= 15].mean(axis=0) - picture[abs(abs(OFFSETS) - 90) <= 15].mean(0)
    return float(np.nansum(rise))
