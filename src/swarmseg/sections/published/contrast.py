"""The contrast step (section 5), on an image in which the layers are bright."""

import numpy as np
from skimage.filters import threshold_otsu

from swarmseg.geometry import Array

BACKGROUND_PERCENT = 65
SATURATED_PERCENT = 5


def stretched(values: Array) -> Array:
    """Saturate the background and the strongest stain, and spread the rest from 0 to 1."""
    low, high = np.percentile(values, [BACKGROUND_PERCENT, 100 - SATURATED_PERCENT])
    if low == high:
        return (values > low).astype(float)
    return np.clip((values - low) / (high - low), 0, 1)


def binarized(roi: Array) -> Array:
    """T: 1 on what may be a layer and 0 elsewhere. NaN marks the pixels off the tissue."""
    image = np.zeros(roi.shape, np.float32)
    on_tissue = ~np.isnan(roi)
    if on_tissue.any():
        values = np.rint(255 * stretched(roi[on_tissue])).astype(np.uint8)
        image[on_tissue] = values > threshold_otsu(values)
    return image
