"""Refuse what is not a chest CT in Hounsfield units, and say why."""

from typing import NoReturn

import numpy as np

from swarmseg.errors import InputError
from swarmseg.images.volume import Volume, check_is_volume

_THICKEST_MM, _THINNEST_STACK_MM, _NARROWEST_MM, _LONGEST_MM = 8, 6, 80, 2500
_SAMPLED_SIDE = 64
_LEAST_SHARE = 0.02


def refuse(volume: Volume, reason: str) -> NoReturn:
    raise InputError(f"{volume.name} is not a chest CT in Hounsfield units: {reason}")


def check_scan(volume: Volume) -> None:
    """All that can be told before the lungs are looked for."""
    check_is_volume(volume)
    if len(volume.shape) < 3 or min(volume.shape) < 3:
        refuse(volume, "it is a flat image, and nodules are told from vessels in 3D")
    _check_values(volume)
    if volume.spacing is None:
        raise InputError(f"{volume.name} does not say how large its voxels are: give its spacing")
    sides = " × ".join(f"{side:.3g}" for side in volume.spacing)
    lengths = np.sort(volume.shape * volume.voxel_sides)
    if max(volume.spacing) > _THICKEST_MM:
        refuse(volume, f"its voxels of {sides} mm are too coarse to show a nodule")
    if lengths[0] < _THINNEST_STACK_MM or lengths[1] < _NARROWEST_MM or lengths[2] > _LONGEST_MM:
        size = " × ".join(f"{length:.0f}" for length in volume.shape * volume.voxel_sides)
        refuse(volume, f"with voxels of {sides} mm it measures {size} mm, which no chest does")


def _check_values(volume: Volume) -> None:
    sample = volume.sample(_SAMPLED_SIDE)
    sample = sample[np.isfinite(sample)]
    if not sample.size:
        refuse(volume, "its voxels have no values (NaN or infinite)")
    span = f"its values run from about {sample.min():.4g} to {sample.max():.4g}"
    if np.mean((sample > -1100) & (sample < -600)) < _LEAST_SHARE:
        refuse(volume, f"{span}, with no air or lung (−1100 to −600 HU)")
    tissue = sample[sample > -400]
    if len(tissue) < _LEAST_SHARE * len(sample) or abs(np.median(tissue)) > 250:
        refuse(volume, f"{span}, with no body of soft tissue (around 0 HU)")
