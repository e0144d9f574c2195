"""Section 4.3 of Fiorina et al. 2011: the share of white matter, from one colony's pheromone."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from swarmseg.brain.cores import colonize, place_anthills
from swarmseg.brain.histogram import Histogram
from swarmseg.brain.parameters import TissueParameters
from swarmseg.brain.results import Estimate
from swarmseg.brain.scan import Brain
from swarmseg.brain.survey import Survey
from swarmseg.brain.unmixing import linear_fractions, spread_out
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.peaks import peak_at
from swarmseg.colony.presets import published
from swarmseg.colony.rules import gaussian
from swarmseg.colony.site import Site
from swarmseg.colony.terrain import CEILING
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.volume import Volume
from swarmseg.images.window import Voxel, Window, as_voxel
from swarmseg.jobs import Job, within

HYPERBOLAS = Path(__file__).with_name("hyperbolas.json")
"""The coefficients for each rule, which scripts/fit_hyperbolas.py writes."""
_VISITS = {"gaussian": 10, "linear": 40}
"""To fill the best voxel. With fewer, the linear rule's stragglers saturate grey matter too."""


def estimate(
    brain: Brain,
    survey: Survey,
    given: Mapping[str, tuple[Voxel, ...]],
    parameters: TissueParameters,
    rng: np.random.Generator,
) -> Job[Estimate]:
    """The paper stops at white matter. The rest of a voxel is split by its intensity."""
    # The brain is the image of equation 4, so its darkest voxel is the minimum.
    values = np.where(brain.usable, brain.values, brain.values[brain.usable].min())
    levels = survey.plain_levels
    likeness = gaussian(values, levels.wm, (levels.wm - levels.gm) / 4) * brain.usable
    anthills = given.get("wm") or place_anthills(brain, likeness)[:1]
    offset = brain.window.start
    site = Site(Volume(values), as_voxel(np.subtract(anthills[0], offset)))
    (mean, deviation), edge = peak_at(site), (levels.gm + levels.wm) / 2
    if np.median(site.read(site.around(1))) < edge:
        raise InputError("the ants found no pure white matter: move its anthills deeper into it")
    if parameters.rule == "gaussian" and mean < edge:
        raise InputError(
            "the histogram has no peak for white matter, as happens under strong bias or noise: "
            "use the default method"
        )
    own = published.survey(site, GrowParameters(rule=parameters.rule))

    def deposit(window: Window) -> Array:
        return own.deposit(window.shifted(np.negative(offset)))

    terrain = replace(own, deposit=deposit, visits=_VISITS[parameters.rule])
    growing = colonize(brain, "wm", terrain, anthills, rng)
    pheromone = yield from within(0, 0.95, growing)

    healthy = brain.mask & ~brain.lesions
    white = white_share(pheromone[healthy], coefficients(parameters.rule))
    fractions = linear_fractions(brain.values[healthy].clip(max=levels.gm), levels.array)
    fractions *= 1 - white
    fractions[2] = white
    peaks = {"wm": (mean + brain.black, deviation)}
    histogram = Histogram.of(values[brain.usable] + brain.black, peaks)
    return Estimate(spread_out(fractions, healthy), {"wm": pheromone}, {"wm": anthills}, histogram)


def coefficients(rule: str) -> list[float]:
    return json.loads(HYPERBOLAS.read_text(encoding="utf-8"))[rule]


def white_share(pheromone: Array, coefficients: Sequence[float]) -> Array:
    """1 in saturated voxels, 0 where no ant has been, and the hyperbola's value in the others."""
    shares = hyperbola(pheromone, coefficients).clip(0, 1) * (pheromone > 0)
    return np.where(pheromone >= CEILING, 1, shares)


def hyperbola(pheromone: Array, coefficients: Sequence[float]) -> Array:
    """(a + b·s) / (1 + c·s), where s is the pheromone over its ceiling."""
    (a, b, c), share = coefficients, pheromone / CEILING
    return (a + b * share) / (1 + c * share)


def fit_hyperbola(pheromone: Array, true_shares: Array) -> list[float]:
    """By least squares, over the voxels that were visited but not saturated: figure 8."""
    used = (pheromone > 0) & (pheromone < CEILING)
    marks, shares = pheromone[used].astype(float), true_shares[used]
    bounds = (-np.inf, -np.inf, -0.99), np.inf
    fit = least_squares(lambda guess: hyperbola(marks, guess) - shares, (0, 1, 0), bounds=bounds)
    return fit.x.tolist()
