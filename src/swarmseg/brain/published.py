"""Section 4.3 of Fiorina et al. 2011: the share of white matter, from one colony's pheromone."""

from collections.abc import Mapping
from importlib.resources import files

import numpy as np

from swarmseg.brain.cores import colonize, place_anthills
from swarmseg.brain.histogram import Histogram
from swarmseg.brain.parameters import TissueParameters
from swarmseg.brain.results import Estimate
from swarmseg.brain.scan import Brain
from swarmseg.brain.survey import Survey
from swarmseg.brain.unmixing import unmixed
from swarmseg.colony.presets import published
from swarmseg.colony.rules import gaussian, ramp
from swarmseg.colony.terrain import CEILING
from swarmseg.images.window import Voxel
from swarmseg.jobs import Job

COEFFICIENTS = files("swarmseg.brain") / "hyperbolas.json"


def estimate(
    brain: Brain,
    survey: Survey,
    given: Mapping[str, tuple[Voxel, ...]],
    parameters: TissueParameters,
    rng: np.random.Generator,
) -> Job[Estimate]:
    values, (_, gm, wm) = brain.values, survey.levels
    likeness = gaussian(values, wm, (wm - gm) / 4) * brain.usable
    anthills = given.get("wm") or place_anthills(brain, likeness)[:1]
    mean, deviation = wm, (wm - gm) / 6
    if parameters.rule == "gaussian":
        deposit = gaussian(values, mean, deviation)
    else:
        deposit = ramp(values, values[brain.usable].min(), values[brain.usable].max())
    terrain = published.published_terrain(
        lambda window: deposit[window.within(brain.window)], parameters.rule, anthills[0]
    )
    pheromone = yield from colonize(brain, "wm", terrain, anthills, rng)
    white = pheromone / CEILING
    healthy = brain.mask & ~brain.lesions
    fractions = unmixed(np.minimum(values, float(gm)), survey.levels, healthy) * (1 - white)
    fractions[2] = white
    histogram = Histogram.of(
        values[brain.usable] + brain.black, {"wm": (mean + brain.black, deviation)}
    )
    return Estimate(fractions, {"wm": pheromone}, {"wm": anthills}, histogram)
