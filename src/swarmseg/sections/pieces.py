"""Sort the pieces of tissue on a slide into sections.

Size alone cannot tell a detached hindbrain from a small section next door. But pieces of one
section fit each other, so they run side by side along a seam, while two sections, being round,
come close at one spot only.
"""

import numpy as np
from scipy import ndimage

from swarmseg.geometry import Array
from swarmseg.sections.masks import filled

_NECK = 0.22
"""Tissue comes apart where it is thinner than this share of its thickest place."""
_LEAST_SECTION = 0.25
"""The area of the smallest section, as a share of the largest's."""
_REACH = 0.35
"""The widest gap within a section, as a share of the root of its area."""
_SEAM_SLACK = 0.05
"""How far a seam widens beyond its narrowest place, as a share of the root of the piece's area."""
_SEAM_BY_AREA = {0.35: 0.0, 0.52: 0.55, 0.8: 0.85}
"""By a piece's area, as a share of its neighbour's: the seam that joins them, over its root."""


def solid(mask: Array) -> Array:
    """A mask without pores and ventricles. The glass between touching sections stays open."""
    whole = filled(mask)
    holes, _ = ndimage.label(whole & ~mask)
    wide = ndimage.minimum_filter(holes, 2 * round(np.sqrt(whole.sum()) / 50) + 3)
    return whole & ~np.isin(holes, np.unique(wide[wide > 0]))


def label_sections(mask: Array, depth: Array) -> Array:
    """The number of the section at each pixel, in no order, or 0 for glass and debris."""
    neck = _NECK * depth.max()
    cores, count = ndimage.label(depth > neck * _slenderness(mask, depth))
    distance, nearest = ndimage.distance_transform_edt(cores == 0, return_indices=True)
    zones = cores[tuple(nearest)]
    pieces = np.where(mask & (distance < 2 * neck), zones, 0)
    areas: Array = np.bincount(pieces.ravel(), minlength=count + 1)
    areas[0] = 0
    neighbours, gaps = _borders(zones, ndimage.distance_transform_edt(pieces == 0))

    owners = np.arange(count + 1)
    largest = areas.max()
    for piece in np.argsort(areas)[1:]:
        sides = owners[neighbours]
        own = (sides == piece).sum(axis=0) == 1
        others, own_gaps = sides[:, own].sum(axis=0) - piece, gaps[own]
        bonds = {
            other: _bond(own_gaps[others == other], areas[piece], areas[other], largest)
            for other in np.unique(others).tolist()
        }
        host = max(bonds, key=bonds.__getitem__, default=None)
        if host is not None and bonds[host] > 0:
            owners[owners == piece] = host
            areas[host] += areas[piece]
    owners[areas[owners] < _LEAST_SECTION * areas.max()] = 0
    return owners[pieces]


def _slenderness(mask: Array, depth: Array) -> Array:
    """A factor on the neck at each pixel: 1, or less in a small island, so that it keeps a core."""
    islands, count = ndimage.label(mask)
    thickest = np.zeros(count + 1)
    np.maximum.at(thickest, islands.ravel(), depth.ravel())
    return np.clip(2 * thickest / depth.max(), 0.5, 1)[islands]


def _borders(zones: Array, clearance: Array) -> tuple[Array, Array]:
    """At n steps along the borders between zones: the two pieces, shape (2, n), and their gap."""
    neighbours, gaps = [], []
    for zone, clear in ((zones, clearance), (zones.T, clearance.T)):
        border = zone[1:] != zone[:-1]
        neighbours.append([zone[1:][border], zone[:-1][border]])
        gaps.append(clear[1:][border] + clear[:-1][border])
    return np.concatenate(neighbours, axis=1), np.concatenate(gaps)


def _bond(gaps: Array, area: float, host_area: float, largest_area: float) -> float:
    """How surely a piece belongs to its neighbour: 0 if it does not."""
    closeness = max(0, 1 - gaps.min() / (_REACH * np.sqrt(largest_area)))
    smaller, larger = sorted((area, host_area))
    widening = (gaps - gaps.min() - 1) / np.sqrt(smaller)
    seam = np.sum(widening < _SEAM_SLACK) / np.sqrt(smaller)
    share = smaller / max(larger, 0.7 * largest_area)
    needed = np.interp(share, list(_SEAM_BY_AREA), list(_SEAM_BY_AREA.values()))
    # Between two hosts, the longer front decides, even if it gapes.
    front = np.sum(widening < 3 * _SEAM_SLACK)
    return float(front * closeness) if seam * closeness**2 > needed else 0.0
