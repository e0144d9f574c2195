"""Template models (section 5.1): a layer as a short chain of polar shifts.

A chain has shape (n, 2). Its first row (ρ, θ) is the first point as seen from the top-left corner
of the ROI, and each later row is the shift from the point before. ρ is in the pixels of the grid
on which models are fitted, θ in radians from x towards y.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from swarmseg.atlas.plates import Curve
from swarmseg.geometry import Array, Box, normals

GRID_UM = 10.0
"""The side of a pixel of the fitting grid, in the atlas's µm."""
POINTS = {"SP": 8, "SG": 7}

_FIRST_POINT_LEEWAY_UM = 200.0
_STRETCH = 0.3
_TURN = np.radians(25)
_OUTER_GAP_UM = 60.0


@dataclass(frozen=True, eq=False)
class Template:
    """What one piece of a layer looks like on one plate. All four matrices are polar, (n, 2)."""

    layer: str
    part: str
    model: Array
    """M: the chain of the typical inner set."""
    displacement: Array
    """Δ: from each inner point to its outer point."""
    lower: Array
    """L: the least value of each entry of a chain."""
    upper: Array
    """U: the greatest."""

    @classmethod
    def trained(cls, layer: str, part: str, examples: Array, outer_offsets: Array) -> Self:
        """The median, minimum and maximum shifts of example inner sets, shape (examples, n, 2).

        `examples` and `outer_offsets` are (x, y) on the grid.
        """
        chains = to_chain(examples, near=to_chain(examples[0]))
        return cls(
            layer,
            part,
            model=np.median(chains, axis=0),
            displacement=to_polar(outer_offsets),
            lower=chains.min(axis=0),
            upper=chains.max(axis=0),
        )

    def outer_set(self, inner: Array) -> Array:
        return inner + to_cartesian(self.displacement)


def atlas_template(curve: Curve, roi: Box) -> Template:
    """Train on the atlas's curve, and on a smaller and a larger copy turned opposite ways."""
    chosen = landmarks(curve.points, POINTS[curve.layer])
    inner = (curve.points[chosen] - roi[:2]) / GRID_UM
    chain = to_chain(inner)
    leeway = chain * [_STRETCH, 0] + [0, _TURN]
    leeway[0] = _FIRST_POINT_LEEWAY_UM / GRID_UM / np.array([1, chain[0, 0]])
    copies = to_points(np.array([chain, chain - leeway, chain + leeway]))
    across = normals(inner)
    outward = across * np.sign((across * (inner - inner.mean(axis=0))).sum())
    reach = (curve.half_widths[chosen, None] + _OUTER_GAP_UM) / GRID_UM
    return Template.trained(curve.layer, curve.part, copies, outward * reach)


def landmarks(line: Array, count: int) -> list[int]:
    """Which `count` points of a line, its ends among them, give the chords that follow it best."""
    size = len(line)
    errors = np.full((size, size), np.inf)
    for span in range(1, size):
        arcs = sliding_window_view(line, span + 1, axis=0)
        chords = np.linspace(arcs[..., 0], arcs[..., -1], span + 1, axis=-1)
        np.fill_diagonal(errors[:, span:], ((arcs - chords) ** 2).sum(axis=(1, 2)))
    totals, previous = errors[0], []
    for _ in range(count - 2):
        extended = totals[:, None] + errors
        previous.append(extended.argmin(axis=0))
        totals = extended.min(axis=0)
    chosen = [size - 1]
    for links in reversed(previous):
        chosen.append(int(links[chosen[-1]]))
    return [0, *reversed(chosen)]


def to_points(chains: Array) -> Array:
    """The (x, y) of each point of chains (..., n, 2)."""
    return to_cartesian(chains).cumsum(axis=-2)


def to_chain(points: Array, near: Array | None = None) -> Array:
    """The inverse of `to_points`. Angles lie within half a turn of those of the chain `near`."""
    chains = to_polar(np.diff(points, axis=-2, prepend=0))
    if near is not None:
        chains[..., 1] -= 2 * np.pi * np.round((chains - near)[..., 1] / (2 * np.pi))
    return chains


def to_cartesian(polar: Array) -> Array:
    return polar[..., :1] * np.stack([np.cos(polar[..., 1]), np.sin(polar[..., 1])], axis=-1)


def to_polar(shifts: Array) -> Array:
    x, y = np.moveaxis(shifts, -1, 0)
    return np.stack([np.hypot(x, y), np.arctan2(y, x)], axis=-1)
