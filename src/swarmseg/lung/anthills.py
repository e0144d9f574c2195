"""Which voxels qualify as anthills: those where the density falls away in every direction.

A vessel or a wall is level along at least one direction, however dense it is. So the same test
finds a free nodule, a swelling on a vessel, a bump on the pleura, and faint ground glass.
"""

import numpy as np
from numba import njit

from swarmseg.geometry import Array
from swarmseg.jobs import Job, Progress
from swarmseg.lung.chest import Chest
from swarmseg.lung.filters import smoothed

SOFT_HU = 100
"""Denser voxels are levelled, so that ribs and contrast agent make no peaks."""
_LEAST_BULGE_HU = {1.2: 36.0, 1.7: 28.0, 2.4: 24.0, 3.4: 22.0, 4.8: 22.0, 6.8: 30.0, 9.6: 40.0}
"""For each scale σ in mm. A ball answers most at about 0.6 of its radius."""
_ON_A_TREE = 1.5
"""Trees are lumpy, so an anthill on one must bulge so many times more."""
_MOST_ANTHILLS = 9000


def find_anthills(chest: Chest, trees: Array) -> Job[Array]:
    """Rows of z, y, x, scale and bulge, the greatest bulge first."""
    image, habitat = np.minimum(chest.image.array, SOFT_HU), chest.habitat
    blur, step, found = 0.0, 1, []
    for number, (scale, least) in enumerate(_LEAST_BULGE_HU.items()):
        yield Progress("Looking for anthills", number / len(_LEAST_BULGE_HU))
        image, blur = smoothed(image, np.sqrt(scale**2 - blur**2) / step), scale
        if scale / step > 2:
            image, habitat = (each[::2, ::2, ::2].copy() for each in (image, habitat))
            step *= 2
        peaks = _peaks(_bulges(image, habitat, (scale / step) ** 2), least)
        centres, bulges = peaks[:, :3] * step, peaks[:, 3]
        is_on_tree = trees[*np.rint(centres).astype(int).T]
        rows = np.c_[centres, np.full(len(peaks), scale), bulges]
        found.append(rows[bulges >= least * np.where(is_on_tree, _ON_A_TREE, 1)])
    anthills = np.concatenate(found)
    return anthills[np.argsort(-anthills[:, 4], kind="stable")[:_MOST_ANTHILLS]]


@njit(cache=True, nogil=True, error_model="numpy")
def _bulges(image: Array, habitat: Array, gain: float) -> Array:
    """The harmonic mean of the three principal curvatures, where all of them bend down."""
    bulges = np.zeros(image.shape, np.float32)
    for z in range(1, image.shape[0] - 1):
        below, plane, above = image[z - 1], image[z], image[z + 1]
        for y in range(1, image.shape[1] - 1):
            for x in range(1, image.shape[2] - 1):
                if not habitat[z, y, x]:
                    continue
                twice = 2 * plane[y, x]
                zz = twice - below[y, x] - above[y, x]
                yy = twice - plane[y - 1, x] - plane[y + 1, x]
                xx = twice - plane[y, x - 1] - plane[y, x + 1]
                if min(zz, yy, xx) <= 0:
                    continue
                zy = (above[y - 1, x] + below[y + 1, x] - above[y + 1, x] - below[y - 1, x]) / 4
                zx = (above[y, x - 1] + below[y, x + 1] - above[y, x + 1] - below[y, x - 1]) / 4
                yx = plane[y + 1, x - 1] + plane[y - 1, x + 1]
                yx = (yx - plane[y + 1, x + 1] - plane[y - 1, x - 1]) / 4
                minor = yy * xx - yx**2
                determinant = zz * minor - zy**2 * xx - zx**2 * yy + 2 * zy * zx * yx
                if minor > 0 and determinant > 0:
                    minors = minor + zz * (yy + xx) - zy**2 - zx**2
                    bulges[z, y, x] = 3 * gain * determinant / minors
    return bulges


@njit(cache=True, nogil=True, error_model="numpy")
def _peaks(bulges: Array, least: float) -> Array:
    """Rows of z, y, x and height. The places are refined by a parabola along each axis."""
    peaks = []
    for z in range(1, bulges.shape[0] - 1):
        for y in range(1, bulges.shape[1] - 1):
            for x in range(1, bulges.shape[2] - 1):
                top = bulges[z, y, x]
                if top < least or top < bulges[z - 1 : z + 2, y - 1 : y + 2, x - 1 : x + 2].max():
                    continue
                dz = _vertex(bulges[z - 1, y, x], top, bulges[z + 1, y, x])
                dy = _vertex(bulges[z, y - 1, x], top, bulges[z, y + 1, x])
                dx = _vertex(bulges[z, y, x - 1], top, bulges[z, y, x + 1])
                peaks.append((z + dz, y + dy, x + dx, np.float64(top)))
    rows = np.empty((len(peaks), 4))
    for row, peak in enumerate(peaks):
        for column in range(4):
            rows[row, column] = np.float64(peak[column])
    return rows


@njit(cache=True, nogil=True, error_model="numpy")
def _vertex(before: float, top: float, after: float) -> float:
    return 0.5 * (after - before) / (2.0 * top - before - after + 1e-3)
