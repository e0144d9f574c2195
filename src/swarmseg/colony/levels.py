"""The intensities of the clicked object and of its surroundings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from swarmseg.colony.site import Site
from swarmseg.colony.walls import REACH, Wall, best_wall, innermost, profiles_from
from swarmseg.geometry import Array
from swarmseg.images.window import Voxel, Window, as_voxel

_BLURS = (0.0, 1.0, 2.0)
_CONVINCING = 0.3
"""The quality of a wall that ends the search for one farther away."""
_FAINTEST = 0.15
"""And the quality that noise alone does not reach."""
_INDIRECT = 0.85
"""A factor on the quality of a wall that is seen from beside the click, or on a coarse grid."""
_LEAST_SIDE = 0.04
"""The share of the wall that must be darker, or brighter, for that side to count."""
_LEAST_CORE = 8


@dataclass(frozen=True)
class Levels:
    inside: float
    darker: float | None
    """The surroundings' intensity where they are darker than the object, if they are anywhere."""
    brighter: float | None
    noise: float
    anthill: Voxel
    """The click, or a voxel beside it that is more surely in the object."""

    @property
    def contrast(self) -> float:
        return min(
            abs(side - self.inside) for side in (self.darker, self.brighter) if side is not None
        )

    def two_sided(self) -> Levels:
        """With a missing side as far off as the other."""
        darker = self.inside - self.contrast if self.darker is None else self.darker
        brighter = self.inside + self.contrast if self.brighter is None else self.brighter
        return replace(self, darker=darker, brighter=brighter)

    def margin(self, values: Array) -> Array:
        """How far inside the nearer edge values lie: 0.5 at the object's level, -0.5 outside."""
        sides = [side for side in (self.darker, self.brighter) if side is not None]
        return np.minimum.reduce([(values - side) / (self.inside - side) for side in sides]) - 0.5


def find_levels(site: Site, rule: str) -> Levels:
    """Search ever farther from the anthill, on ever fewer voxels."""
    best: _Sighting | None = None
    for view in _views(site):
        if seen := [*([best] if best else []), *view.sightings(rule)]:
            qualities, heights = np.transpose([(s.quality, s.rough.contrast) for s in seen])
            best = seen[innermost(qualities, heights)]
        if best and best.quality >= _CONVINCING:
            break
    return best.levels() if best and best.quality > _FAINTEST else _in_the_open(site, rule)


def blurred(values: Array, blur: float, sides: Array) -> Array:
    """Smoothed over `blur` of the shortest voxel sides, the same distance along each axis."""
    deviations = np.where(np.array(values.shape) > 1, blur * sides.min() / sides, 0)
    return ndimage.gaussian_filter(values, deviations, truncate=2.5) if blur else values


@dataclass(frozen=True, eq=False)
class _View:
    """Every `step`-th voxel around the click."""

    site: Site
    step: int
    values: Array
    click: Array
    noise: float

    def sightings(self, rule: str) -> Iterator[_Sighting]:
        for blur in _BLURS:
            smooth = blurred(self.values, blur, self.site.volume.voxel_sides)
            noise = self.noise * _noise_left(self.values.shape, blur, self.site.volume.voxel_sides)
            # What is no thicker than the blur, or the step, may be the edge of something else.
            nearest = 1 + int(1.5 * blur) + 2 * (self.step > 1)
            for start in self._starts(smooth, blur):
                wall = best_wall(profiles_from(smooth, start), noise, blur, nearest)
                if wall and (levels := self._levels(wall, rule)):
                    factor = _INDIRECT ** (int((start != self.click).any()) + (self.step > 1))
                    yield _Sighting(factor * wall.quality, levels, self, smooth, start)

    def _starts(self, smooth: Array, blur: float) -> Array:
        """The click, and the extremes beside it: noise hides which side of an edge it is on."""
        near = Window.around(self.click).grown(1 + int(blur > 0))
        near = near.clipped(Window.between(0, smooth.shape))
        values = smooth[near.slices]
        extremes = np.unravel_index([values.argmin(), values.argmax()], values.shape)
        return np.unique([self.click, *np.transpose(extremes) + near.start], axis=0)

    def _levels(self, wall: Wall, rule: str) -> Levels | None:
        """What a wall implies, unless it goes against the rule or leaves the click outside."""
        darker = wall.darker if wall.darker_share > _LEAST_SIDE and rule != "inverse" else None
        brighter = (
            wall.brighter if wall.darker_share < 1 - _LEAST_SIDE and rule != "linear" else None
        )
        is_against = {"linear": wall.darker_share < 0.5, "inverse": wall.darker_share > 0.5}
        if is_against.get(rule) or (darker is None and brighter is None):
            return None
        levels = Levels(wall.inside, darker, brighter, self.noise, self.site.anthill)
        if not levels.contrast > 0:
            return None
        doubt = 4 * self.noise / levels.contrast
        return levels if levels.margin(self.values[tuple(self.click)]) > -doubt else None


