"""The centre line of a drawn band."""

import numpy as np
from scipy import ndimage
from skimage.graph import MCP_Geometric
from skimage.morphology import skeletonize

from swarmseg.geometry import Array, resample_every


def centre_line(band: Array) -> Array:
    """The longest path through the skeleton of one connected band.

    Returns rows of (x, y, half width) in pixels. A closed band is opened on its right.
    """
    half_widths = ndimage.distance_transform_edt(band)
    skeleton = skeletonize(ndimage.gaussian_filter(band.astype(float), 2) > 0.4)
    hole = ndimage.binary_fill_holes(band) & ~band
    if hole.sum() > band.sum() / 10:
        row, column = map(int, ndimage.center_of_mass(hole))
        skeleton[row - 1 : row + 2, column:] = False
    path = _longest_path(skeleton)
    line = np.column_stack([path[:, ::-1] + 0.5, half_widths[tuple(path.T)]])
    # An odd reflection lets the line be smoothed without pulling its ends in.
    margin = 24
    padded = np.pad(
        resample_every(line, 1), ((margin, margin), (0, 0)), "reflect", reflect_type="odd"
    )
    return ndimage.gaussian_filter1d(padded, margin / 4, axis=0)[margin:-margin]


def _longest_path(skeleton: Array) -> Array:
    costs = np.where(skeleton, 1.0, -1.0)
    end = tuple(np.argwhere(skeleton)[0])
    # In a tree, the farthest point from anywhere is one end of the longest path.
    for _ in range(2):
        search = MCP_Geometric(costs)
        distances, _ = search.find_costs([end])
        end = np.unravel_index(np.nan_to_num(distances, posinf=-1).argmax(), skeleton.shape)
    return np.array(search.traceback(end))
