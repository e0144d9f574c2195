"""The lungs by region growing, on the coarse grid of 2 mm. Lengths here are in its voxels."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from skimage.segmentation import watershed

from swarmseg.geometry import Array
from swarmseg.images.volume import Volume
from swarmseg.images.window import Window
from swarmseg.jobs import Job, Progress
from swarmseg.lung.filters import dilated, eroded, smoothed
from swarmseg.lung.results import LEFT, RIGHT
from swarmseg.lung.screening import refuse

SIDE_MM = 2.0
_STAGE = "Finding the lungs"
_LUNG_EDGE_HU = -400
_GAS_HU, _LEAST_VESSEL_SHARE = -975, 0.02
"""A darker region without vessels holds only gas: bowel, a sinus, or a gap beside the table."""
_LEAST_SECTION = 600
"""24 cm², which a lung's widest slice exceeds and a sinus does not."""
_TRACHEA_SECTION, _TRACHEA_OFF_CENTRE, _LEAST_TRACHEA_LENGTH = (12, 200), 18, 6
_AIRWAY_EDGES_HU, _LARGEST_AIRWAYS = (-850, -880, -910, -940, -970), 15_000
_JUNCTION_REACH = 20
"""The lungs may touch so far from the body's midline."""
_CLOSING = 8
_MARGIN = 6
_IN_PLANE = np.pad(ndimage.generate_binary_structure(2, 1)[None], ((1, 1), (0, 0), (0, 0)))


@dataclass(frozen=True, eq=False)
class Lungs:
    window: Window
    """Of the coarse grid. The arrays cover it."""
    labels: Array
    trachea: Array
    """With the main bronchi. It is empty if the scan does not reach it."""


def find_lungs(coarse: Volume, scan: Volume) -> Job[Lungs]:
    """Raises an `InputError` about `scan` if there are none."""
    air = yield from _breathed_air(coarse.array)
    if air.sum(axis=(1, 2)).max() < _LEAST_SECTION:
        refuse(scan, "no lung was found inside the body")
    window = Window.of(air).grown(_MARGIN).clipped(coarse.frame)
    air, image = air[window.slices], coarse.array[window.slices]
    yield Progress(_STAGE, 0.5)
    tissue = (coarse.array[window.slices[0]][::4] > _LUNG_EDGE_HU).sum(axis=(0, 1))
    midline = float(np.average(np.arange(len(tissue)), weights=tissue + 1)) - window.start[2]
    trachea = _trachea(air, image, midline)
    yield Progress(_STAGE, 0.6)
    sides = _apart(air & ~dilated(trachea, 1.8), image, midline)
    if not any(side.any() for side in sides):
        refuse(scan, "no lung was found beside the airways")
    labels = np.zeros(air.shape, np.uint8)
    for label, side in zip((RIGHT, LEFT), sides, strict=True):
        yield Progress(_STAGE, 0.6 + 0.15 * label)
        if side.any():
            labels[side | _closed(side) & (labels == 0)] = label
    labels[dilated(trachea, 1)] = 0
    return Lungs(window, labels, trachea)


def _breathed_air(image: Array) -> Job[Array]:
    """The large regions of lung density that the body surrounds."""
    is_air = image < _LUNG_EDGE_HU
    body = dilated(eroded(~is_air, 1.5), 1.5)  # Without the table's shell, sheets and cables.
    yield Progress(_STAGE, 0.1)
    walls = np.zeros(image.shape, np.uint8)
    for axis in (1, 2):
        for step in (1, -1):
            along = (slice(None),) * axis + (slice(None, None, step),)
            walls[along] += np.logical_or.accumulate(body[along], axis)
    yield Progress(_STAGE, 0.2)
    # Three walls are enough, because a narrow field of view cuts a lung open.
    regions, _ = ndimage.label(is_air & (walls >= 3))
    sizes = np.bincount(regions[regions > 0], minlength=1)
    air, largest = np.zeros(image.shape, bool), 0
    for label in np.argsort(-sizes, kind="stable")[:8]:
        yield Progress(_STAGE, 0.3)
        if sizes[label] <= max(_LEAST_SECTION, 0.04 * largest):
            break
        region = regions == label
        if np.mean(walls[region] == 4) <= 0.3:
            continue
        is_large = sizes[label] > 0.3 * largest
        if np.median(image[region]) > _GAS_HU or (is_large and _has_vessels(region, image)):
            air |= region
            largest = max(largest, sizes[label])
    return air


