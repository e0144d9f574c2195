"""The lungs by region growing, on the coarse grid of 2 mm. Lengths here are in its voxels."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from swarmseg.geometry import Array
from swarmseg.images.volume import Volume
from swarmseg.images.window import Window
from swarmseg.jobs import Job, Progress
from swarmseg.lung.filters import dilated, eroded, squared_distances
from swarmseg.lung.results import LEFT, RIGHT
from swarmseg.lung.screening import refuse

SIDE_MM = 2.0
_STAGE = "Finding the lungs"
_LUNG_EDGE_HU = -400
_GAS_HU = -975
"""A region with a lower median holds only gas: bowel, a sinus, or a gap beside the table."""
_LEAST_SECTION = 600
"""24 cm², which a lung's widest slice exceeds and a sinus does not."""
_TRACHEA_SECTION, _TRACHEA_OFF_CENTRE, _LEAST_TRACHEA_LENGTH = (12, 200), 18, 6
_AIRWAY_EDGES_HU, _LARGEST_AIRWAYS = (-850, -880, -910, -940, -970), 15_000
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
    trachea = _trachea(air, image)
    yield Progress(_STAGE, 0.6)
    sides = _apart(air & ~dilated(trachea, 1.8))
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
        if np.mean(walls[region] == 4) > 0.3 and np.median(image[region]) > _GAS_HU:
            air |= region
            largest = max(largest, sizes[label])
    return air


def _trachea(air: Array, image: Array) -> Array:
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
    is_central = abs(across - air.shape[2] / 2) < _TRACHEA_OFF_CENTRE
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


def _apart(air: Array) -> tuple[Array, Array]:
    """The right and the left lung. Where they touch, they are eroded until they part."""
    columns = np.arange(air.shape[2])
    is_left = columns >= air.shape[2] / 2
    for radius in (0, 1, 2, 3, 5):
        cores, count = ndimage.label(eroded(air, radius))
        inside = np.nonzero(cores)
        sizes = np.bincount(cores[inside], minlength=count + 1)
        leftness = np.bincount(cores[inside], is_left[inside[2]], count + 1) / sizes.clip(min=1)
        is_large = sizes > 0.02 * sizes.max()
        if not (is_large & (abs(leftness - 0.5) < 0.25) & (sizes > 0.7 * sizes.sum())).any():
            reach = 3 * radius + 1
            right, left = (
                squared_distances((is_large & side)[cores], reach)
                for side in (leftness < 0.5, leftness >= 0.5)
            )
            air = air & (np.minimum(right, left) <= 3 * reach**2)
            return air & (right <= left), air & (left < right)
    return air & ~is_left, air & is_left


def _closed(lung: Array) -> Array:
    """With its vessels, and with the nodules on its pleura, which a rolling ball cannot enter."""
    box, rim = Window.of(lung), _CLOSING + 1
    grown = dilated(np.pad(lung[box.slices], rim), _CLOSING)
    outside, _ = ndimage.label(~grown, _IN_PLANE)
    is_outside = np.zeros(outside.max() + 1, bool)
    is_outside[outside[:, 0, 0]] = True
    closed = np.zeros(lung.shape, bool)
    closed[box.slices] = ~dilated(is_outside[outside], _CLOSING)[rim:-rim, rim:-rim, rim:-rim]
    return closed
