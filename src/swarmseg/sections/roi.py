"""Read the stain around the hippocampus, and cut regions of interest from it.

NaN marks the pixels that are off the tissue or off the image, so that they stay out of histograms.
"""

import numpy as np
from scipy import ndimage

from swarmseg.geometry import Array, Box, scale_of, transform
from swarmseg.images.section import Patch, Section
from swarmseg.sections.stain import read_stain
from swarmseg.sections.tissue import Tissue

_WIDER_THAN_A_LAYER_UM = 200.0


def read_tissue(
    section: Section, tissue: Tissue, channel: str | None, box: Box, step: float
) -> Patch:
    """The stain in `box`, on pixels of about `step`."""
    stain = read_stain(section, channel, box, step)
    to_mask = np.linalg.inv(tissue.to_section) @ stain.to_section
    on_tissue = _sample(tissue.mask.astype(np.float32), to_mask, stain.pixels.shape, 0) > 0.5
    return Patch(np.where(on_tissue, stain.pixels, np.nan), stain.box)


def resampled(stain: Patch, to_section: Array, shape: tuple[int, int]) -> Array:
    """The stain on another grid, given the affine map from that grid's pixels to the section's."""
    return _sample(stain.pixels, np.linalg.inv(stain.to_section) @ to_section, shape, np.nan)


def cut(stain: Patch, box: Box) -> Patch:
    """The pixels that touch `box`: at least the nearest one."""
    size = np.array(stain.pixels.shape[::-1])
    first, last = transform(np.linalg.inv(stain.to_section), np.reshape(box, (2, 2)))
    first = np.clip(np.floor(first), 0, size - 1).astype(int)
    last = np.clip(np.ceil(last), first + 1, size).astype(int)
    covered = Box.around(transform(stain.to_section, np.array([first, last])))
    return Patch(stain.pixels[first[1] : last[1], first[0] : last[0]], covered)


def layer_sign(roi: Patch, pixel_size: float, polarity: str) -> int:
    """1 if the layers are bright and -1 if dark. `pixel_size` is the section's, in µm.

    A median filter wipes out cells and thin layers but keeps ventricles and edges, so what it
    takes away has the sign of the stain.
    """
    if polarity != "auto":
        return 1 if polarity == "bright" else -1
    reach = max(1, round(_WIDER_THAN_A_LAYER_UM / 2 / (pixel_size * scale_of(roi.to_section))))
    window = min(2 * reach + 1, *roi.pixels.shape)
    is_clear = ndimage.minimum_filter(~np.isnan(roi.pixels), window)
    detail = roi.pixels - ndimage.median_filter(np.nan_to_num(roi.pixels), window)
    return 1 if detail[is_clear].sum() > 0 else -1


def _sample(image: Array, to_image: Array, shape: tuple[int, ...], outside: float) -> Array:
    # SciPy counts (row, column) from the centre of the first pixel.
    offset = transform(to_image, np.array([0.5, 0.5])) - 0.5
    return ndimage.affine_transform(
        image,
        to_image[1::-1, 1::-1],
        offset[::-1],
        shape,
        order=1,
        mode="grid-constant",
        cval=outside,
    )