def _has_vessels(region: Array, image: Array) -> bool:
    """A lung with severe emphysema is as dark as gas, but vessels still cross it."""
    inner = image[eroded(region, 2)]
    return bool(len(inner) and np.mean(inner > np.median(inner) + 100) > _LEAST_VESSEL_SHARE)


def _trachea(air: Array, image: Array, midline: float) -> Array:
    """Grown from the longest narrow tube near the midline, as far as it goes without a leak."""
    sections, count = ndimage.label(air & (image < -700), _IN_PLANE)
    inside = np.nonzero(sections)
    owners = sections[inside]
    areas = np.bincount(owners, minlength=count + 1)
    across, density = (
        np.bincount(owners, values, count + 1) / areas.clip(min=1)
        for values in (inside[2], image[inside])
    )
    is_narrow = (areas >= _TRACHEA_SECTION[0]) & (areas <= _TRACHEA_SECTION[1])
    is_central = abs(across - midline) < _TRACHEA_OFF_CENTRE
    tubes, count = ndimage.label((is_narrow & is_central & (density < -860))[sections])
    tube = tubes == np.bincount(tubes[tubes > 0], minlength=2)[1:].argmax() + 1
    if tube.any(axis=(1, 2)).sum() < _LEAST_TRACHEA_LENGTH:
        return np.zeros(air.shape, bool)
    for edge in _AIRWAY_EDGES_HU:
        regions, _ = ndimage.label(air & (image < edge) | tube)
        airways = regions == regions[tube][0]
        if np.count_nonzero(airways) < min(_LARGEST_AIRWAYS, 0.1 * np.count_nonzero(air)):
            return airways
    return tube


def _apart(air: Array, image: Array, midline: float) -> tuple[Array, Array]:
    """The right and the left lung. Both flood inwards, and meet where the tissue is densest."""
    offsets = np.arange(air.shape[2]) - midline
    reach = min(_JUNCTION_REACH, air.shape[2] / 4)
    sides = air * np.select([offsets < -reach, offsets > reach], [RIGHT, LEFT]).astype(np.uint8)
    if (is_between := abs(offsets) <= reach + 1).any():
        density = smoothed(np.ascontiguousarray(image[..., is_between]), 1)
        flooded = watershed(density, sides[..., is_between], mask=air[..., is_between])
        sides[..., is_between] = flooded
    return sides == RIGHT, sides == LEFT


def _closed(lung: Array) -> Array:
    """With its vessels, and with the nodules on its pleura, which a rolling ball cannot enter."""
    box, rim = Window.of(lung).grown(1).clipped(Window.between(0, lung.shape)), _CLOSING + 1
    # Where the scan ends inside a lung, the lung goes on, or the ball would enter from there.
    longer = np.pad(lung[box.slices], ((rim, rim), (0, 0), (0, 0)), "edge")
    outside, _ = ndimage.label(~dilated(np.pad(longer, ((0, 0), (rim, rim), (rim, rim))), _CLOSING))
    is_outside = np.zeros(outside.max() + 1, bool)
    is_outside[outside[:, 0, 0]] = True
    closed = np.zeros(lung.shape, bool)
    closed[box.slices] = ~dilated(is_outside[outside], _CLOSING)[rim:-rim, rim:-rim, rim:-rim]
    return closed
