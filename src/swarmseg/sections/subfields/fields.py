"""Where the subfields and the blades lie along a line. This comes from the atlas, not the image."""

import numpy as np

from swarmseg.atlas.plates import Curve
from swarmseg.geometry import Array, arc_lengths
from swarmseg.sections.subfields.bands import BLADES

_SHORTEST_POINTS = 3
_WIDEST_GAPE, _HAIRPIN_GAPE = 0.8, 0.5
_CREST_SEARCH = 0.12
"""How far from the atlas's crest the line's own is sought, as a share of the line's length."""


def in_order(nearest: Array) -> Array:
    """Indices into an atlas curve, without the steps back that a poor match leaves.

    This is isotonic regression by its max-min formula, which is quicker than importing scipy's.
    """
    sums, places = np.append(0, np.cumsum(nearest)), np.arange(len(nearest))
    counts = places - places[:, None] + 1
    means = (sums[1:] - sums[:-1, None]) / np.maximum(counts, 1)
    least = np.minimum.accumulate(means[:, ::-1], axis=1)[:, ::-1]
    return np.rint(least.max(axis=0, where=counts > 0, initial=0)).astype(int)


def fields_along(
    centre: Array, curve: Curve, nearest: Array
) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """The fields in order, and the borders between them as shares of the line's length."""
    names = np.array(_blades(curve) if _has_blades(curve) else curve.subfields)[nearest]
    starts = [0]
    for start in np.flatnonzero(names[1:] != names[:-1]) + 1:
        if _SHORTEST_POINTS <= start <= len(names) - _SHORTEST_POINTS:
            starts.append(int(start))
    middles = [
        (start + stop) // 2 for start, stop in zip(starts, [*starts[1:], len(names)], strict=True)
    ]
    fields = tuple(names[middles].tolist())
    if fields == BLADES:
        # Blades that lie close together are easily matched to each other's stretch of the atlas.
        reach = len(centre) if _gape(centre) < _HAIRPIN_GAPE else round(_CREST_SEARCH * len(centre))
        starts[1] = _crest(centre, around=starts[1], reach=reach)
    return fields, tuple(start / (len(centre) - 1) for start in starts[1:])


def _has_blades(curve: Curve) -> bool:
    """Where the dorsal and the ventral hippocampus are joined, the knife runs along one blade.

    At the anterior pole it meets only one, and the curve does not double back.
    """
    return curve.layer == "SG" and curve.part != "whole" and _gape(curve.points) < _WIDEST_GAPE


def _gape(line: Array) -> float:
    """The distance between a line's tips, as a share of its length."""
    return float(np.hypot(*(line[0] - line[-1])) / arc_lengths(line)[-1])


def _blades(curve: Curve) -> list[str]:
    count = len(curve.points)
    crest = _crest(curve.points, around=count // 2, reach=count // 3)
    return [BLADES[index >= crest] for index in range(count)]


def _crest(line: Array, around: int, reach: int) -> int:
    """The point that lies farthest from between the two tips."""
    first = max(1, around - reach)
    candidates = line[first : min(len(line) - 1, around + reach + 1)]
    return first + int(np.linalg.norm(candidates - (line[0] + line[-1]) / 2, axis=1).argmax())