@dataclass(frozen=True, eq=False)
class _Sighting:
    quality: float
    rough: Levels
    view: _View
    smooth: Array
    start: Array

    def levels(self) -> Levels:
        """The levels again, from unsmoothed voxels that lie clear of the edge on either side."""
        view, rough = self.view, self.rough
        is_like = rough.margin(self.smooth) > 0
        pieces, _ = ndimage.label(is_like)
        own = is_like & (pieces == pieces[tuple(self.start)])
        near = ndimage.maximum_filter(is_like, 3)
        ring = ndimage.maximum_filter(own, 7) & ~near
        is_darker = self.smooth < rough.inside
        levels = replace(
            rough,
            inside=self._median(ndimage.minimum_filter(own, 3), rough.inside),
            darker=None if rough.darker is None else self._median(ring & is_darker, rough.darker),
            brighter=None
            if rough.brighter is None
            else self._median(ring & ~is_darker, rough.brighter),
        )
        offset = self.start - view.click if view.step == 1 else 0
        levels = levels if levels.contrast > 0.7 * rough.contrast else rough
        return replace(levels, anthill=as_voxel(np.add(view.site.anthill, offset)))

    def _median(self, where: Array, otherwise: float) -> float:
        values = self.view.values[where]
        return float(np.median(values)) if len(values) >= _LEAST_CORE else otherwise


def _in_the_open(site: Site, rule: str) -> Levels:
    """With no wall in sight, the object is whatever looks like the anthill."""
    low, high = site.contrast_range()
    noise = site.noise(site.around(REACH))
    contrast = max(6 * noise, (high - low) / 4)
    near, clicked = site.read(site.around(1)), site.read(site.around(0)).item()
    inside = float(np.median(near[abs(near - clicked) < contrast]))
    darker = None if rule == "inverse" else inside - contrast
    return Levels(
        inside, darker, None if rule == "linear" else inside + contrast, noise, site.anthill
    )


def _views(site: Site) -> Iterator[_View]:
    step, frame, noise = 1, site.volume.frame, np.inf
    while True:
        # A short axis is kept whole, and the grid passes through the click.
        steps = np.clip(np.array(frame.shape) // REACH, 1, step)
        whole = site.around(REACH * steps)
        click = np.subtract(site.anthill, whole.start) // steps
        window = Window.between(site.anthill - click * steps, whole.stop)
        noise = min(noise, site.noise(window, steps))  # On a coarse grid, texture passes for noise.
        yield _View(site, step, site.read(window, steps), click, noise)
        if whole == frame or step > max(frame.shape) / REACH:
            return
        step *= 3


def _noise_left(shape: tuple[int, ...], blur: float, sides: Array) -> float:
    """The share of white noise that outlasts a blur."""
    spike = np.zeros(np.minimum(shape, 11), np.float32)
    spike[tuple(np.array(spike.shape) // 2)] = 1
    return float(np.linalg.norm(blurred(spike, blur, sides)))
