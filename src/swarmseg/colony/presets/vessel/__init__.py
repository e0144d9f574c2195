"""A tree of vessels, whose branches each have an edge at their own contrast."""

from dataclasses import replace

import numpy as np

from swarmseg.colony.noise import noise_of
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.presets.vessel.contrast import Contrast
from swarmseg.colony.presets.vessel.sections import CREST, THIN, Slicing, smoothed
from swarmseg.colony.site import Site
from swarmseg.colony.terrain import BREAK_EVEN, Terrain
from swarmseg.geometry import Array
from swarmseg.images.window import Voxel, as_voxel

_SAMPLE = (200, 2)
"""The radii of the surveyed window, within and across slices."""
_BLUR, _MOST_BLUR = 0.8, 1.5
_NOISY = 0.1
"""The noise, as a share of the contrast, above which slices are also mixed with each other."""
_BARREN = 0.3
_AIR_HU, _LUNG_HU, _SOFT_HU = -1100, -500, -200
_LEAST_LUNG_VESSEL_HU = 120


def survey(site: Site, parameters: GrowParameters) -> Terrain:
    slicing = Slicing.of(site)
    sample = site.read(site.around(slicing.lengths(*_SAMPLE)))
    if np.ptp(sample) == 0:
        site.contrast_range()
    sign = _sign(site, sample, parameters.rule)
    contrast = _contrast(site, sample, slicing, sign)
    anthill, richness = _best_nearby(site, contrast)
    if richness < BREAK_EVEN:
        contrast = _lowered(site, contrast)
        anthill, _ = _best_nearby(site, contrast)
    rule = "linear" if sign > 0 else "inverse"
    return Terrain(
        site.filtered(contrast.deposit, contrast.halo),
        f"{rule}, by local contrast of at least {contrast.least_thin:.3g}",
        anthill,
        barren=_BARREN,
        keeps_islands=True,
    )


def _sign(site: Site, sample: Array, rule: str) -> int:
    """-1 for dark vessels: if told so, or if the anthill is in a histogram's long dark tail."""
    if rule in ("linear", "inverse"):
        return 1 if rule == "linear" else -1
    low, middle, high = np.quantile(sample.ravel()[::7], [0.005, 0.5, 0.995])
    near = np.median(site.read(site.around(2 * THIN)))
    is_dark = site.read(site.around(1)).mean() < min(middle, near + (high - middle) / 2)
    return -1 if is_dark and middle - low > 1.5 * (high - middle) and low > _LUNG_HU else 1


def _contrast(site: Site, sample: Array, slicing: Slicing, sign: int) -> Contrast:
    near = site.read(site.around(slicing.lengths(2 * THIN, 1)))
    low, high = np.quantile(smoothed(near, slicing.lengths(1, 0)), [0.01, 0.99])
    noisiness = noise_of(sample) / max(high - low, 1e-12) / _NOISY
    blur = float(np.clip(_BLUR * noisiness ** (1 / 3), _BLUR, _MOST_BLUR))
    blurs = slicing.lengths(blur, blur * slicing.thinness if noisiness > 1 else 0)
    is_ct = np.mean((sample > _AIR_HU) & (sample < _LUNG_HU)) > 0.05 and np.median(sample) < 200
    if not is_ct:
        return Contrast.of(sample, np.ones(sample.shape, bool), slicing, blurs, sign)
    if np.quantile(near, 0.25) > _LUNG_HU:
        return Contrast.of(sample, sample > _SOFT_HU, slicing, blurs, sign)
    contrast = Contrast.of(sample, sample < _LUNG_HU, slicing, blurs, sign)
    least = max(contrast.least_thin, _LEAST_LUNG_VESSEL_HU)
    return replace(contrast, least_thin=least, least_wide=1e9, wall=_LUNG_HU)


def _best_nearby(site: Site, contrast: Contrast) -> tuple[Voxel, float]:
    """The richest voxel beside the click, of equals the nearest, and its deposit."""
    nest = site.around(contrast.slicing.lengths(CREST, 1))
    deposit = site.filtered(contrast.deposit, contrast.halo)(nest).ravel()
    voxels = np.indices(nest.shape).reshape(3, -1).T + nest.start
    best = np.argmax(deposit - 0.05 * np.linalg.norm(voxels - site.anthill, axis=1))
    return as_voxel(voxels[best]), float(deposit[best])


def _lowered(site: Site, contrast: Contrast) -> Contrast:
    """The user says that a vessel is here, so the bar for a wide one must have been too high."""
    height = float(np.median(contrast.sign * site.read(site.around(1)))) - contrast.background
    least = np.clip(0.7 * height, contrast.least_thin, contrast.least_wide)
    return replace(contrast, least_wide=float(least))
