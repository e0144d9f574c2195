"""Working grids: cubic voxels along the scan's own axes, in the order and sense nearest to LPS.

On them a scan looks the same however its file is oriented, and costs the same however thin its
slices are.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from swarmseg.geometry import Array
from swarmseg.images.upright import Upright
from swarmseg.images.volume import Volume
from swarmseg.images.window import Window
from swarmseg.jobs import Job, Progress

AIR_HU, BONE_HU = -1024, 600
"""Padding counts as air, and metal as bone."""
_SLAB = 2**22


def placed(array: Any, affine: Array) -> Volume:
    """A volume with this affine from voxels (z, y, x) to patient coordinates."""
    sides = np.linalg.norm(affine[:3, :3], axis=0)
    direction = (affine[:3, :3] / sides)[:, ::-1]
    return Volume(array, sides.tolist(), origin=affine[:3, 3], direction=direction)


def blank(shape: ArrayLike, affine: Array) -> Volume:
    """A grid without voxels of its own."""
    return placed(np.broadcast_to(np.uint8(0), tuple(np.asarray(shape, int))), affine)


def upright_grid(scan: Volume, side: float) -> Volume:
    """A grid over the whole scan whose axes run to the head, to the back and to the left."""
    upright, steps = Upright.of(scan), np.zeros((3, 3))
    steps[upright.order, range(3)] = np.where(upright.flipped, -side, side)
    steps /= scan.voxel_sides[:, None]
    shape = np.ceil(np.multiply(scan.shape, scan.voxel_sides)[list(upright.order)] / side - 1e-3)
    to_scan = np.eye(4)
    to_scan[:3] = np.c_[steps, (np.subtract(scan.shape, 1) - steps @ (shape - 1)) / 2]
    return blank(shape, scan.affine @ to_scan)


def finer_grid(grid: Volume, window: Window) -> Volume:
    """A window of a grid, with each voxel cut into eight."""
    to_grid = np.diag([0.5, 0.5, 0.5, 1])
    to_grid[:3, 3] = np.subtract(window.start, 0.25)
    return blank(np.multiply(window.shape, 2), grid.affine @ to_grid)


def to_voxels(volume: Volume, points: ArrayLike) -> Array:
    """Patient coordinates as fractional voxels, shape (n, 3)."""
    offsets = np.reshape(points, (-1, 3)) - volume.origin
    return offsets @ np.linalg.inv(volume.affine[:3, :3]).T


def resampled(scan: Volume, grid: Volume, reach_mm: ArrayLike) -> Job[Volume]:
    """The scan on a working grid, averaged under a tent that reaches so far along each axis."""
    axes, places = _places(grid, scan)
    weights, spans = [], []
    for own, axis in enumerate(np.argsort(axes)):
        reach = max(1, np.broadcast_to(reach_mm, 3)[axis] / scan.voxel_sides[own])
        centres = places[axis].clip(0, scan.shape[own] - 1)
        tent = (reach - abs(centres[:, None] - np.arange(scan.shape[own]))).clip(min=0)
        used = np.flatnonzero(tent.any(axis=0))[[0, -1]]
        tent = tent[:, used[0] : used[1] + 1] / tent.sum(axis=1, keepdims=True)
        weights.append(csr_array(tent.astype(np.float32)))
        spans.append(used)
    window = Window.around(np.transpose(spans))
    depth, height, width = (each.shape[0] for each in weights)
    planes = np.empty((window.shape[0], height, width), np.float32)
    step = max(1, _SLAB // (window.shape[1] * window.shape[2]))
    for first in range(0, len(planes), step):
        yield Progress("Reading the scan", first / len(planes))
        top = window.start[0] + first
        slab = Window((top, *window.start[1:]), (min(top + step, window.stop[0]), *window.stop[1:]))
        for index, plane in enumerate(scan.read(slab), first):
            np.fmin(np.fmax(plane, AIR_HU, out=plane), BONE_HU, out=plane)  # NaN becomes air.
            planes[index] = (weights[2] @ (weights[1] @ plane).T).T
    values = (weights[0] @ planes.reshape(len(planes), -1)).reshape(depth, height, width)
    return placed(np.ascontiguousarray(values.transpose(axes)), grid.affine)


def labels_on(grid: Volume, labels: Volume) -> Array:
    """The nearest label for each voxel of a grid with parallel axes, and 0 beyond the labels."""
    axes, places = _places(grid, labels)
    array = np.pad(labels.array.transpose(axes), 1)
    for axis in (2, 1, 0):
        nearest = np.floor(places[axis] + 1.501).astype(int)
        array = array.take(nearest, axis, mode="clip")
    return array


def _places(grid: Volume, other: Volume) -> tuple[Array, list[Array]]:
    """For each axis of a grid, the other's axis along it, and its voxels' places on that."""
    to_other = np.linalg.solve(other.affine, grid.affine)
    axes = abs(to_other[:3, :3]).argmax(axis=0)
    return axes, [
        to_other[axis, 3] + to_other[axis, own] * np.arange(grid.shape[own])
        for own, axis in enumerate(axes)
    ]
