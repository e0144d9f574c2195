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
from swarmseg.brain.pairs import field_from_pairs
from swarmseg.colony.bias import fit_bias
from swarmseg.colony.evenness import purity, roughness_of
from swarmseg.colony.spreading import joined
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.window import Window
from swarmseg.jobs import Job, Progress

_STAGE = "Finding the brain"
_SIDE = 2.0
"""Of the working grid. All lengths here are in mm."""
_CRANIUM, _WIDEST_CORE = 65, 88
"""How far from the middle white matter is sought, and followed. That leaves out the neck."""
_EVENNESS_BLUR = 22
_DEGREES = (1, 1, 2, 2, 2, 3, 3)
_TOLERANCE = 0.08
_FAT = 1.35
"""Over white matter's intensity."""
_PIA, _BONE = 0.74, 0.3
"""Over grey matter's intensity."""
_SCALP = 13
"""A skin that comes nearer than this to the white matter is that of a bare brain."""
_CORTEX, _NEAR, _FAR = 6, 10, 40
"""From the white matter's core: the cortex, the nearest scalp, and the farthest brain."""
_BRIDGE, _SULCI, _CSF_RIM = 4.1, 10, 2.2
"""The radii of what is cut off as nerves or dura, of what is closed, and the CSF that is added."""
_LEAST_CORE, _LEAST_BRAIN = 0.07, 0.5
"""The share of the brain that is core, and that of the cranium which is brain."""
_MOST_BRIGHT = 0.25
"""The share of a brain's surface that may have nothing dark beside it. A liver's has more."""


def find_brain(values: Array, has_value: Array, sides: Array) -> Job[tuple[Array, str]]:
    """The brain's mask, and whether the scan was `stripped` already or the brain `extracted`."""
    shape, steps = coarse_grid(values.shape, sides, _SIDE)
    cells = resized(values, shape)
    head = _head(cells, steps)
    yield Progress(_STAGE, 0.2)
    middle = _middle(cells, head, steps)
    cranium = head & _ball(shape, steps, middle, _CRANIUM)
    if not cranium.any():
        raise InputError(NO_BRAIN)
    cells = _flattened(cells, head & _ball(shape, steps, middle, _WIDEST_CORE), steps)
    yield Progress(_STAGE, 0.3)
    core, cells = yield from _white_matter(cells, cranium, steps)
    from_core = distance_from(core, steps, _FAR)
    skin = head & ~ndimage.binary_erosion(head, border_value=1)
    if not skin.any():
        raise InputError("the brain's surface is not in this image, so give a mask of the brain")
    is_bare = np.quantile(from_core[skin], 0.25) < _SCALP
    if is_bare and np.count_nonzero(has_value) * sides.prod() < 1.3 * head.sum() * steps.prod():
        near = resized(dilated(head, steps, 3 * _SIDE), values.shape) > 0.5
        return filled(has_value & near), "stripped"
    yield Progress(_STAGE, 0.6)
    brain = yield from _within_skull(cells, from_core, steps, is_bare)
    if core[brain].mean() < _LEAST_CORE or brain[cranium].mean() < _LEAST_BRAIN:
        raise InputError(NO_BRAIN)
    return resized(brain, values.shape) > 0.5, "extracted"


def _head(cells: Array, steps: Array) -> Array:
    positive = cells.clip(0, np.quantile(cells, 0.995))
    if not positive.any():
        raise InputError(NO_BRAIN)
    typical = np.square(positive).sum() / positive.sum()
    return largest_piece(closed(cells > typical / 4, steps, _SULCI))


def _middle(cells: Array, head: Array, steps: Array) -> Array:
    """Where the head is both thick and even. A neck is thinner, and a jaw or a shoulder rougher."""
    sparse, roughness = np.s_[::2, ::2, ::2], _relative_roughness(cells)
    depth = ndimage.distance_transform_edt(np.pad(head[sparse], 1), 2 * steps)[1:-1, 1:-1, 1:-1]
    even = (purity(roughness, roughness[head]) * head)[sparse]
    likeness = depth**2 * ndimage.gaussian_filter(even, _EVENNESS_BLUR / (2 * steps))
    return 2 * np.argwhere(likeness >= 0.7 * likeness.max()).mean(axis=0)


