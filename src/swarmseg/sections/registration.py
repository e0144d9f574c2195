"""The global affine registration of plates' silhouettes to a section's (Ugolotti et al. 2011, §4).

The cost g is the squared difference of the two binary images over the sum of their areas, so it is
0 for equal silhouettes and 1 for disjoint ones. No image is warped to find it: by Green's theorem,
the tissue inside a plate is the integral, along its outline, of the tissue to the left.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numba
import numpy as np
from scipy import ndimage

from swarmseg.atlas.plates import Plate
from swarmseg.geometry import Array, affine, arc_lengths, resample
from swarmseg.jobs import Job, Progress
from swarmseg.optimize.search import Optimizer, Problem
from swarmseg.sections.tissue import Tissue

_EDGES = 128
_ANGLES = 24
_STARTS = 4
"""A silhouette looks much alike when flipped about either axis, so four starts are refined."""
_LEEWAY = np.array([0.2, 0.2, 0.35, 0.2, 0.15, 0.1])
"""How far a pose may move from its start. A pose is x and y in units of the root of the tissue's
area, the angle, the logarithms of size and of stretch, and shear."""
_LOSS_COST = 0.12
"""What it costs to take a plate's loose pieces for lost, for each share of its area."""


@dataclass(frozen=True, eq=False)
class Registration:
    """A plate laid over a section."""

    plate: Plate
    cost: float
    """g: how much the two silhouettes differ, from 0 to 1."""
    to_section: Array
    """The affine map from the plate's µm to the image's pixels."""


