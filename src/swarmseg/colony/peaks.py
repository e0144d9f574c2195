"""The Gaussian of an image's histogram that an anthill belongs to (the paper's figure 10)."""

import numpy as np
from scipy import ndimage

from swarmseg.colony.rules import HALF_WIDTH
from swarmseg.colony.site import Site

_MOST_SAMPLES = 2_000_000
_BINS = 256


def peak_at(site: Site) -> tuple[float, float]:
    """The mean and standard deviation of the peak that lies uphill of the anthill's intensity."""
    frame = site.volume.frame
    values = site.read(frame, step=int(np.ceil(np.cbrt(frame.size / _MOST_SAMPLES))))
    counts, edges = np.histogram(values, _BINS, site.contrast_range())
    # Smoothing also closes the empty bins between the levels of an 8-bit image.
    counts = ndimage.gaussian_filter1d(counts.astype(float), 1.5, mode="constant")
    width = edges[1] - edges[0]
    top = min(int((np.median(site.read(site.around(1))) - edges[0]) / width), _BINS - 1)
    while counts[top] < (near := counts[max(top - 3, 0) : top + 4]).max():
        top = max(top - 3, 0) + int(near.argmax())
    # Mixed voxels widen a peak on the side of its neighbour, so the steeper flank is the truer.
    is_low = np.pad(counts < counts[top] / 2, 1, constant_values=True)
    half_width = min(is_low[top + 1 :].argmax(), is_low[top + 1 :: -1].argmax()) - 0.5
    return float(edges[top] + width / 2), float(max(half_width, 0.5) * width / HALF_WIDTH)
