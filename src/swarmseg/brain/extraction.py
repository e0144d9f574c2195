"""Finds the brain in a scan that comes without a mask."""

import numpy as np
from scipy import ndimage
from skimage.segmentation import watershed

from swarmseg.brain.contrast import NO_BRAIN
from swarmseg.brain.grids import (
    closed,
    coarse_grid,
    dilated,
    distance_from,
    eroded,
    filled,
    largest_piece,
    resized,
)
from swarmseg.colony.bias import fit_bias
from swarmseg.colony.presets.tissue.cells import joined, roughness_of
from swarmseg.colony.presets.tissue.levels import purity
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.window import Window
from swarmseg.jobs import Job, Progress

_STAGE = "Finding the brain"
_SIDE = 2.0
"""Of the working grid. All lengths here are in mm."""
_CRANIUM = 65
"""White matter is first sought so far from the head's middle, which leaves out the neck."""
_DEGREES = (1, 1, 2, 2, 2, 3, 3)
_TOLERANCE = 0.08
_DARKEST, _GREY, _FAT = 0.48, 0.75, 1.35
"""As shares of white matter's intensity: the pial surface, the cortex, and what no brain has."""
_NEAR, _FAR = 10, 36
"""From the white matter's core: most of a brain is nearer than the first, and none is farther."""
_BARE_SHARE = 0.62
_BRIDGE, _SULCI, _CSF_RIM = 4.1, 10, 2.1


def find_brain(values: Array, has_value: Array, sides: Array) -> Job[tuple[Array, str]]:
    """The brain's mask, and whether the scan was `stripped` already or the brain `extracted`."""
    shape, steps = coarse_grid(values.shape, sides, _SIDE)
    cells = resized(values, shape)
    head = _head(cells, steps)
    yield Progress(_STAGE, 0.2)
    core, cells = _white_matter(cells, head, steps)
    yield Progress(_STAGE, 0.5)
    from_core = distance_from(core, steps, _FAR)
    if np.mean(from_core[head] < _NEAR) < _BARE_SHARE:
        brain = yield from _within_skull(cells, head, from_core, steps)
    elif np.count_nonzero(has_value) * sides.prod() < 1.3 * head.sum() * steps.prod():
        near = resized(dilated(head, steps, 3 * _SIDE), values.shape) > 0.5
        return filled(has_value & near), "stripped"
    else:
        brain = head  # Bare, but amid noise.
    return resized(brain, values.shape) > 0.5, "extracted"


def _head(cells: Array, steps: Array) -> Array:
    positive = cells.clip(0, np.quantile(cells, 0.995))
    if not positive.any():
        raise InputError(NO_BRAIN)
    typical = np.square(positive).sum() / positive.sum()
    return largest_piece(closed(cells > typical / 4, steps, _SULCI))


def _white_matter(cells: Array, head: Array, steps: Array) -> tuple[Array, Array]:
    """Its connected core, and the image over its local intensity."""
    depth = ndimage.distance_transform_edt(np.pad(head[::2, ::2, ::2], 1), 2 * steps)
    middle = 2 * (np.argwhere(depth >= 0.9 * depth.max()).mean(axis=0) - 1)
    offsets = zip(np.indices(cells.shape, sparse=True), middle, steps, strict=True)
    cranium = head & (sum(((at - mid) * step) ** 2 for at, mid, step in offsets) < _CRANIUM**2)
    if not cranium.any():
        raise InputError(NO_BRAIN)
    roughness = roughness_of(cells)
    pure = purity(roughness, roughness[cranium])
    # Ventricles and muscle are even too, but darker. Fat is brighter, but thin.
    brightness = cells.clip(0, np.quantile(cells[cranium], 0.85))
    likeness = ndimage.gaussian_filter(pure * brightness**2, 4 / steps) * cranium
    deepest = likeness >= 0.8 * likeness.max()
    if not (level := np.median(cells[deepest])) > 0:
        raise InputError(NO_BRAIN)
    gains, field = cells / level, np.ones_like(cells)
    for degree in _DEGREES:
        is_like = (abs(gains - field) < _TOLERANCE * field) & (pure > 0.05)
        core = joined(is_like, np.argwhere(deepest))
        field = fit_bias(gains, pure * core, degree, 1e-3)
    if not core.any():
        raise InputError(NO_BRAIN)
    return core, gains / field


def _within_skull(cells: Array, head: Array, from_core: Array, steps: Array) -> Job[Array]:
    """White matter and scalp flood the head from bright to dark, and meet in the skull."""
    skin = ~eroded(head, steps, 4)
    is_fat = (cells > _FAT) & (from_core > _NEAR / 2)
    outside = (from_core >= _FAR) | (skin & (from_core > _NEAR)) | is_fat
    # Blurring lowers thin bridges, such as nerves and veins.
    heights = ndimage.gaussian_filter(cells.clip(0, _GREY), 1.5 / steps)
    is_tissue = cells > _DARKEST
    box = Window.of(from_core < _FAR).slices
    markers = np.where(from_core == 0, 1, 2 * outside)[box]
    yield Progress(_STAGE, 0.6)
    basin = np.zeros_like(head)
    basin[box] = watershed(-heights[box], markers, mask=is_tissue[box]) == 1
    yield Progress(_STAGE, 0.8)
    solid = largest_piece(eroded(closed(basin, steps, _SIDE + 0.1), steps, _BRIDGE))
    if not solid.any():
        raise InputError(NO_BRAIN)
    brain = basin & dilated(solid, steps, _BRIDGE + _SIDE)
    return dilated(closed(brain, steps, _SULCI), steps, _CSF_RIM)