def _relative_roughness(cells: Array) -> Array:
    return roughness_of(cells) / np.square(cells).clip(min=1e-6 * cells.max() ** 2)


def _ball(shape: Array, steps: Array, middle: Array, radius: float) -> Array:
    axes = zip(np.indices(tuple(shape), sparse=True), middle, steps, strict=True)
    return np.less(sum(((place - own) * step) ** 2 for place, own, step in axes), radius**2)


def _flattened(cells: Array, region: Array, steps: Array) -> Array:
    """With most of the bias removed, so that the core can reach a dim cerebellum."""
    roughness = _relative_roughness(cells)
    field = field_from_pairs(cells, purity(roughness, roughness[region]) * region, steps)
    return cells / field.clip(*np.quantile(field[region], [0.002, 0.998]).tolist())


def _white_matter(cells: Array, cranium: Array, steps: Array) -> Job[tuple[Array, Array]]:
    """Its connected core, and the image over its local intensity."""
    roughness = roughness_of(cells)
    pure = purity(roughness, roughness[cranium])
    # Ventricles and muscle are even too, but darker. Fat is brighter, but thin.
    brightness = cells.clip(0, np.quantile(cells[cranium], 0.85))
    likeness = ndimage.gaussian_filter(pure * brightness**2, 4 / steps) * cranium
    deepest = likeness >= 0.8 * likeness.max()
    if not (level := np.median(cells[deepest])) > 0:
        raise InputError(NO_BRAIN)
    gains, field, core = cells / level, np.ones_like(cells), cranium
    seeds, is_even = np.argwhere(deepest), pure > 0.05
    for done, degree in enumerate(_DEGREES):
        yield Progress(_STAGE, 0.3 + 0.3 * done / len(_DEGREES))
        middle = np.mean(np.unravel_index(np.flatnonzero(core)[::5], core.shape), axis=1)
        is_near = _ball(np.array(core.shape), steps, middle, _WIDEST_CORE)
        core = joined((abs(gains - field) < _TOLERANCE * field) & is_even & is_near, seeds)
        if not core.any():
            raise InputError(NO_BRAIN)
        field = fit_bias(gains, pure * core, degree, 1e-3)
    return core, gains / field


def _within_skull(cells: Array, from_core: Array, steps: Array, is_bare: bool) -> Job[Array]:
    """White matter and scalp flood the head from bright to dark, and meet in the skull."""
    core = from_core == 0
    grey = float(np.quantile(cells[from_core < _CORTEX], 0.25).clip(0.3, 1))
    pia = grey * min(_PIA, grey**1.2)  # Where grey matter is dark, CSF is darker still.
    outside = (from_core >= _FAR) | ((cells > _FAT) & (from_core > _NEAR / 2))
    if not is_bare:
        outside |= ~eroded(_head(cells, steps), steps, 2 * _SIDE) & (from_core > _NEAR)
    # Blurring lowers thin bridges, such as nerves and veins.
    heights = ndimage.gaussian_filter(cells.clip(0, grey), 1.5 / steps)
    box, basin = Window.of(from_core < _FAR).slices, np.zeros_like(core)
    markers = np.where(core, 1, 2 * outside)[box]
    yield Progress(_STAGE, 0.7)
    basin[box] = watershed(-heights[box], markers, mask=cells[box] > pia) == 1
    yield Progress(_STAGE, 0.9)
    solid = largest_piece(core | eroded(basin, steps, _BRIDGE))
    brain = closed(basin & dilated(solid, steps, _BRIDGE + _SIDE), steps, _SULCI)
    surface = brain & ~ndimage.binary_erosion(brain, border_value=1)
    if (surface & ~dilated(cells < pia, steps, 2 * _SIDE)).sum() > _MOST_BRIGHT * surface.sum():
        raise InputError(NO_BRAIN)
    rim = dilated(brain, steps, _CSF_RIM) & (cells > _BONE * grey) & (cells < pia)
    return filled(brain | rim)
