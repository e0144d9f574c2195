"""The default method: pure cores give the bias field and the levels, and the rest is unmixed."""

from collections.abc import Mapping

import numpy as np

from swarmseg.brain.cores import colonize, core_terrain, place_anthills
from swarmseg.brain.denoising import denoised
from swarmseg.brain.grids import resized
from swarmseg.brain.histogram import Histogram
from swarmseg.brain.parameters import TISSUES, TissueParameters
from swarmseg.brain.results import Estimate
from swarmseg.brain.scan import Brain
from swarmseg.brain.survey import Survey
from swarmseg.brain.unmixing import unmixed
from swarmseg.colony.noise import noise_of
from swarmseg.colony.rules import gaussian
from swarmseg.images.window import Voxel
from swarmseg.jobs import Job, within


def estimate(
    brain: Brain,
    survey: Survey,
    given: Mapping[str, tuple[Voxel, ...]],
    parameters: TissueParameters,
    rng: np.random.Generator,
) -> Job[Estimate]:
    values = brain.values / resized(survey.field, brain.window.shape)
    noise = noise_of(np.where(brain.usable, values, np.nan))
    strength = 0.5 * noise * parameters.smoothing
    smooth = yield from within(0, 0.25, denoised(values, brain.usable, brain.sides, strength))
    anthills, pheromone, gaussians = {}, {}, {}
    levels = survey.levels.copy()
    for index, tissue in enumerate(TISSUES):
        deposit = gaussian(smooth, levels[index], (levels[2] - levels[1]) / 4) * brain.usable
        anthills[tissue] = given.get(tissue) or place_anthills(brain, deposit)
        growing = colonize(brain, tissue, core_terrain(brain, deposit), anthills[tissue], rng)
        pheromone[tissue] = yield from within((index + 1) / 4, (index + 2) / 4, growing)
        core = pheromone[tissue] > 200
        levels[index] = np.median(smooth[core])
        gaussians[tissue] = levels[index] + brain.black, values[core].std()
    histogram = Histogram.of(values[brain.usable] + brain.black, gaussians)
    fractions = unmixed(smooth, levels, brain.mask & ~brain.lesions)
    return Estimate(fractions, pheromone, anthills, histogram)
