"""The user's masks of the brain and of lesions, as booleans on the scan's grid."""

from typing import Any

import numpy as np

from swarmseg.colony.habitat import check_shape
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.grids import on_grid_of
from swarmseg.images.volume import Volume

_MOST_ML = 3000
"""The largest skulls hold about 2200 ml, and a head is about 4000."""
_OVERSHOOT = 1.5
"""A mask that was resampled with splines goes beyond 1."""
_PLATEAU = 0.9


def brain_mask(given: Any, volume: Volume) -> Array:
    array = _on_grid("mask", given, volume)
    # A stripped scan may serve as a mask. Even when scaled to 1, it has no plateau there.
    mask = array >= 0.5
    if not (_holds_shares(array) and mask.any() and np.quantile(array[mask], 0.25) > _PLATEAU):
        mask = array > 0
    if not (count := np.count_nonzero(mask)):
        raise InputError("the mask is empty")
    if (ml := count * (volume.voxel_mm3 or 0) / 1000) > _MOST_ML:
        raise InputError(
            f"the mask holds {ml:.0f} ml, which is more than any brain: it must leave out the "
            "skull and the scalp. Without a mask, the brain is found"
        )
    return mask


def lesion_mask(given: Any, volume: Volume) -> Array:
    array = _on_grid("lesion mask", given, volume)
    return array >= 0.5 if _holds_shares(array) else array > 0


def _holds_shares(array: Array) -> bool:
    return array.dtype.kind == "f" and not (array > _OVERSHOOT).any()


def _on_grid(name: str, given: Any, volume: Volume) -> Array:
    array = on_grid_of(volume, given) if isinstance(given, Volume) else np.asarray(given)
    if array.ndim > 3 and array.squeeze().shape == volume.shape:
        array = array.squeeze()
    check_shape(name, array, volume)
    if array.dtype.kind not in "biuf":
        raise InputError(f"the {name} must hold numbers or booleans, not {array.dtype}")
    return np.asarray(array)
