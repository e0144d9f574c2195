"""A simulated chest CT: a body on a table, two lungs with their trees, and known nodules.

Places are in mm from the middle of the chest, as (z, y, x): to the head, the back and the left.
"""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from swarmseg.geometry import Array
from swarmseg.images.volume import Volume
from swarmseg.lung.froc import Mark

_SIZE_MM = np.array([180, 190, 260])
_LUNG_CENTRE, _LUNG_RADII = np.array([-5.0, 0, 58]), np.array([76.0, 58, 44])
_CARINA, _HILUM = np.array([25.0, 0, 0]), np.array([2.0, 0, 22])
_AIR, _LUNG, _GLASS, _FAT, _SOFT, _BONE = -1000, -850, -520, -90, 40, 500
_GENERATIONS, _THIN_MM = 5, 1.0
_NODULES = (
    # The direction from a lung's centre, the share of the way to its wall, diameter and HU.
    ((0.6, -0.5, 0.6), 0.72, 12.0, _SOFT),
    ((-0.5, 0.6, -0.6), 0.75, 6.0, _SOFT),
    ((0.1, 0.7, 0.7), 0.96, 9.0, _SOFT),
    ((0.6, -0.4, -0.6), 0.7, 11.0, _GLASS),
)


def simulated_chest(
    seed: int = 0, spacing: Sequence[float] = (2.0, 1.0, 1.0), noise_hu: float = 15
) -> tuple[Volume, tuple[Mark, ...]]:
    """A scan and its five nodules: large, small, pleural, ground glass, and on a vessel."""
    rng, sides = np.random.default_rng(seed), np.array(spacing, float)
    # A thick slice is the mean of thin ones, or else a slanting vessel would break into beads.
    parts = int(np.ceil(sides[0] / _THIN_MM))
    canvas = _Canvas(np.rint(_SIZE_MM / sides) * (parts, 1, 1), sides / (parts, 1, 1))
    canvas.paint_body()
    nodules = []
    for direction, share, diameter, density in _NODULES:
        way = np.add(direction, rng.normal(0, 0.05, 3))
        centre = _LUNG_CENTRE * (1, 1, np.sign(way[2])) + share * _LUNG_RADII * _unit(way)
        nodules.append((centre, diameter, density))
    for side in (-1, 1):
        hilum = _HILUM * (1, 1, side)
        for lobe in ((1, -0.3, 0.7), (-1, 0.2, 0.7), (0, 1, 0.9), (-0.2, -1, 0.9)):
            branches = _branches(hilum, _unit(np.multiply(lobe, (1, 1, side))), 0, rng)
            for start, stop, radius in branches:
                if all(np.linalg.norm(stop - each[0]) > each[1] / 2 + 5 for each in nodules):
                    canvas.tube(start, stop, radius, _SOFT)
        bronchus = hilum + np.array([8, 6, 0])
        tip = bronchus + np.array([20, 14, 40 * side])
        canvas.cone(bronchus, tip, (4, 0.5), _SOFT)
        canvas.tube(_CARINA, bronchus, 5, _AIR)
        canvas.cone(bronchus, tip, (3, 0.4), _AIR)
    start, stop, _ = branches[1]
    nodules.append(((start + stop) / 2 + np.array([4.0, 0, 0]), 10.0, _SOFT))
    canvas.tube(_CARINA, np.array([_SIZE_MM[0], 0.0, 0]), 7.5, _AIR)
    for centre, diameter, density in nodules:
        canvas.tube(centre, centre, diameter / 2, density)

    slices = canvas.image.reshape(-1, parts, *canvas.image.shape[1:]).mean(axis=1)
    image = ndimage.gaussian_filter(slices, np.maximum(0.6 / sides, 0.4))
    image += noise_hu * rng.standard_normal(image.shape, np.float32)
    origin = ((1 - np.array(image.shape)) / 2 * sides)[::-1]
    scan = Volume(image.round().astype(np.int16), spacing, origin=origin, name="simulated chest")
    return scan, tuple(Mark(float(x), float(y), float(z), size) for (z, y, x), size, _ in nodules)


def _unit(way: Array) -> Array:
    return way / np.linalg.norm(way)


def _branches(
    start: Array, way: Array, generation: int, rng: np.random.Generator
) -> list[tuple[Array, Array, float]]:
    """The start, end and radius of a vessel and of all that it divides into."""
    stop = start + way * 24 * 0.8**generation
    branches = [(start, stop, 3 * 0.68**generation)]
    if generation + 1 < _GENERATIONS:
        turn = 0.55 * _unit(np.cross(way, rng.normal(size=3)))
        for child in (way + turn, way - turn):
            branches += _branches(stop, _unit(child), generation + 1, rng)
    return branches


class _Canvas:
    def __init__(self, shape: Array, sides: Array) -> None:
        self.sides, self.image = sides, np.full(shape.astype(int), _AIR, np.float32)
        lines = [(np.arange(n) - (n - 1) / 2) * side for n, side in zip(shape, sides, strict=True)]
        self.axes = np.ix_(*(line.astype(np.float32) for line in lines))

    def paint_body(self) -> None:
        z, y, x = self.axes
        girth = np.hypot(y / 82, x / 122)
        for where, density in (
            (girth < 1, _FAT),
            (girth < 0.93, _SOFT),
            (np.hypot(y - 52, x) < 13, _BONE),
            (abs(y - 88) < 1.5, 200),
        ):
            np.copyto(self.image, density, where=where)
        offsets = (z, y, abs(x))
        reach = sum(((offsets[i] - _LUNG_CENTRE[i]) / _LUNG_RADII[i]) ** 2 for i in range(3))
        self.image[reach < 1] = _LUNG

    def tube(self, start: Array, stop: Array, radius: float, density: float) -> None:
        self.cone(start, stop, (radius, radius), density)

    def cone(self, start: Array, stop: Array, radii: tuple[float, float], density: float) -> None:
        """With round ends, and edges that share their voxels."""
        ends = np.sort([start, stop], axis=0) + (max(radii) + 2) * np.array([[-1], [1]])
        box = tuple(slice(*np.searchsorted(self.axes[i].ravel(), ends[:, i])) for i in range(3))
        lines = [self.axes[i].ravel()[box[i]] - start[i] for i in range(3)]
        offsets, way = np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1), stop - start
        along = (offsets @ way / max(way @ way, 1e-9)).clip(0, 1)
        distance = np.linalg.norm(offsets - along[..., None] * way, axis=-1)
        share = ((np.interp(along, (0, 1), radii) - distance) / self.sides.mean() + 0.5).clip(0, 1)
        self.image[box] += share * (density - self.image[box])