def register_plates(
    tissue: Tissue,
    plates: Sequence[Plate],
    optimizer: Optimizer,
    rng: np.random.Generator,
    *,
    particles: int,
    iterations: int,
) -> Job[tuple[Registration, ...]]:
    """Register each plate, at any rotation and mirrored or not. The order is that of `plates`."""
    target = _Target.of(tissue.mask)
    outlines = [outline for plate in plates for outline in _outlines_of(plate)]
    edges = np.array([outline.edges for outline in outlines])
    starts, hands = _starts(target, edges)
    edges = edges.repeat(_STARTS, axis=0)

    def fitness(poses: Array) -> Array:
        return -target.costs(edges, target.maps(poses, hands[:, None]))

    problem = Problem(fitness, starts - _LEEWAY, starts + _LEEWAY, starts)
    for flight in optimizer(problem, rng, particles=particles, iterations=iterations):
        yield Progress("Registering the plates", flight.fraction)

    best: dict[Plate, Registration] = {}
    for swarm, to_mask in enumerate(target.maps(flight.best, hands)):
        outline = outlines[swarm // _STARTS]
        cost = float(np.clip(_LOSS_COST * outline.lost - flight.best_fitness[swarm], 0, 1))
        if outline.plate not in best or cost < best[outline.plate].cost:
            to_section = tissue.to_section @ np.vstack([to_mask, [0, 0, 1]]) @ outline.from_plate
            best[outline.plate] = Registration(outline.plate, cost, to_section)
    return tuple(best[plate] for plate in plates)


@dataclass(frozen=True, eq=False)
class _Outline:
    """A plate's silhouette, scaled to an area of 1 around its centroid."""

    plate: Plate
    lost: float
    """The share of the plate's area that is left out."""
    edges: Array
    from_plate: Array


@lru_cache(maxsize=512)
def _outlines_of(plate: Plate) -> tuple[_Outline, ...]:
    """The whole plate and, since a loose cerebellum or bulb often floats off, its largest piece."""
    choices = [_edges(plate.outline)]
    if len(plate.outline) > 1 and not plate.is_doubled:
        choices.append(max((_edges([ring]) for ring in plate.outline), key=_area))
    outlines = []
    for edges in choices:
        x, y, _, dy = edges.T
        area = _area(edges)
        centroid, size = np.array([x * x / 2, x * y]) @ dy / area, np.sqrt(area)
        scaled, from_plate = (edges - [*centroid, 0, 0]) / size, affine(np.eye(2) / size, centroid)
        outlines.append(_Outline(plate, max(0, 1 - area / _area(choices[0])), scaled, from_plate))
    return tuple(outlines)


def _edges(rings: Sequence[Array]) -> Array:
    """Closed lines as even edges, clockwise: rows of the middle (x, y) and the extent (dx, dy)."""
    lengths = np.cumsum([0, *(arc_lengths(ring)[-1] for ring in rings)])
    counts = np.diff(np.round(_EDGES * lengths / lengths[-1])).astype(int)
    pieces = []
    for ring, count in zip(rings, counts, strict=True):
        corners = resample(ring, count + 1)
        edges = np.hstack([(corners[1:] + corners[:-1]) / 2, np.diff(corners, axis=0)])
        edges[:, 2:] *= np.sign(_area(edges))
        pieces.append(edges)
    return np.concatenate(pieces)


def _area(edges: Array) -> float:
    return float(edges[:, 0] @ edges[:, 3])


@dataclass(frozen=True, eq=False)
class _Target:
    """A section's silhouette, in its mask's pixels."""

    to_the_left: Array
    """The tissue up to and including each pixel of a row, with a blank pixel all round."""
    area: float
    centroid: Array

    @classmethod
    def of(cls, mask: Array) -> _Target:
        centroid = np.array(ndimage.center_of_mass(mask))[::-1] + 0.5
        return cls(np.pad(mask, 1).cumsum(axis=1, dtype=np.float32), float(mask.sum()), centroid)

    def maps(self, poses: Array, hands: Array) -> Array:
        """Affine maps (..., 2, 3) from outlines to the mask. A hand of -1 mirrors."""
        x, y, angle, size, stretch, shear = np.moveaxis(poses, -1, 0)
        unit = np.sqrt(self.area)
        cos, sin = unit * np.cos(angle), unit * np.sin(angle)
        length, height = hands * np.exp(size + stretch), np.exp(size - stretch)
        entries = [
            *(cos * length, (cos * shear - sin) * height, self.centroid[0] + unit * x),
            *(sin * length, (sin * shear + cos) * height, self.centroid[1] + unit * y),
        ]
        return np.stack(entries, axis=-1).reshape(*x.shape, 2, 3)

    def costs(self, edges: Array, maps: Array) -> Array:
        """g for outlines (n, edges, 4), each under several maps (n, m, 2, 3)."""
        areas = maps[..., 0, 0] * maps[..., 1, 1] - maps[..., 0, 1] * maps[..., 1, 0]
        shared = np.empty(areas.shape)
        _integrate(self.to_the_left, edges, maps, shared)
        return 1 - 2 * shared * np.sign(areas) / (self.area + abs(areas))


def _starts(target: _Target, edges: Array) -> tuple[Array, Array]:
    """For each outline in turn, the best poses of equal area and centroid, and their hands."""
    poses = np.zeros((len(edges), 2 * _ANGLES, len(_LEEWAY)))
    poses[..., 2] = np.arange(2 * _ANGLES) * 2 * np.pi / _ANGLES
    hands = np.repeat([1, -1], _ANGLES)
    costs = target.costs(edges, target.maps(poses, hands)).reshape(-1, 2, _ANGLES)
    is_dip = costs == ndimage.minimum_filter1d(costs, 5, mode="wrap")
    chosen = np.argsort((costs - is_dip).reshape(len(edges), -1))[:, :_STARTS].ravel()
    return poses[0, chosen], hands[chosen]


@numba.njit(cache=True, nogil=True, fastmath=True)
def _integrate(image: Array, edges: Array, maps: Array, integrals: Array) -> None:
    """The integral of `image` over y along each mapped outline."""
    last_row, last_column = image.shape[0] - 1.001, image.shape[1] - 1.001
    for outline in range(maps.shape[0]):
        for pose in range(maps.shape[1]):
            m = maps[outline, pose]
            total = 0.0
            for edge in range(edges.shape[1]):
                u, v = edges[outline, edge, 0], edges[outline, edge, 1]
                x = min(max(m[0, 0] * u + m[0, 1] * v + m[0, 2], 0.0), last_column)
                y = min(max(m[1, 0] * u + m[1, 1] * v + m[1, 2] + 0.5, 0.0), last_row)
                column, row = int(x), int(y)
                right, down = x - column, y - row
                upper = (1 - right) * image[row, column] + right * image[row, column + 1]
                lower = (1 - right) * image[row + 1, column] + right * image[row + 1, column + 1]
                dy = m[1, 0] * edges[outline, edge, 2] + m[1, 1] * edges[outline, edge, 3]
                total += ((1 - down) * upper + down * lower) * dy
            integrals[outline, pose] = total
