"""The default method: pure cores give the bias field and the levels, and the rest is unmixed."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import ndimage

from swarmseg.brain.cores import colonize, core_deposit, core_terrain, nests_near, place_anthills
from swarmseg.brain.denoising import denoised
from swarmseg.brain.grids import resized
from swarmseg.brain.histogram import Histogram
from swarmseg.brain.levels import Levels
from swarmseg.brain.parameters import TISSUE_NAMES, TISSUES, TissueParameters
from swarmseg.brain.results import Estimate
from swarmseg.brain.scan import Brain
from swarmseg.brain.survey import Survey
from swarmseg.brain.unmixing import expected_fractions, spread_out
from swarmseg.colony.bias import fit_bias
from swarmseg.colony.evenness import roughness_of
from swarmseg.colony.noise import noise_of
from swarmseg.colony.terrain import BREAK_EVEN, CEILING
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.window import Voxel
from swarmseg.jobs import Job, Progress, within

_STRENGTH = 0.45
"""Of the denoising, in standard deviations of the noise."""
_SAMPLE = 100_000
_PUREST_CSF = 0.2
"""The evenest share of its core gives CSF's level. Narrow sulci are all a little too bright."""
_LEAST_CORE = 20
"""Fewer voxels say less about a tissue than the survey did."""


def estimate(
    brain: Brain,
    survey: Survey,
    given: Mapping[str, tuple[Voxel, ...]],
    parameters: TissueParameters,
    rng: np.random.Generator,
) -> Job[Estimate]:
    values, first = brain.values, survey.plain_levels
    if parameters.correct_bias:
        values, first = values / resized(survey.field, values.shape), survey.levels
    strength = _STRENGTH * parameters.smoothing * _noise(values, brain.usable, first)
    smooth = yield from within(0, 0.2, denoised(values, brain.usable, brain.sides, strength))
    roughness = roughness_of(smooth)

    anthills, pheromone, cores = {}, {}, {}
    for label, tissue in enumerate(TISSUES, 1):
        deposit = core_deposit(smooth, roughness, brain.usable, first.band(tissue))
        # The ventricles hold the purest CSF, though not the most.
        is_ventricular = tissue == "csf" and first.has_pure_csf
        sites = deposit * resized(survey.is_deep, deposit.shape) if is_ventricular else deposit
        anthills[tissue] = given.get(tissue) or place_anthills(brain, sites)
        nests = nests_near(anthills[tissue], brain, deposit)
        growing = colonize(brain, tissue, core_terrain(brain, deposit), nests, rng)
        pheromone[tissue] = yield from within(0.2 * label, 0.2 * label + 0.2, growing)
        core = np.flatnonzero(pheromone[tissue] >= BREAK_EVEN * CEILING)
        if len(core) >= _LEAST_CORE:
            cores[tissue] = core
        elif tissue in given:
            name = TISSUE_NAMES[tissue]
            raise InputError(f"the ants found no pure {name}: move its anthills deeper into it")

    yield Progress("Correcting the bias", 0.8)
    solid = [cores[tissue] for tissue in ("gm", "wm") if tissue in cores]
    if parameters.correct_bias:
        field = _remaining_bias(smooth, solid)
        values, smooth = values / field, smooth / field
    if not first.has_pure_csf and "csf" not in given:
        cores.pop("csf", None)
    peaks: dict[str, Any] = {name: _peak(smooth, core)[0] for name, core in cores.items()}
    if "csf" in cores:
        marks = pheromone["csf"].take(cores["csf"])
        peaks["csf"], _ = _peak(smooth, cores["csf"][marks >= np.quantile(marks, 1 - _PUREST_CSF)])
    levels = first._replace(**peaks).array

    yield Progress("Unmixing", 0.9)
    healthy = brain.mask & ~brain.lesions
    deviation = min((_peak(smooth, core)[1] for core in solid), default=0)
    fractions = expected_fractions(smooth[healthy], levels, deviation)
    widths = {tissue: _peak(values, core)[1] for tissue, core in cores.items()}
    widest = max(widths.values(), default=0)  # For a tissue without a core, which is as noisy.
    gaussians = {
        tissue: (level + brain.black, widths.get(tissue, widest))
        for tissue, level in zip(TISSUES, levels, strict=True)
    }
    histogram = Histogram.of(values[brain.usable] + brain.black, gaussians)
    return Estimate(spread_out(fractions, healthy), pheromone, anthills, histogram)


def _noise(values: Array, usable: Array, levels: Levels) -> float:
    """In white matter, and from every other voxel, because resampling makes neighbours alike."""
    sparse = (values * usable)[::2, ::2, ::2]
    is_white = ndimage.uniform_filter(sparse, 3) > (levels.gm + 3 * levels.wm) / 4
    return noise_of(np.where(is_white, sparse, np.nan))


def _peak(values: Array, core: Array) -> tuple[float, float]:
    """The median and the standard deviation of the values at these flat indices."""
    sample = values.take(core[:: len(core) // _SAMPLE + 1])
    return float(np.median(sample)), float(sample.std())


def _remaining_bias(values: Array, cores: list[Array]) -> Array:
    """The field that makes each core as even as can be."""
    gains, weights = np.ones_like(values), np.zeros_like(values)
    for core in cores:
        gains.put(core, values.take(core) / _peak(values, core)[0])
        weights.put(core, 1)
    return fit_bias(gains, weights)
