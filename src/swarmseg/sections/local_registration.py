"""The local step of reference slice selection: line up a plate's layers with a section's ROI.

The reference is drawn from the plate's curves. l is the squared difference between it and the
equalized ROI, over the sum of their squares, so that it runs from 0 to 1 like g.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numba
import numpy as np
from scipy.spatial import KDTree

from swarmseg.atlas.plates import Plate
from swarmseg.geometry import Array, Box, scale_of
from swarmseg.images.section import Patch
from swarmseg.jobs import Job, Progress
from swarmseg.optimize.modified import modified_swarm
from swarmseg.optimize.search import Problem

SAMPLE_UM = 40.0
"""The spacing at which the two images are compared."""

_LAYER_SIGMA_UM = 40.0
_GAMMA = 6
_PARTICLES, _ITERATIONS = 24, 60
_SHIFT_SHARE = 0.3
_DISTORTION = 0.15


@dataclass(frozen=True, eq=False)
class Trial:
    """One plate to be registered to one ROI, from one starting pose."""

    plate: Plate
    roi: Patch
    """Equalized."""
    start: Array
    """The affine map from the plate's µm to the section's pixels."""
    turn: float
    """How far the plate may turn either way from `start`, in radians."""
    zoom: float
    """The factor by which it may grow or shrink."""

    @property
    def limits(self) -> list[float]:
        """The bounds of a pose: two shifts in µm, turn, log zoom, squeeze and shear."""
        shift = _SHIFT_SHARE * max(self.roi.box.width, self.roi.box.height) / scale_of(self.start)
        return [shift, shift, self.turn, np.log(self.zoom), _DISTORTION, _DISTORTION]


@dataclass(frozen=True, eq=False)
class Alignment:
    cost: float
    """l."""
    to_section: Array
    """The affine map from the plate's µm to the section's pixels that lines up the layers."""


def equalized(roi: Array) -> Array:
    """Give a ROI with bright layers one fixed histogram, mostly dark like the reference's.

    Each pixel becomes a power of the share of pixels darker than it. NaN becomes 0.
    """
    known = np.sort(roi[~np.isnan(roi)])
    shares = np.searchsorted(known, np.nan_to_num(roi, nan=-np.inf)) / max(len(known), 1)
    return shares**_GAMMA


@lru_cache(maxsize=256)
def reference(plate: Plate) -> Array:
    """The plate's layers as soft bright bands: rows of (x, y, intensity) where they show."""
    curves = np.concatenate([curve.points for curve in plate.main_curves])
    reach = 2 * _LAYER_SIGMA_UM
    left, top, right, bottom = Box.around(curves).grown(reach)
    grid = np.mgrid[left:right:SAMPLE_UM, top:bottom:SAMPLE_UM].reshape(2, -1).T
    distances = KDTree(curves).query(grid)[0]
    intensities = np.exp(-0.5 * (distances / _LAYER_SIGMA_UM) ** 2)
    return np.column_stack([grid, intensities])[distances < reach]


def register_layers(
    trials: Sequence[Trial], rng: np.random.Generator
) -> Job[dict[Plate, Alignment]]:
    """Find each plate's affine map with the least l, over all of that plate's trials."""
    references = [reference(trial.plate) for trial in trials]
    centres = np.array([samples[:, :2].mean(axis=0) for samples in references])
    starts = np.array([trial.start for trial in trials])
    to_rois = np.linalg.inv([trial.roi.to_section for trial in trials])
    distinct = list(dict.fromkeys(trial.roi for trial in trials))
    roi_numbers = np.array([distinct.index(trial.roi) for trial in trials])
    rois = _stacked([roi.pixels for roi in distinct])
    roi_squares = (rois**2).sum(axis=(1, 2))
    samples, counts = _stacked(references), np.array([len(each) for each in references])

    def fitness(poses: Array) -> Array:
        maps = (to_rois @ starts)[:, None] @ _adjustments(poses, centres)
        return -squared_differences(rois, roi_squares, roi_numbers, samples, counts, maps)

    limits = np.array([trial.limits for trial in trials])
    problem = Problem(fitness, -limits, limits, start=np.zeros_like(limits))
    for flight in modified_swarm(problem, rng, particles=_PARTICLES, iterations=_ITERATIONS):
        yield Progress("Registering the hippocampus", flight.fraction)
    maps = starts @ _adjustments(flight.best[:, None], centres)[:, 0]
    worst_first = flight.best_fitness.argsort()
    return {
        trials[i].plate: Alignment(-float(flight.best_fitness[i]), maps[i]) for i in worst_first
    }


def _adjustments(poses: Array, centres: Array) -> Array:
    """Affine maps of the plate about its layers' centre, shape (trials, particles, 3, 3)."""
    right, down, turn, zoom, squeeze, shear = np.moveaxis(poses, -1, 0)
    cos, sin = np.cos(turn), np.sin(turn)
    wide, tall = np.exp(zoom + squeeze), np.exp(zoom - squeeze)
    maps = np.zeros((*turn.shape, 3, 3))
    maps[..., 0, 0], maps[..., 0, 1] = wide * cos, tall * (shear * cos - sin)
    maps[..., 1, 0], maps[..., 1, 1] = wide * sin, tall * (shear * sin + cos)
    x, y = centres.T[..., None]
    maps[..., 0, 2] = x + right - maps[..., 0, 0] * x - maps[..., 0, 1] * y
    maps[..., 1, 2] = y + down - maps[..., 1, 0] * x - maps[..., 1, 1] * y
    maps[..., 2, 2] = 1
    return maps


def _stacked(tables: Sequence[Array]) -> Array:
    """2D arrays of any shapes as one 3D array, padded with zeros."""
    stack = np.zeros((len(tables), *np.max([table.shape for table in tables], axis=0)))
    for layer, table in zip(stack, tables, strict=True):
        layer[: table.shape[0], : table.shape[1]] = table
    return stack


@numba.njit(cache=True, nogil=True)
def squared_differences(
    rois: Array, roi_squares: Array, roi_numbers: Array, samples: Array, counts: Array, maps: Array
) -> Array:
    """l = Σ(T - R)² / (ΣT² + ΣR²) for each map from a plate to its ROI's pixels.

    Only ΣTR needs the ROI, and only where the reference R is not zero.
    """
    costs = np.empty(maps.shape[:2])
    for trial in range(maps.shape[0]):
        roi, roi_square = rois[roi_numbers[trial]], roi_squares[roi_numbers[trial]]
        for particle in range(maps.shape[1]):
            m = maps[trial, particle]
            products = squares = 0.0
            for i in range(counts[trial]):
                x, y, intensity = samples[trial, i, 0], samples[trial, i, 1], samples[trial, i, 2]
                column = m[0, 0] * x + m[0, 1] * y + m[0, 2]
                row = m[1, 0] * x + m[1, 1] * y + m[1, 2]
                squares += intensity * intensity
                if 0 <= row < roi.shape[0] and 0 <= column < roi.shape[1]:
                    products += intensity * roi[int(row), int(column)]
            pixels_per_sample = abs(m[0, 0] * m[1, 1] - m[0, 1] * m[1, 0]) * SAMPLE_UM**2
            overlap = 2 * products / (roi_square / pixels_per_sample + squares)
            costs[trial, particle] = max(1 - overlap, 0.0)
    return costs
