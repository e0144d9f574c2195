"""Tell tissue from the bare slide, and both from the padding that software puts around a scan."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from swarmseg.geometry import Array
from swarmseg.sections.masks import filled, is_right_angled, rim_of, shrunk

_CLEAN_GLASS = 0.06
"""The scatter of glass, as a share of the tissue's contrast. The neuropil of a crop has more."""


def scanned_field(grey: Array) -> Array:
    """Which pixels were photographed: all but a constant padding with a right-angled edge."""
    field = np.ones(grey.shape, bool)
    flat = ndimage.maximum_filter(grey, 3) == ndimage.minimum_filter(grey, 3)
    # A padded image may have been turned and padded again.
    for _ in range(2):
        insides = (filled(inside) for inside in _without_padding(grey, flat, field))
        inside = next(
            (i for i in insides if i.mean() > 0.1 and is_right_angled(shrunk(i, 1))), None
        )
        if inside is None:
            break
        field = shrunk(inside, 2)
    return field


def _without_padding(grey: Array, flat: Array, field: Array) -> Iterator[Array]:
    """Guesses at a smaller field: the field without a value that is common along its rim."""
    rim = rim_of(field)
    levels, counts = np.unique(grey[rim & flat], return_counts=True)
    for level in levels[counts > 0.05 * rim.sum()]:
        step = abs(grey - level)
        distinct = step[field & (step > 0.01 * np.ptp(grey))]
        if distinct.size:
            # Cutting halfway up the edge ignores the ripples that JPEG leaves beside it.
            yield field & (step > np.quantile(distinct, 0.25) / 2)
            yield field & ~(flat & (step == 0))


def foreground(grey: Array, field: Array) -> Array:
    """The pixels that differ from the glass along the field's rim. None, if that is no glass."""
    contrast, noise = _against_glass(grey, field)
    distinct = contrast[field & (abs(contrast) > 4 * noise)]
    if not distinct.size:
        return np.zeros_like(field)
    typical = np.quantile(distinct, 0.5, method="lower")
    mask = field & (contrast / typical > max(3 * noise / abs(typical), 0.25))
    if noise > _CLEAN_GLASS * abs(typical):
        # Against a crop's neuropil, only cells and thin layers stand out. The grainier the
        # supposed glass, the bulkier a section must be.
        needed = 0.65 + 1.3 * noise / abs(typical)
        return mask if _inner_share(filled(mask)) > needed else np.zeros_like(field)
    if _inner_share(mask) < 0.3:
        # Only scattered cells are stained, so the tissue is what lies among them.
        reach = round(np.sqrt(mask.sum()) / 25)
        crowded = ndimage.uniform_filter(mask.astype(np.float32), 2 * reach + 1) > 0.03
        return shrunk(crowded, reach)
    return mask


def _inner_share(mask: Array) -> float:
    return float(shrunk(mask, 1).sum() / mask.sum())


def _against_glass(grey: Array, field: Array) -> tuple[Array, float]:
    """How much brighter each pixel is than the unevenly lit glass, and the glass's own scatter."""
    y, x = (np.linspace(-1, 1, side, dtype=np.float32) for side in grey.shape)
    rows, columns = np.nonzero(rim_of(field))
    values, u, v = grey[rows, columns], x[columns], y[rows]
    terms = np.column_stack([np.ones_like(u), u, v, u * u + v * v])
    residuals = values - np.median(values)
    for _ in range(3):
        bare = abs(residuals) <= 3 * np.median(abs(residuals))
        weights = np.linalg.lstsq(terms[bare], values[bare])[0]
        residuals = values - terms @ weights
    level, by_x, by_y, by_radius = weights
    glass = level + (by_x * x + by_radius * x * x) + (by_y * y + by_radius * y * y)[:, None]
    noise = max(1.5 * np.median(abs(residuals)), 0.002 * np.ptp(grey[field]))
    return grey - glass, float(noise)
