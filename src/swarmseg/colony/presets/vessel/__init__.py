"""A tree of vessels, whose branches each have an edge at their own contrast."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.presets.vessel import chest
from swarmseg.colony.presets.vessel.contrast import Contrast
from swarmseg.colony.presets.vessel.sections import CREST, THIN, Slicing
from swarmseg.colony.site import Site
from swarmseg.colony.terrain import BREAK_EVEN, Terrain
from swarmseg.geometry import Array
from swarmseg.images.window import Window, as_voxel

_SAMPLE, _NEAR, _NEST = (400, 1), (2 * THIN, 1), (3, 1)
"""Radii within and across slices."""
_BARREN = 0.3
_LONG_TAIL = 1.5
_PRICE_OF_A_STEP = 0.05
"""In deposit, for moving the anthill by a voxel."""
_CLICKED_SHARE = 0.7


def survey(site: Site, parameters: GrowParameters) -> Terrain:
    slicing = Slicing.of(site)
    sample, near = (site.read(site.around(slicing.lengths(*each))) for each in (_SAMPLE, _NEAR))
    if np.ptp(sample) == 0:
        site.contrast_range()
    clicked = float(np.median(site.read(site.around(slicing.lengths(1, 0)))))
    sign = {"linear": 1, "inverse": -1}.get(parameters.rule)
    if not chest.is_ct(sample):
        sign = sign or _sign(sample, clicked)
        contrast = Contrast.of(sample, np.ones(sample.shape, bool), slicing, sign)
    elif sign == -1:
        edge = chest.airway_edge(site.read(site.around(_NEST[0])))
        airways = partial(chest.airway_deposit, slicing=slicing, edge=edge)
        deposit = site.filtered(airways, slicing.reach + CREST)
        return _terrain(site, slicing, deposit, f"inverse, airways below {edge:.0f} HU")
    else:
        contrast = chest.ct_contrast(sample, near, slicing)
    terrain = _by_contrast(site, contrast)
    if terrain.deposit(Window.around(terrain.anthill)).item() >= BREAK_EVEN:
        return terrain
    # The user says that a vessel is here, so the bar for a wide one was too high.
    height = _CLICKED_SHARE * (contrast.sign * clicked - contrast.background)
    least = min(max(height, contrast.least_thin), contrast.least_wide)
    return _by_contrast(site, replace(contrast, least_wide=least))


def _sign(sample: Array, clicked: float) -> int:
    """-1 for dark vessels: if the histogram has a long dark tail, on the anthill's side."""
    low, middle, high = np.quantile(sample.ravel()[::7], [0.005, 0.5, 0.995])
    return -1 if clicked < middle and middle - low > _LONG_TAIL * (high - middle) else 1


def _by_contrast(site: Site, contrast: Contrast) -> Terrain:
    rule = "linear" if contrast.sign > 0 else "inverse"
    words = f"{rule}, by a local contrast of at least {contrast.least_thin:.3g}"
    return _terrain(site, contrast.slicing, site.filtered(contrast.deposit, contrast.halo), words)


def _terrain(
    site: Site, slicing: Slicing, deposit: Callable[[Window], Array], rule: str
) -> Terrain:
    """With the anthill on the richest voxel beside the click, as a thin vessel is hard to hit."""
    nest = site.around(slicing.lengths(*_NEST))
    voxels = nest.voxels
    steps = np.linalg.norm(voxels - site.anthill, axis=1)
    anthill = as_voxel(voxels[np.argmax(deposit(nest).ravel() - _PRICE_OF_A_STEP * steps)])
    return Terrain(deposit, rule, anthill, barren=_BARREN, visits=1, keeps_islands=True)
