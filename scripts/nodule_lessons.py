"""Random clicks on varied nodules, and on none, as the nodule preset's networks see them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from swarmseg.colony.presets.nodule import features
from swarmseg.colony.presets.nodule.rays import CELLS, SAMPLES, cells_around
from swarmseg.images.volume import Volume
from swarmseg.images.window import Window

NEAR_VOXELS, ANY_VOXELS = 640, 128
LARGEST_RADIUS = 28
LUNG = -1.1
"""Its usual density."""


@dataclass(frozen=True, eq=False)
class Specimen:
    case: str
    image: np.ndarray
    """Densities."""
    truth: np.ndarray
    sides: np.ndarray

    @cached_property
    def textures(self) -> np.ndarray:
        return features.textures(self.image, self.sides)

    @cached_property
    def inside(self) -> np.ndarray:
        return np.argwhere(self.truth)

    @cached_property
    def middle(self) -> np.ndarray:
        return self.inside.mean(axis=0)

    @cached_property
    def box(self) -> Window:
        return Window.around(self.inside)

    @cached_property
    def radius(self) -> float:
        return np.cbrt(len(self.inside) * self.sides.prod() * 3 / 4 / np.pi)


class Lesson(NamedTuple):
    cell_features: np.ndarray
    cell_truth: np.ndarray
    is_in_frame: np.ndarray
    cells: np.ndarray
    """Around each of the chosen voxels."""
    cell_weights: np.ndarray
    textures: np.ndarray
    positions: np.ndarray
    voxel_truth: np.ndarray


def specimen(
    case: str, volume: Volume, truth: np.ndarray, window: Window | None = None
) -> Specimen:
    window = window or volume.frame
    image = features.densities(volume.read(window))
    return Specimen(case, image, truth[window.slices].copy(), volume.voxel_sides)


def thickened(one: Specimen, rng: np.random.Generator) -> Specimen:
    """With slices of up to 5 mm, if the nodule still shows in them."""
    merged = rng.integers(2, max(2, 5 // one.sides[0]) + 1)
    kept = slice(rng.integers(merged), None, merged)
    image, share = (
        ndimage.uniform_filter1d(np.float32(array), merged, axis=0)[kept]
        for array in (one.image, one.truth)
    )
    if (share >= 0.5).sum() < 20:
        return one
    return Specimen(one.case, image.copy(), share >= 0.5, one.sides * (merged, 1, 1))


def hollowed(one: Specimen, rng: np.random.Generator) -> Specimen:
    """With a cavity, if the nodule is large, and with more noise."""
    depth = ndimage.distance_transform_edt(one.truth, one.sides)
    image = one.image
    if depth.max() > 4.5:
        ragged = depth * (1 + 3 * ndimage.gaussian_filter(rng.normal(size=depth.shape), 2))
        cavity = (ragged > rng.uniform(0.45, 0.8) * depth.max()) & (depth > 2)
        image = image + ndimage.gaussian_filter(np.float32(cavity), 0.6 / one.sides) * (
            -1.4 - image
        )
    noise = ndimage.gaussian_filter(
        rng.normal(0, rng.uniform(0.1, 0.4), image.shape), (0, 0.6, 0.6)
    )
    return Specimen(one.case, np.float32(image + noise).clip(-1.5, 2), one.truth, one.sides)


def with_a_mass(chest: Specimen, rng: np.random.Generator) -> Specimen | None:
    """A lumpy solid of up to 55 mm in a piece of chest. None if too little of it fell in lung.

    The crops hold nothing above 31 mm, and too little of what lies around a nodule.
    """
    shape = np.array(chest.image.shape)
    offsets = (np.moveaxis(np.indices(shape, np.float32), 0, -1) - shape / 2) * chest.sides
    radii = rng.uniform(9, 25) * rng.uniform(0.8, 1.15, 3)
    turned = offsets @ (Rotation.random(rng=rng).as_matrix() / radii)
    lumps = np.sin(turned @ rng.normal(0, 3, (3, 4)) + rng.uniform(0, 7, 4)).sum(axis=-1)
    distance = np.linalg.norm(turned, axis=-1) + rng.uniform(0, 0.06) * lumps
    is_lung = ndimage.gaussian_filter(chest.image, 2 / chest.sides) < 0.3
    if is_lung[distance < 1].mean() < 0.75:
        return None
    truth = (distance < 1) & is_lung
    share = ndimage.gaussian_filter(np.float32(distance < 1), rng.uniform(0.4, 0.9) / chest.sides)
    tissue = rng.normal(rng.uniform(1, 1.2), rng.uniform(0.02, 0.12), shape)
    image = chest.image + share * (chest.image < 0.9) * (tissue - chest.image)
    return Specimen(chest.case, np.float32(image), truth, chest.sides)


def click_on(one: Specimen, rng: np.random.Generator) -> np.ndarray:
    """Anywhere in the nodule, as users click, or near its middle, where later fans stand."""
    if rng.random() < 0.35:
        return one.inside[rng.integers(len(one.inside))]
    return one.middle + rng.normal(0, 0.14 * one.radius, 3) / one.sides


def click_beside(one: Specimen, rng: np.random.Generator) -> np.ndarray | None:
    """In plain lung or solid tissue, well away from the nodule. None if the draw missed."""
    voxel = rng.integers(one.image.shape)
    gaps = np.linalg.norm((one.inside[::7] - voxel) * one.sides, axis=1)
    near = one.image[tuple(slice(max(0, index - 1), index + 2) for index in voxel)]
    is_plain = near.mean() < -0.9 or near.min() > 0.3
    return voxel if is_plain and gaps.min(initial=np.inf) > 6 else None


def lesson(
    one: Specimen,
    centre: np.ndarray,
    rng: np.random.Generator,
    is_on_nodule: bool,
    surroundings: Specimen | None = None,
) -> Lesson:
    """The fan at a voxel, turned, stretched and faded at random.

    `surroundings` fill what lies beyond the crop, so that its frame tells the network nothing.
    """
    zoom = np.exp(rng.uniform(-0.35, 0.3) if rng.random() < 0.85 else rng.uniform(0.3, 0.8))
    zoom = min(zoom, LARGEST_RADIUS / one.radius) if is_on_nodule else 1
    sides = one.sides * zoom * np.exp(rng.normal(0, 0.08, 3))
    turn = Rotation.random(rng=rng).as_matrix()
    gain = rng.uniform(0.9, 1.1) if rng.random() < 0.88 else rng.uniform(0.4, 0.9)
    shift = LUNG * (1 - gain) + rng.normal(0, 0.04)

    def in_frame(voxels: np.ndarray) -> np.ndarray:
        return (abs(voxels - (shape - 1) / 2) <= shape / 2).all(axis=-1)

    shape, offsets, steps = np.array(one.image.shape), CELLS @ turn, SAMPLES @ (turn / sides)
    profiles = features.sampled(one.image, centre + steps)
    if surroundings:
        beyond = ~in_frame(centre + steps)
        middle = np.divide(surroundings.image.shape, 2)
        profiles[beyond] = features.sampled(surroundings.image, middle + steps[beyond])
    truth = one.truth if is_on_nodule else np.zeros_like(one.truth)
    cells = centre + offsets / sides

    near = one.box if is_on_nodule else Window.around(centre)
    near = near.grown(np.ceil(2.5 / one.sides)).clipped(Window.between(0, shape))
    voxels = np.vstack(
        [
            rng.integers(near.start, near.stop, (NEAR_VOXELS, 3)),
            rng.integers(shape, size=(ANY_VOXELS, 3)),
        ]
    )
    points = (voxels - centre) * sides
    return Lesson(
        features.cell_features(profiles * gain + shift, offsets, sides),
        features.sampled(truth, cells),
        in_frame(cells),
        *cells_around(points @ turn.T),
        np.float32(one.textures[:, *voxels.T] * gain + shift),
        features.position_features(points, sides),
        np.float32(truth[*voxels.T]),
    )
