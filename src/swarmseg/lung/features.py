"""What the classifier is told about a candidate.

Nothing changes when the scan is turned about the body's axis or mirrored, apart from sampling.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from swarmseg.colony.presets.nodule.rays import DIRECTIONS
from swarmseg.geometry import Array
from swarmseg.jobs import Job, Progress
from swarmseg.lung import patches
from swarmseg.lung.candidates import Candidate
from swarmseg.lung.chest import Chest
from swarmseg.lung.patches import HALF, OFFSETS, SIDE, STEP

VERSION = 1
"""Weights are only valid for the features that they were trained on."""
COUNT = 345
_BATCH = 96
_RADII = np.array([0.7, 1.2, 1.7, 2.2, 2.8, 3.5, 4.4, 5.5])
_BLURS = (0.6, 1.0, 1.5, 2.2)
"""These and the radii are in scales."""
_RANKS = [5, 24, 49, 73, 88, 94, 97]
"""Of the 98 rays."""
_LEVELS = (0.25, 0.4, 0.55, 0.75)
_DISTANCES = np.linalg.norm(OFFSETS, axis=1)
_PAIRS = np.array([[0, 1, 2], [1, 3, 4], [2, 4, 5]])
_PRODUCTS = np.transpose(
    [OFFSETS[:, i] * OFFSETS[:, j] for i, j in zip(*np.triu_indices(3), strict=True)]
)
_MONOMIALS = np.c_[np.ones(len(OFFSETS)), OFFSETS, _PRODUCTS].astype(np.float32)
_OPPOSITE = (DIRECTIONS @ DIRECTIONS.T).argmin(axis=1)
_IS_LEVEL, _IS_STEEP = abs(DIRECTIONS[:, 0]) < 0.01, abs(DIRECTIONS[:, 0]) > 0.8


def describe(chest: Chest, candidates: Sequence[Candidate]) -> Job[Array]:
    """Float32, shape (candidates, features)."""
    rows = []
    for first in range(0, len(candidates), _BATCH):
        yield Progress("Measuring the candidates", first / len(candidates))
        batch = candidates[first : first + _BATCH]
        parts = [part.reshape(len(batch), -1) for part in _parts(chest, batch)]
        rows.append(np.concatenate(parts, axis=1, dtype=np.float32))
    return np.concatenate(rows) if rows else np.empty((0, 0), np.float32)


def _parts(chest: Chest, batch: Sequence[Candidate]) -> Iterator[Array]:
    image = chest.image.array
    sites = np.array([(*each.centre, each.scale, each.background, each.core) for each in batch])
    scale, background, core = sites[:, 3:].T
    bulge, contrast = np.array([each.bulge for each in batch]), core - background
    thickness = np.full(len(batch), np.clip(chest.slice_mm, 1.25, 3))
    yield np.c_[np.log(scale), background, core, np.log(contrast), np.log(bulge), bulge / contrast]
    yield np.c_[thickness, thickness / scale]
    yield from _territories(chest, batch, scale)

    values, inside = patches.sample(image, chest.interior, sites)
    # Without the wall, a nodule on the pleura looks like any other.
    own = values * (inside | (_DISTANCES < 1.5))
    joined = patches.connections(own)
    for each in (values, own):
        yield from _curvatures(each)
    yield from _shells(_on_rays(values))
    yield from _shells(np.minimum.accumulate(_on_rays(own), axis=1))
    yield _on_rays(inside.astype(np.float32)).mean(axis=2)
    yield from _escapes(joined)
    for level in _LEVELS:
        sums = (joined >= level).astype(np.float32) @ _MONOMIALS
        yield from _shape(sums.astype(float), STEP)
    clutter = (own - joined).clip(min=0)
    yield np.sqrt(clutter @ _bands())


def _territories(chest: Chest, batch: Sequence[Candidate], scale: Array) -> Iterator[Array]:
    """The size, shape and HU of what the colonies filled."""
    sums = np.array(
        [_sums(chest.image.array, chest.interior, each.voxels, each.centre) for each in batch]
    )
    yield from _shape(sums[:, :10], 1)
    mean, square, inside = (sums[:, 10:13] / sums[:, :1]).T
    spread = np.sqrt((square - mean**2).clip(min=0))
    yield np.c_[sums[:, 0] / scale**3, mean, spread, inside, sums[:, 13]]


@njit(cache=True, nogil=True)
def _sums(image: Array, interior: Array, voxels: Array, centre: Array) -> Array:
    """The ten monomials, the HU, their squares and the voxels inside; and then the highest HU."""
    sums = np.zeros(14)
    sums[13] = -np.inf
    for i, j, k in voxels:
        z, y, x, value = i - centre[0], j - centre[1], k - centre[2], np.float64(image[i, j, k])
        terms = (1.0, z, y, x, z * z, z * y, z * x, y * y, y * x, x * x, value, value**2)
        for index, term in enumerate(terms):
            sums[index] += term
        sums[12] += interior[i, j, k]
        sums[13] = max(sums[13], value)
    return sums


def _shape(sums: Array, step: float) -> Iterator[Array]:
    """From sums of monomials: size, lopsidedness, the three axes, height, and how full it is."""
    count = sums[:, 0]
    mean = sums[:, 1:4] / count[:, None]
    spread = sums[:, 4:][:, _PAIRS] / count[:, None, None] - mean[:, None] * mean[:, :, None]
    spread += np.eye(3) * step**2 / 12
    axes, flat = np.log(np.linalg.eigvalsh(spread)), np.log(np.linalg.eigvalsh(spread[:, 1:, 1:]))
    yield np.c_[
        np.log(count), np.linalg.norm(mean, axis=1), axes[:, 2], np.diff(axes), np.diff(flat)
    ]
    yield np.c_[np.log(spread[:, 0, 0]) - flat.mean(axis=1), np.log(count) - axes.sum(axis=1) / 2]


def _curvatures(values: Array) -> Iterator[Array]:
    """At each blur: the value, the slope, and the curvatures in 3D and in the slice."""
    jets = (values @ _derivatives()).reshape(len(values), len(_BLURS), 10)
    hessians = jets[..., 4:][..., _PAIRS]
    yield from (jets[..., 0], abs(jets[..., 1]), np.hypot(jets[..., 2], jets[..., 3]))
    yield from (np.linalg.eigvalsh(hessians), np.linalg.eigvalsh(hessians[..., 1:, 1:]))


def _shells(rays: Array) -> Iterator[Array]:
    """From values of shape (candidates, radii, rays)."""
    yield np.sort(rays)[..., _RANKS]
    yield np.minimum(rays, rays[..., _OPPOSITE]).max(axis=2)  # High if something runs through.
    yield np.sort(rays[..., _IS_LEVEL])[..., [3, 8, -1]]
    yield rays[..., _IS_STEEP].max(axis=2)


def _escapes(joined: Array) -> Iterator[Array]:
    """At each distance: the best way out, and the best in another and in the opposite direction."""
    for radius in _RADII[2:]:
        shell = np.flatnonzero(abs(_DISTANCES - radius) < 0.6 * STEP)
        levels, ways = joined[:, shell], OFFSETS[shell] / _DISTANCES[shell, None]
        cosines = ways[levels.argmax(axis=1)] @ ways.T
        yield from ((levels * (cosines < limit)).max(axis=1) for limit in (2, 0.5, -0.4))
        yield np.sqrt(levels.mean(axis=1))


def _on_rays(values: Array) -> Array:
    rays = (_ray_weights() @ values.T).T
    return np.ascontiguousarray(rays).reshape(len(values), len(_RADII), -1)


@cache
def _ray_weights() -> csr_array:
    places = (_RADII[:, None, None] * DIRECTIONS / STEP + HALF).reshape(-1, 1, 3)
    corners = places.astype(int) + np.array(list(product((0, 1), repeat=3)))
    weights = (1 - abs(corners - places)).prod(axis=2).astype(np.float32)
    columns = corners @ (SIDE**2, SIDE, 1)
    starts = np.arange(0, weights.size + 1, 8)
    return csr_array((weights.ravel(), columns.ravel(), starts), (len(places), SIDE**3))


@cache
def _derivatives() -> Array:
    """Gaussian weights for the value and its derivatives up to the second, at each blur."""
    columns = []
    for blur in _BLURS:
        bell = np.exp(-0.5 * (_DISTANCES / blur) ** 2)
        bell /= bell.sum()
        second = _PRODUCTS - bell @ _PRODUCTS
        columns.append(bell[:, None] * np.c_[np.ones(len(bell)), OFFSETS / blur, second / blur**2])
    return np.concatenate(columns, axis=1, dtype=np.float32)


@cache
def _bands() -> Array:
    bands = np.digitize(_DISTANCES, (3, 4.5, 6))[:, None] == np.arange(4)
    return (bands / bands.sum(axis=0)).astype(np.float32)
