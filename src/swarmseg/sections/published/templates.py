"""Template models (section 5.1): a layer as a short chain of polar shifts.

A chain has shape (n, 2). Its first row (ρ, θ) is the first point as seen from the top-left corner
of the ROI, and each later row is the shift from the point before. ρ is in the pixels of the grid
on which models are fitted, θ in radians from x towards y.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from swarmseg.atlas.chains import (
    OUTER_GAP_UM,
    landmarks,
    outward,
    to_cartesian,
    to_chain,
    to_points,
    to_polar,
)
from swarmseg.atlas.plates import Curve
from swarmseg.geometry import Array, Box

GRID_UM = 10.0
"""The side of a pixel of the fitting grid, in the atlas's µm."""
POINTS = {"SP": 8, "SG": 7}

_FIRST_POINT_LEEWAY_UM = 200.0
_STRETCH = 0.3
_TURN = np.radians(25)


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
    reach = (curve.half_widths[chosen, None] + OUTER_GAP_UM) / GRID_UM
    return Template.trained(curve.layer, curve.part, copies, outward(inner) * reach)
