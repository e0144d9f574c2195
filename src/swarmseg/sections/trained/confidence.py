"""How far to trust the fit of a trained template. The judge knows only the hippocampus.

A band must show along the template, keep its shape, and be told from other bands: by its place in
the section, or else by a shape that is more than an arc.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from swarmseg.geometry import Array, affine, distances_to, resample_every, scale_of, transform
from swarmseg.sections.default.candidates import Candidate
from swarmseg.sections.default.ends import STEP
from swarmseg.sections.default.sampling import strengths_along
from swarmseg.sections.trained.depths import SceneAtDepth
from swarmseg.sections.trained.places import Place
from swarmseg.sections.trained.templates import TrainedTemplate

STRAYING = 0.7
"""The most confidence in lines that stray from a better fit."""

_OFF_UM, _MOST_OFF = 100.0, 1 / 20
_CLEAR_RIDGE = 0.9
# Each pair is the value at which the odds are even, and the change that multiplies them by e.
_SUPPORT = 0.64, 0.05
_DISTORTION = 0.2, 0.025
_DISTANCE = 0.1, 0.012
_DEPTH_ERROR = 1.0, 0.1
_INTRICACY_UM = 130.0, 15.0
_PLAIN_ARC = 0.6
"""The most confidence in a band that nothing tells from others."""
_SAME_UM, _MOST_SHARED = 150.0, 0.2


@dataclass(frozen=True, eq=False)
class Sighting:
    """A candidate, and what speaks for it."""

    candidate: Candidate
    template: TrainedTemplate
    place: Place | None
    scene: SceneAtDepth

    @cached_property
    def points(self) -> Array:
        """The template's points in the section."""
        lead = self.candidate.lead
        return transform(lead.ridges.to_section, np.concatenate(self.candidate.snapped))

    @cached_property
    def to_section(self) -> Array:
        """From the plate, by a turn, a mirroring and a size alone."""
        centre = self.points.mean(axis=0)
        left, sizes, right = np.linalg.svd((self.points - centre).T @ self.template.points)
        size = max(sizes.sum() / np.square(self.template.points).sum(), 1e-9)
        return affine(size * left @ right, self.template.centre, centre)

    @property
    def polarity(self) -> str:
        return self.candidate.lead.ridges.polarity

    @cached_property
    def support(self) -> float:
        """The share of it that lies on a clear ridge, with extra weight on its weakest curve."""
        strength = self.scene.unfaded(self.candidate.lead.ridges).strength
        shares = [
            np.clip(strengths_along(strength, resample_every(line, STEP)) / _CLEAR_RIDGE, 0, 1)
            for line in self.candidate.snapped
        ]
        return float(2 * np.concatenate(shares).mean() + min(map(np.mean, shares))) / 3

    @cached_property
    def distortion(self) -> float:
        """How far it departs from M, as a share of its size."""
        rest = transform(self.to_section, self.template.points + self.template.centre)
        return _rms(self.points - rest) / _rms(rest - rest.mean(axis=0))

    @cached_property
    def distance(self) -> float:
        """From its expected place, as a share of the section's width."""
        if not self.place:
            return 0.0
        box = self.template.as_plate.box
        width = np.sqrt(box.width * box.height) * scale_of(self.place.to_section)
        return float(_rms(self.points - self.place.points) / width)

    @cached_property
    def depth_error(self) -> float:
        """The logarithm of the factor by which it lies too deep or too shallow in the tissue."""
        scale = scale_of((self.place or self).to_section)
        return abs(np.log(self.scene.depth_ratio(self.points, self.template, scale)))

    @cached_property
    def confidence(self) -> float:
        seen = _chance(self.support, *_SUPPORT) * (1 - _chance(self.distortion, *_DISTORTION))
        seen *= 1 - _chance(self.depth_error, *_DEPTH_ERROR)
        if self.place:
            return seen * (1 - _chance(self.distance, *_DISTANCE))
        telling = _chance(_intricacy(self.template.points), *_INTRICACY_UM)
        return seen * (_PLAIN_ARC + (1 - _PLAIN_ARC) * telling)

    def overlaps(self, other: Sighting) -> bool:
        """Whether both are on one band. A dark band beside a bright one is another."""
        if self.polarity != other.polarity:
            return False
        apart = distances_to(self.points, other.points)
        return bool(np.mean(apart < _SAME_UM * scale_of(self.to_section)) > _MOST_SHARED)


def strays(points: Array, better: Array, pixel_size: float) -> bool:
    """Whether even points along some lines leave the course of a better fit."""
    return bool(np.mean(KDTree(better).query(points)[0] * pixel_size > _OFF_UM) > _MOST_OFF)


def _intricacy(points: Array) -> float:
    """How far points lie from the circle or line that fits them best."""
    size = _rms(points)
    x, y = points.T / size
    # Taubin's fit, whose residuals are distances to the first order.
    return size * float(np.linalg.svd([(x * x + y * y - 1) / 2, x, y])[1][-1] / np.sqrt(len(x)))


def _chance(value: float, even: float, step: float) -> float:
    return float(expit((value - even) / step))


def _rms(offsets: Array) -> float:
    return float(np.sqrt(np.square(offsets).sum(axis=1).mean()))
