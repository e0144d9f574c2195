"""Refuses scans whose tissues would get the wrong names.

White matter lies beneath the cortex in every brain, and only in T1 is it the brighter of the two.
"""

import numpy as np

from swarmseg.brain.grids import distance_from, eroded, filled
from swarmseg.brain.levels import Levels
from swarmseg.errors import InputError
from swarmseg.geometry import Array

NO_BRAIN = "no brain was found: this is not a scan of a head, or its contrast is not T1"
_NOT_T1 = (
    "the contrast is not T1: white matter is not brighter than the cortex around it. "
    "Use a T1-weighted scan of a brain, not T2, FLAIR, proton density or CT"
)
_A_MAP = "this looks like a probability map, not like a T1-weighted scan: grey matter has no peak"
_LEAST_CONTRAST = 1.05
"""Of white matter over grey: 1.1 or more in T1. The soft tissues of a CT are closer."""
_DEEP_MM = 15
_LEAST_DEPTH_RATIO = 1.06
"""Of white matter's mean depth to grey matter's: 1.2 or more in T1, and under 0.95 in others."""
_MOST_GAP_RATIO = 2.2
"""In T2, CSF stands far out above the other tissues. In T1, white matter does not."""
_MOST_LABELS = 9
_PILE = 3
"""How many times fuller than any in between the top tenth of a probability map's range is."""
_FAINT, _LEAST_PEAK = 0.1, 1.3
"""A blurred map fades out: this share of it is under this share of its top, and it has no peak."""


def check_intensities(sample: Array) -> None:
    """Refuses what cannot be an MRI. `sample` leaves out the constant that fills the background."""
    if not sample.size or not np.ptp(sample):
        raise InputError("the image has no contrast, so it is not a T1-weighted scan of a brain")
    is_airy = sample < -300
    if 0.005 < is_airy.mean() < 1 and abs(np.median(sample[~is_airy])) < 100:
        water = np.mean(abs(sample[~is_airy]) < 120)
        if water > 0.5 and sample.min() < -900:
            raise InputError("this looks like a CT in Hounsfield units; its contrast is not T1")
    if sample.min() >= 0 and sample.max() <= _MOST_LABELS and not (sample % 1).any():
        raise InputError("this looks like a map of labels, not like a T1-weighted scan")
    # A scan has grey matter's peak in mid-range. A map of one tissue has a valley there.
    tenths, _ = np.histogram(sample, 10, tuple(np.quantile(sample, [0.002, 0.99])))
    if min(tenths[-1] / _PILE, 2 * tenths[0]) > tenths[2:-1].max():
        raise InputError(_A_MAP)


def check_levels(levels: Levels) -> Levels:
    if not (levels.csf < levels.gm and 0 < _LEAST_CONTRAST * levels.gm < levels.wm):
        raise InputError("three tissues cannot be told apart in this image: its contrast is not T1")
    return levels


def check_contrast(cells: Array, inside: Array, mask: Array, steps: Array, levels: Levels) -> None:
    """`cells` are free of bias. Those that are `inside` have a value, and `mask` is the brain."""
    csf, gm, wm, has_pure_csf = levels
    is_tissue, is_white = inside & (cells > (csf + gm) / 2), inside & (cells > (gm + wm) / 2)
    is_grey = is_tissue & ~is_white
    if wm - gm > _MOST_GAP_RATIO * (gm - csf) or not (is_grey.any() and is_white.any()):
        raise InputError(_NOT_T1)
    own = cells[inside]
    peak, valley = (np.mean(abs(own - level) < (gm - csf) / 4) for level in (gm, (csf + gm) / 2))
    if np.mean(own < _FAINT * wm) > _FAINT and peak < _LEAST_PEAK * valley:
        raise InputError(_A_MAP)
    depth = distance_from(~filled(mask), steps, _DEEP_MM)
    if depth[is_grey].mean() > 0.9 * _DEEP_MM:
        # A block cut from a brain has no surface, but white matter is still the thicker tissue.
        grey, white = (eroded(own, steps, steps.max())[own].mean() for own in (is_grey, is_white))
        is_t1 = has_pure_csf and white > grey
    else:
        # Wide ventricles are deep and bright in T2, so the middle intensities are asked as well.
        quarters = np.digitize(cells[is_tissue], np.quantile(cells[is_tissue], [0.1, 0.4, 0.7]))
        sums, counts = (np.bincount(quarters, each, 4) for each in (depth[is_tissue], None))
        is_t1 = (
            depth[is_white].mean() > _LEAST_DEPTH_RATIO * depth[is_grey].mean()
            and sums[2] * counts[1] >= sums[1] * counts[2]
        )
    if not is_t1:
        raise InputError(_NOT_T1)
