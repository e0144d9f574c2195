"""From a T1-weighted scan to the fractions of its three tissues."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swarmseg.brain import default, published
from swarmseg.brain.parameters import TissueParameters
from swarmseg.brain.results import TissueFractions
from swarmseg.brain.scan import brain_of, checked_anthills
from swarmseg.brain.survey import survey_of
from swarmseg.images.scan_source import ScanSource
from swarmseg.images.volume import Volume
from swarmseg.jobs import Job, drain, within
from swarmseg.parameters import check_seed
from swarmseg.release import package_version

_METHODS = {"default": default.estimate, "published": published.estimate}


def tissue_fractions(
    volume: Volume,
    mask: Any = None,
    seed: int = 0,
    *,
    parameters: TissueParameters | None = None,
    lesions: Any = None,
    anthills: Mapping[str, ArrayLike] | None = None,
    **options: Any,
) -> TissueFractions:
    """Estimate the share of CSF, grey and white matter in each voxel of a T1-weighted scan.

    Parameters
    ----------
    volume
        A whole head or a skull-stripped brain, from `read_volume` or `Volume(array, spacing)`.
    mask
        The brain: an array of the volume's shape, or a `Volume` on its grid. Left out, it is found.
    seed
        The same input, parameters and seed give the same result.
    parameters, **options
        Each option, such as `method="published"`, replaces one field of `TissueParameters`.
    lesions
        Like `mask`. These voxels are left out of the fit, get no tissue, and are counted apart.
    anthills
        Voxels (z, y, x) by tissue, as in `{"wm": [(90, 100, 60)]}`. The tissues are `csf`, `gm` and
        `wm`. Those that are left out get their anthills automatically.

    Raises
    ------
    InputError
        With the reason, if the scan is not of a brain or its contrast is not T1.
    """
    extras = {"parameters": parameters, "lesions": lesions, "anthills": anthills}
    return drain(tissue_fractions_job(volume, mask, seed, **extras, **options))


def tissue_fractions_job(
    volume: Volume,
    mask: Any = None,
    seed: int = 0,
    *,
    parameters: TissueParameters | None = None,
    lesions: Any = None,
    anthills: Mapping[str, ArrayLike] | None = None,
    **options: Any,
) -> Job[TissueFractions]:
    """`tissue_fractions` as a job, to be watched or stopped.

    While colonies grow, one tissue after another, it yields `GrowthProgress` as `grow_job` does.
    Each view's window is on the volume's grid, and its label is 1 for CSF, 2 for grey matter and 3
    for white matter.
    """
    parameters = (parameters or TissueParameters()).changed(**options)
    check_seed(seed)
    brain = yield from within(0, 0.25, brain_of(volume, mask, lesions))
    given = checked_anthills(anthills, brain)
    survey = yield from within(0.25, 0.4, survey_of(brain))
    job = _METHODS[parameters.method](brain, survey, given, parameters, np.random.default_rng(seed))
    estimate = yield from within(0.4, 1, job)
    return TissueFractions(
        volume,
        ScanSource.of(volume),
        parameters,
        seed,
        package_version(),
        brain.mask_origin,
        brain.window,
        brain.mask,
        brain.lesions,
        estimate,
    )
