"""Vary a scan's slices, sharpness, noise and depth of breath."""

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array

from swarmseg import Volume
from swarmseg.lung.filters import smoothed


def rescanned(
    image: np.ndarray,
    like: Volume,
    rng: np.random.Generator,
    *,
    slice_mm: float | None = None,
    sharpening: float = 0,
    noise_hu: float = 0,
    haze_hu: float = 0,
) -> Volume:
    """As another scanner might show it. `haze_hu` makes the lungs denser, as on breathing out."""
    sides, origin = like.voxel_sides, like.origin
    if slice_mm:
        old, new = np.arange(len(image)) * sides[0], np.arange(0, len(image) * sides[0], slice_mm)
        tent = (max(sides[0], 0.8 * slice_mm) - abs(new[:, None] - old)).clip(min=0)
        tent = np.float32(tent / tent.sum(axis=1, keepdims=True))
        planes = csr_array(tent) @ image.reshape(len(image), -1)
        image, sides = planes.reshape(-1, *image.shape[1:]), (slice_mm, *sides[1:])
    # Each slice takes its noise from a random part of one sheet, which is much quicker.
    height, width = image.shape[1:]
    sheet = ndimage.gaussian_filter(rng.standard_normal((2 * height, 2 * width), np.float32), 0.6)
    sheet *= noise_hu / sheet.std()
    result = np.empty(image.shape, np.int16)
    for index, plane in enumerate(image):
        plane = plane + haze_hu * np.minimum((plane + 1000) / 130, plane / -870).clip(min=0)
        if sharpening:
            plane += sharpening * (plane - smoothed(np.float32(plane[None]), 1.0)[0])
        top, left = rng.integers((height, width))
        result[index] = np.rint(plane + sheet[top : top + height, left : left + width])
    return Volume(result, sides, origin=origin, direction=like.direction)
