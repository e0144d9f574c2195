"""The numbers that describe the signal in one region."""

import numpy as np
from skimage.feature import graycomatrix, graycoprops

from swarmseg.geometry import Array
from swarmseg.sections.measuring.results import Expression, Texture

_LEVELS = 16
_DIRECTIONS = np.radians([0, 45, 90, 135])
_LEAST_TEXTURE_PIXELS = 30
_MOST_SORTED = 100_000


def _percentiles(values: Array, *percents: float) -> list[float]:
    """As `np.percentile`, whose partition takes ten times as long as a vectorized sort."""
    ordered, places = np.sort(values), np.array(percents) / 100 * (len(values) - 1)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return [float(each) for each in below + places % 1 * (above - below)]


def spread_of(values: Array) -> tuple[float, float]:
    """The median, and a standard deviation that scattered cells do not sway."""
    values = values[:: max(1, len(values) // _MOST_SORTED)]
    (median,) = _percentiles(values, 50)
    return median, 1.4826 * _percentiles(abs(values - median), 50)[0]


def expression_of(values: Array, neuropil: float, threshold: float, saturated: float) -> Expression:
    """`neuropil` is the mean signal beside the layer, and a pixel above `threshold` expresses."""
    if not len(values):
        return Expression(*[np.nan] * len(Expression._fields))
    mean = float(values.mean(dtype=float))
    p10, median, p90 = _percentiles(values, 10, 50, 90)
    return Expression(
        mean,
        mean - neuropil,
        mean / neuropil if neuropil > 0 else np.nan,
        np.nan if np.isnan(threshold) else float(np.mean(values > threshold)),
        float(saturated),
        median,
        float(values.std(dtype=float)),
        p10,
        p90,
    )


def texture_of(pieces: list[tuple[Array, Array]]) -> Texture:
    """Of (plane, mask) pairs. Grey levels span the region's own range, whatever its contrast."""
    values = np.concatenate([np.empty(0), *(plane[mask] for plane, mask in pieces)])
    if len(values) < _LEAST_TEXTURE_PIXELS:
        return Texture(*[np.nan] * len(Texture._fields))
    low, high = _percentiles(values, 1, 99)
    bounds = np.linspace(low, high, _LEVELS + 1)[1:-1]
    # Level 0 stands for what is outside the region, and its pairs are dropped.
    counts = [
        graycomatrix(mask * (1 + np.digitize(plane, bounds)), [1], _DIRECTIONS, _LEVELS + 1, True)
        for plane, mask in pieces
    ]
    pairs = np.sum(counts, axis=0)[1:, 1:].sum(axis=3, keepdims=True)
    shares = np.unique(np.digitize(values, bounds), return_counts=True)[1] / len(values)
    deviation = float(values.std())
    return Texture(
        deviation,
        float((((values - values.mean()) / deviation) ** 3).mean()) if deviation else 0.0,
        float(shares @ np.log2(1 / shares)),
        *(
            graycoprops(pairs, name).item()
            for name in ("contrast", "homogeneity", "energy", "correlation")
        ),
    )
