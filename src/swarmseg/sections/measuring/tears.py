"""Where the tissue is torn, so that the bare slide shows."""

import numpy as np
from scipy import ndimage
from skimage.measure import find_contours

from swarmseg.geometry import Array, transform
from swarmseg.images.section import Patch
from swarmseg.sections.measuring.features import spread_of

_BLUR_UM, _NARROWEST_UM = 6.0, 22.0
_LEAST_DEVIATIONS = 3.0
_LEAST_DENSITY, _LEAST_SHARE = 0.02, 0.4
"""How far a tear lies below the tissue: in optical density, or as a share of the intensity."""


def find_tears(
    signal: Patch, layers: Array, neuropil: Array, um_per_px: float, is_density: bool
) -> Array:
    """The mask of the patches that have clearly less signal than both layers and neuropil.

    `layers` and `neuropil` are masks on the patch. Where the neuropil is as bare as the slide, as
    with a nuclear stain, no tear can be told from it.
    """
    if not (layers.any() and neuropil.any()):
        return np.zeros_like(layers)
    pixel_um = um_per_px * signal.box.width / signal.pixels.shape[1]
    smooth = ndimage.gaussian_filter(signal.pixels, _BLUR_UM / pixel_um)
    level, spread = spread_of(smooth[neuropil])
    level = min(level, float(np.median(smooth[layers])))
    drop = max(_LEAST_DEVIATIONS * spread, _LEAST_DENSITY if is_density else _LEAST_SHARE * level)
    side = max(3, 2 * round(_NARROWEST_UM / pixel_um / 2) + 1)
    is_bare = ndimage.minimum_filter(smooth < level - drop, side)
    # A little more than the erosion is given back, for the tear's blurred edge.
    return np.asarray(ndimage.maximum_filter(is_bare, side + 2 * round(_BLUR_UM / pixel_um)))


def outlines_of(mask: Patch) -> tuple[Array, ...]:
    """Closed lines of (x, y) in the section's pixels, around a mask's patches and their holes."""
    contours = find_contours(np.pad(mask.pixels != 0, 1), 0.5) if mask.pixels.any() else ()
    return tuple(transform(mask.to_section, contour[:, ::-1] - 0.5) for contour in contours)
