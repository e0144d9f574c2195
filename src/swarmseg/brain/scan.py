"""From what the user gives to the brain that the methods work on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from swarmseg.brain.contrast import check_intensities
from swarmseg.brain.extraction import find_brain
from swarmseg.brain.masks import brain_mask, lesion_mask
from swarmseg.brain.parameters import TISSUE_NAMES, TISSUES
from swarmseg.colony.site import given_voxels
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.volume import Volume, check_is_volume
from swarmseg.images.window import Voxel, Window
from swarmseg.jobs import Job, Progress

_FEWEST_SLICES, _FEWEST_VOXELS = 3, 1000
_NARROWEST_MM, _WIDEST_MM = 20, 2500
_USUAL_FIELD_MM = 220
"""The longest side of a scan whose spacing is unknown is taken to be this."""
_SAMPLE = 200_000
_AIR = 0.15
"""Air lies in this lowest part of a scan's range."""


@dataclass(frozen=True, eq=False)
class Brain:
    """The arrays cover `window` of the volume."""

    volume: Volume
    window: Window
    sides: Array
    """Of a voxel in mm, or a guess."""
    values: Array
    """Float32 and finite, above `black`, and 0 outside the mask."""
    black: float
    """The intensity of no signal, which a bias field leaves alone."""
    mask: Array
    mask_origin: str
    lesions: Array
    usable: Array
    """The voxels that the fit may learn from: in the brain, with a value, and in no lesion."""


def brain_of(volume: Volume, mask: Any, lesions: Any) -> Job[Brain]:
    check_is_volume(volume)
    if min(volume.frame.shape) < _FEWEST_SLICES:
        raise InputError(f"a brain scan must be 3D; this image has shape {volume.shape}")
    sides = volume.voxel_sides * (1 if volume.spacing else _USUAL_FIELD_MM / max(volume.shape))
    if not _NARROWEST_MM <= (field := (sides * volume.shape).max()) <= _WIDEST_MM:
        raise InputError(
            f"the image is {field:.4g} mm across, which is no human brain's size: "
            "check that its spacing is in mm"
        )
    if mask is not None:
        mask = brain_mask(mask, volume)
    if lesions is not None:
        lesions = lesion_mask(lesions, volume)

    yield Progress("Reading the scan", 0)
    values = volume.read(volume.frame)
    is_missing, has_value = ~np.isfinite(values), _has_value(values)
    black = _black(values, has_value)
    values -= black
    values[~has_value] = 0
    origin = "given"
    if mask is None:
        mask, origin = yield from find_brain(values, has_value, sides)
        if lesions is not None:
            # A dark lesion at the surface looks like the space around the brain.
            mask |= ndimage.binary_propagation(lesions & mask, mask=lesions)

    window = Window.of(mask).grown(2).clipped(volume.frame)
    values, mask, has_value = (each[window.slices].copy() for each in (values, mask, has_value))
    lesions = np.zeros_like(mask) if lesions is None else lesions[window.slices] & mask
    usable = mask & has_value & ~lesions
    if (count := np.count_nonzero(usable)) < _FEWEST_VOXELS:
        raise InputError(
            f"only {count} voxels of the brain have a value and lie outside the lesion mask, "
            "which is too few to tell tissues apart"
        )
    if (gaps := mask & is_missing[window.slices]).any():
        nearest = ndimage.distance_transform_edt(~has_value, sides, False, return_indices=True)
        values[gaps] = values[tuple(nearest[:, gaps])]
    return Brain(volume, window, sides, values * mask, black, mask, origin, lesions, usable)


def checked_anthills(
    anthills: Mapping[str, ArrayLike] | None, brain: Brain
) -> dict[str, tuple[Voxel, ...]]:
    """The user's anthills, for the tissues that have any."""
    if anthills is None:
        return {}
    if not isinstance(anthills, Mapping) or not set(anthills) <= set(TISSUES):
        raise InputError('give anthills by tissue ("csf", "gm" or "wm"), as in {"wm": [(z, y, x)]}')
    checked = {tissue: given_voxels(voxels, 3) for tissue, voxels in anthills.items()}
    for tissue, voxels in checked.items():
        for voxel in voxels:
            place = Window.around(voxel).within(brain.window)
            if not (brain.window.holds(voxel) and brain.usable[place].item()):
                raise InputError(
                    f"the {TISSUE_NAMES[tissue]} anthill {voxel} lies outside the brain, "
                    "or in a lesion"
                )
    return {tissue: tuple(dict.fromkeys(voxels)) for tissue, voxels in checked.items() if voxels}


def _has_value(values: Array) -> Array:
    """False for NaN, and for the constant that fills the image around a stripped brain or head."""
    has_value = np.isfinite(values)
    faces = _faces(values)
    levels, counts = np.unique(faces, return_counts=True)
    if counts.max() > len(faces) / 3:
        fill = levels[counts.argmax()]
        if fill <= 0 or np.count_nonzero(values < fill) < 0.01 * np.count_nonzero(values > fill):
            has_value &= values != fill
    return has_value


def _faces(values: Array) -> Array:
    return np.concatenate([values.take([0, -1], axis).ravel() for axis in range(3)])


def _black(values: Array, has_value: Array) -> float:
    """0, unless the scan was stored with an offset. Scans that cannot be MRI end here."""
    sample = values[has_value][:: np.count_nonzero(has_value) // _SAMPLE + 1]
    check_intensities(sample)
    darkest, brightest = np.quantile(sample, [0.002, 0.99]).tolist()
    around = float(np.median(np.nan_to_num(_faces(values))))
    is_air = 0 < around < darkest + _AIR * (brightest - darkest)
    return min(darkest, around if is_air else 0)
