"""Any object with an edge: the rule, its levels and the denoising all come from the image."""

from functools import partial

import numpy as np
from scipy import ndimage
from scipy.special import expit

from swarmseg.colony import rules
from swarmseg.colony.levels import Levels, blurred, find_levels
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.site import Site
from swarmseg.colony.terrain import Terrain
from swarmseg.geometry import Array

_COHESION = 8.0
"""The log-odds that a voxel gains when all its neighbours are in the object."""
_QUORUM = 0.43
"""The share of neighbours that leaves a voxel undecided. On a convex surface it is under half."""
_VOTING_ROUNDS = 3
_CLEAN = 12.0
"""The contrast, in standard deviations of the noise, above which neighbours have no say."""
_FAINT = 2.0
"""And that below which the image is smoothed first."""


def survey(site: Site, parameters: GrowParameters) -> Terrain:
    levels = find_levels(site, parameters.rule)
    if parameters.rule == "gaussian":
        levels = levels.two_sided()
    clarity = levels.contrast / levels.noise if levels.noise else np.inf
    blur = 0.0 if clarity >= _FAINT else 0.45 * (_FAINT / clarity) ** (2 / 3)
    sides = site.volume.voxel_sides
    deposit = partial(_deposit, levels=levels, clarity=max(clarity, _FAINT), blur=blur, sides=sides)
    halo = 0 if clarity > _CLEAN else _VOTING_ROUNDS + round(2.5 * blur)
    return Terrain(site.filtered(deposit, halo), _in_words(levels), levels.anthill)


def _deposit(values: Array, levels: Levels, clarity: float, blur: float, sides: Array) -> Array:
    """The rule, and a vote of the neighbours that counts for more the noisier the image is.

    This is the mean field of an Ising model. Unlike a blur, it does not wear thin parts away.
    """
    own = margin = levels.margin(blurred(values, blur, sides))
    voters = np.where(sides < 2.5 * sides.min(), 3, 1)
    for _ in range(_VOTING_ROUNDS if clarity <= _CLEAN else 0):
        belief = expit(clarity**2 * margin)
        vote = 2 * (ndimage.uniform_filter(belief, voters) - _QUORUM)
        margin = own + _COHESION / clarity**2 * vote
    if levels.darker is None or levels.brighter is None:
        return rules.ramp(margin, barren=-0.5, fertile=0.5)
    return rules.gaussian(np.minimum(margin, 0.5), mean=0.5, deviation=0.5 / rules.HALF_WIDTH)


def _in_words(levels: Levels) -> str:
    low, high = (
        None if side is None else (levels.inside + side) / 2
        for side in (levels.darker, levels.brighter)
    )
    if high is None:
        return f"linear, edge at {low:.4g}"
    return (
        f"inverse, edge at {high:.4g}"
        if low is None
        else f"gaussian, edges at {low:.4g} and {high:.4g}"
    )
