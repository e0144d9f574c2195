"""Where the outline of a section says that a trained structure should lie."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from swarmseg.atlas.plates import Plate
from swarmseg.geometry import Array, affine, fitted_affine, transform
from swarmseg.jobs import Job
from swarmseg.optimize.ring import ring_swarm
from swarmseg.sections.registration import Registration, register_plates
from swarmseg.sections.tissue import Tissue
from swarmseg.sections.trained.depths import plate_mask
from swarmseg.sections.trained.templates import TrainedTemplate

_PARTICLES, _ITERATIONS = 12, 40
_FAIR_COST = 0.1
"""A silhouette that differs by more is another one."""
_AS_GOOD = 0.01
_SYMMETRIC = 0.05
_ROUNDS = 15
_MOST_STRETCH = 1.4
_FLIPS = (1, 1), (-1, 1), (1, -1), (-1, -1)


@dataclass(frozen=True, eq=False)
class Place:
    template: TrainedTemplate
    to_section: Array
    """The affine map from the plate to the section's pixels."""
    cost: float
    """g: how much the two silhouettes differ."""
    has_twin: bool
    """Whether the traced silhouette is symmetric, like that of both hemispheres."""

    @property
    def points(self) -> Array:
        return transform(self.to_section, self.template.points + self.template.centre)


def expected_places(
    tissue: Tissue, templates: Sequence[TrainedTemplate], rng: np.random.Generator
) -> Job[list[Place]]:
    """Empty unless the section has the silhouette of one that was traced."""
    outlined = [each for each in templates if each.trained.outline]
    if not (outlined and tissue.has_outline):
        return []
    plates = [each.as_plate for each in outlined]
    registrations = yield from register_plates(
        tissue, plates, ring_swarm, rng, particles=_PARTICLES, iterations=_ITERATIONS
    )
    return [
        place
        for template, each in zip(outlined, registrations, strict=True)
        if each.cost < _FAIR_COST and np.linalg.cond(each.to_section[:2, :2]) < _MOST_STRETCH
        for place in _flipped(template, each, tissue)
    ]


def _flipped(template: TrainedTemplate, best: Registration, tissue: Tissue) -> Iterator[Place]:
    """The plate flipped about its axes, where that fits as well, as for the other hemisphere."""
    mask, from_plate = plate_mask(best.plate)
    to_plate = np.linalg.inv(from_plate)
    inside, rim = (transform(to_plate, _pixels(each)) for each in (mask, _rim(mask)))
    centre, (_, axes) = inside.mean(axis=0), np.linalg.eigh(np.cov(inside.T))
    to_mask, target = np.linalg.inv(tissue.to_section) @ best.to_section, _pixels(_rim(tissue.mask))
    flips = [affine(axes * signs @ axes.T, centre, centre) for signs in _FLIPS]
    maps = [_drawn_onto(rim, target, to_mask @ flip) for flip in flips]
    costs = np.array([_cost(best.plate, each, tissue.mask) for each in maps])
    asymmetries = [_cost(best.plate, from_plate @ flip, mask) for flip in flips[1:3]]
    is_symmetric = min(asymmetries) < _SYMMETRIC
    if is_symmetric:
        # A flip and its mirror image stand or fall together.
        costs = np.minimum(costs, costs[np.arange(4) ^ (1 + np.argmin(asymmetries))])
    for flipped, cost in zip(maps, costs, strict=True):
        if cost < min(costs) + _AS_GOOD:
            yield Place(template, tissue.to_section @ flipped, best.cost, is_symmetric)


def _cost(plate: Plate, to_mask: Array, mask: Array) -> float:
    covered = plate.silhouette(to_mask, mask.shape)
    return float((covered != mask).sum() / (covered.sum() + mask.sum()))


def _drawn_onto(points: Array, target: Array, start: Array) -> Array:
    """An affine map refined by iterating closest points."""
    tree = KDTree(target)
    for _ in range(_ROUNDS):
        nearest = target[tree.query(transform(start, points))[1]]
        start = fitted_affine(points, nearest)
    return start


def _rim(mask: Array) -> Array:
    mask = ndimage.binary_fill_holes(mask)
    return mask & ~ndimage.binary_erosion(mask)


def _pixels(mask: Array) -> Array:
    return np.argwhere(mask)[:, ::-1] + 0.5
