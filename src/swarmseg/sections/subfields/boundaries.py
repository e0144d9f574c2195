"""The two boundaries of a layer, found in a straightened picture of it. Lengths are in µm."""

import numpy as np
from scipy import ndimage

from swarmseg.geometry import Array

ALONG_UM, ACROSS_UM = 10.0, 2.5
OFFSETS = np.arange(-72, 73) * ACROSS_UM
"""Where the picture is sampled across the layer."""

_LEVEL_BLUR_UM, _EDGE_BLUR_UM = 80.0, 40.0
_CORE = 0.6
"""The share of the atlas's width in which the layer's own level is read."""
_EDGE_LEVEL = 0.5
_LEAST_CONTRAST = 1.0
"""Of a layer that shows, in standard deviations of the neuropil at the scale of a cell."""
_CELL_UM = 10.0
_WIDEST = 2.6
"""Times the atlas's width."""


def find_boundaries(picture: Array, reach: Array, half_widths: Array) -> tuple[Array, Array]:
    """The offsets of both boundaries, shape (2, n), and where they come from the image.

    `picture` has shape (offsets, n), with the layer bright and NaN where it is unknown. A boundary
    lies where the stain has fallen halfway from the layer's level to that of the neuropil on
    its own side. Where the layer is hidden, its boundaries run on from both ends of the gap.
    """
    offsets = OFFSETS[:, None]
    is_known = ~np.isnan(picture) & (offsets >= reach[0]) & (offsets <= reach[1])
    if not is_known.any():
        return np.array([-half_widths, half_widths]), np.zeros(len(half_widths), bool)
    is_hidden, picture = np.isnan(picture), np.where(is_known, picture, 0)
    edges = np.array([-half_widths, half_widths])
    for _ in range(2):  # The second time, the levels are read where the layer has proved to be.
        middle, half = edges.mean(axis=0), np.diff(edges, axis=0)[0] / 2
        away = offsets - middle
        is_core = is_known & (abs(away) <= _CORE * half + ACROSS_UM)
        layer = _level(picture, is_core)
        is_beside = is_known & (abs(away) > half + 15) & (abs(away) < half + 90)
        both = _level(picture, is_beside)
        sides = [_level(picture, is_beside & (sign * away > 0), otherwise=both) for sign in (-1, 1)]
        is_seen = layer - both > _LEAST_CONTRAST * _grain(picture, is_beside, both)
        is_seen &= is_core.any(axis=0)
        found = [
            _boundary(picture, is_known, layer, side, sign, middle, half_widths)
            for sign, side in zip((-1, 1), sides, strict=True)
        ]
        edges = np.where(is_seen, found, [-half_widths, half_widths])
        is_gap = (is_hidden & (offsets >= edges[0]) & (offsets <= edges[1])).any(axis=0)
        if not is_gap.all():
            edges = np.array([_bridged(edge, is_gap) for edge in edges])
            is_seen = _bridged(is_seen, is_gap) > 0.5
        edges = ndimage.gaussian_filter1d(edges, _EDGE_BLUR_UM / ALONG_UM / 2, mode="nearest")
    return edges, is_seen


def _bridged(values: Array, is_gap: Array) -> Array:
    places = np.arange(len(values))
    return np.asarray(np.interp(places, places[~is_gap], values[~is_gap]))


def _along(values: Array, blur: float) -> Array:
    return ndimage.gaussian_filter1d(values.astype(float), blur / ALONG_UM, mode="constant")


def _level(picture: Array, where: Array, otherwise: Array | float = np.nan) -> Array:
    """The mean of a zone around each point along the layer."""
    total, count = (_along(each.sum(axis=0), _LEVEL_BLUR_UM) for each in (picture * where, where))
    return np.where(count > 0.5, total / np.maximum(count, 0.5), otherwise)


def _grain(picture: Array, where: Array, level: Array) -> float:
    """How much the neuropil varies, at the scale of a cell whatever the image's resolution."""
    cells = ndimage.gaussian_filter(picture, (_CELL_UM / ACROSS_UM / 2, _CELL_UM / ALONG_UM / 2))
    departures = abs(cells - level)[where & ~np.isnan(level)]
    return 1.4826 * float(np.median(departures)) if departures.size else np.inf


def _boundary(
    picture: Array,
    is_known: Array,
    layer: Array,
    neuropil: Array,
    sign: int,
    middle: Array,
    half_widths: Array,
) -> Array:
    """The offset up to which the picture is most like the layer, and beyond which it is least."""
    contrast = layer - neuropil
    with np.errstate(divide="ignore", invalid="ignore"):
        likeness = np.where(is_known & (contrast > 0), (picture - neuropil) / contrast, 0)
    likeness = _along(likeness, _EDGE_BLUR_UM) / np.maximum(_along(is_known, _EDGE_BLUR_UM), 1e-3)
    away = sign * (OFFSETS[:, None] - middle)
    gains = np.where(away > 0, np.minimum(likeness, 1) - _EDGE_LEVEL, 0)[::sign]
    is_allowed = ((away > 0) & (away <= _WIDEST * half_widths + ACROSS_UM))[::sign]
    totals = np.where(is_allowed, np.cumsum(gains, axis=0), -np.inf)
    return OFFSETS[::sign][totals.argmax(axis=0)] + sign * ACROSS_UM / 2
