"""In CT the intensities say what is lung, wall and airway, which contrast alone cannot."""

from dataclasses import replace

import numpy as np

from swarmseg.colony import rules
from swarmseg.colony.presets.vessel.contrast import Contrast
from swarmseg.colony.presets.vessel.sections import CREST, Slicing
from swarmseg.geometry import Array

_AIRWAY_MARGIN_HU, _AIRWAY_RAMP_HU, _AIRWAY_EDGES_HU = 50, 40, (-950, -920)
_AIR_HU, _LUNG_HU, _SOFT_HU = -1100, -500, -200
_LEAST_AIR_SHARE = 0.05
_LEAST_LUNG_VESSEL_HU = 120


def is_ct(sample: Array) -> bool:
    """Whether there is air, and it has its Hounsfield value."""
    is_air = (sample > _AIR_HU) & (sample < _LUNG_HU)
    return bool(is_air.mean() > _LEAST_AIR_SHARE and sample.max() > _SOFT_HU)


def ct_contrast(sample: Array, near: Array, slicing: Slicing) -> Contrast:
    """Against lung if that is what lies near the anthill, and else against soft tissue."""
    if np.quantile(near, 0.25) > _LUNG_HU:
        return Contrast.of(sample, sample > _SOFT_HU, slicing, 1)
    contrast = Contrast.of(sample, sample < _LUNG_HU, slicing, 1)
    least = max(contrast.least_thin, _LEAST_LUNG_VESSEL_HU)
    return replace(contrast, least_thin=least, least_wide=np.inf, wall=_LUNG_HU)


def airway_edge(lumen: Array) -> float:
    """A little above the clicked air, which scanners show differently, and below healthy lung."""
    return float(np.clip(np.quantile(lumen, 0.4) + _AIRWAY_MARGIN_HU, *_AIRWAY_EDGES_HU))


def airway_deposit(values: Array, slicing: Slicing, edge: float) -> Array:
    """Pure air, and the blurred rim between it and a solid wall."""
    smooth = slicing.smoothed(values)
    air = rules.ramp(smooth, edge + _AIRWAY_RAMP_HU, edge - _AIRWAY_RAMP_HU)
    is_rim = slicing.highest(smooth < edge, CREST) & (slicing.highest(smooth, CREST) > _SOFT_HU)
    return np.maximum(air, is_rim * rules.ramp(smooth, 0, 2 * _LUNG_HU))
