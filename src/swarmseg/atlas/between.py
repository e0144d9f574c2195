"""The layers of a section that lies between two plates."""

from itertools import combinations, product

import numpy as np

from swarmseg.atlas.plates import Curve
from swarmseg.geometry import Array, arc_lengths, resample

_ISLAND_SHARE = 0.2


def curves_between(
    first: tuple[Curve, ...], second: tuple[Curve, ...], share: float
) -> tuple[Curve, ...]:
    """Blend two plates' curves, `share` of the way to the second.

    Where a layer splits from one plate to the next, its pieces are joined before they are blended.
    """
    offset = _centre(first) - _centre(second)
    blended = []
    for layer in dict.fromkeys(curve.layer for curve in first):
        ours, theirs = _pieces(first, layer), _pieces(second, layer)
        count = min(len(ours), len(theirs))
        for one, other in zip(_joined(ours, count), _joined(theirs, count), strict=True):
            blended.append(_blend(one, other, offset, share))
    return tuple(blended)


def _centre(curves: tuple[Curve, ...]) -> Array:
    return np.concatenate([curve.points for curve in curves]).mean(axis=0)


def _pieces(curves: tuple[Curve, ...], layer: str) -> list[Curve]:
    """A layer's curves without the small islands, which have no counterpart on the next plate."""
    pieces = [curve for curve in curves if curve.layer == layer]
    longest = max(len(curve.points) for curve in pieces)
    return [curve for curve in pieces if len(curve.points) > _ISLAND_SHARE * longest]


def _joined(pieces: list[Curve], count: int) -> list[Curve]:
    """Join the pieces with the nearest ends until `count` are left."""
    if len(pieces) == count:
        return pieces
    ways = [
        (head, tail, [piece for piece in pieces if piece not in pair])
        for pair in combinations(pieces, 2)
        for head, tail in product(*((piece, piece.reversed()) for piece in pair))
    ]
    head, tail, rest = min(ways, key=lambda w: np.hypot(*(w[0].points[-1] - w[1].points[0])))
    whole = Curve(
        head.layer,
        "whole",
        np.concatenate([head.points, tail.points]),
        np.concatenate([head.half_widths, tail.half_widths]),
        head.subfields + tail.subfields,
    )
    return _joined([whole, *rest], count)


def _blend(one: Curve, other: Curve, offset: Array, share: float) -> Curve:
    ours = np.column_stack([one.points, one.half_widths])
    theirs = np.column_stack([other.points + offset, other.half_widths])
    count = round((1 - share) * len(ours) + share * len(theirs))
    ours, theirs = resample(ours, count), resample(theirs, count)
    theirs = min(theirs, theirs[::-1], key=lambda line: np.square(line - ours).sum())
    line = (1 - share) * ours + share * theirs
    along = arc_lengths(one.points)
    nearest = np.searchsorted(along, np.linspace(0, along[-1], count)).clip(max=len(along) - 1)
    subfields = tuple(one.subfields[index] for index in nearest)
    return Curve(one.layer, "whole", line[:, :2], line[:, 2], subfields)
