"""How far below the surface of the tissue a trained structure lies.

The rim of a section is its clearest band, and runs alongside many structures.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product

import numpy as np
from scipy import ndimage

from swarmseg.atlas.plates import Plate
from swarmseg.geometry import Array, Box, affine, scale_of, transform
from swarmseg.images.section import Section
from swarmseg.sections import masks
from swarmseg.sections.default.ridges import GRID_UM, RidgeMap
from swarmseg.sections.default.sampling import pixels_at
from swarmseg.sections.default.scene import Scene
from swarmseg.sections.tissue import Tissue
from swarmseg.sections.trained.templates import TrainedTemplate

_PLATE_PIXELS = 400
_FADES_IN, _FADE_OUT = np.array([[0.25, 0.6], [0.0, 0.15]]), np.array([1.6, 2.2])
"""Ridges fade between these multiples of the structure's least and greatest depth. The tissue
mask may take in a halo or miss a pale molecular layer, so there is a map for either case."""


def plate_mask(plate: Plate) -> tuple[Array, Array]:
    """Its silhouette, and the affine map from the plate to that mask's pixels."""
    scale = _PLATE_PIXELS / max(plate.box.width, plate.box.height)
    to_mask = affine(scale * np.eye(2), plate.box[:2], (3, 3))
    mask = plate.silhouette(to_mask, (_PLATE_PIXELS + 6, _PLATE_PIXELS + 6))
    return ndimage.binary_fill_holes(ndimage.binary_closing(mask)), to_mask


@lru_cache(maxsize=64)
def _own_depths(template: TrainedTemplate) -> Array:
    """The least, median and greatest of a template that has an outline."""
    mask, to_mask = plate_mask(template.as_plate)
    depths = pixels_at(_depths(mask), transform(to_mask, template.points + template.centre))
    return np.percentile(depths, [10, 50, 90]).clip(min=1) / scale_of(to_mask)


class SceneAtDepth(Scene):
    """Without the ridges that lie much shallower or deeper than the templates."""

    def __init__(
        self,
        section: Section,
        channel: str | None,
        tissue: Tissue,
        templates: Sequence[TrainedTemplate],
    ) -> None:
        super().__init__(section, channel)
        self._tissue, self._depth_map = tissue, _depths(tissue.mask)
        self._unfaded: dict[RidgeMap, RidgeMap] = {}
        is_known = tissue.has_outline and all(each.trained.outline for each in templates)
        self._ranges = list(map(_own_depths, templates)) if is_known else []

    def depth_ratio(self, points: Array, template: TrainedTemplate, scale: float) -> float:
        """How deep points lie, over how deep the template does at this scale. 1 if unknown."""
        if not self._ranges:
            return 1.0
        to_mask = np.linalg.inv(self._tissue.to_section)
        depth = max(np.median(self._depths_at(transform(to_mask, points))), 0.5) / scale_of(to_mask)
        return float(depth / scale / _own_depths(template)[1])

    def _depths_at(self, places: Array) -> Array:
        coordinates = np.moveaxis(places, -1, 0)[::-1] - 0.5
        return ndimage.map_coordinates(self._depth_map, coordinates, order=1)

    def ridges(self, box: Box, pixel_size: float, polarity: str, sifted: bool) -> list[RidgeMap]:
        maps = super().ridges(box, pixel_size, polarity, sifted)
        if not self._ranges:
            return maps
        to_mask = np.linalg.inv(self._tissue.to_section) @ maps[0].to_section
        places = transform(
            to_mask, np.indices(maps[0].density.shape)[::-1].transpose(1, 2, 0) + 0.5
        )
        depths = self._depths_at(places)
        faded = {}
        for fade_in, each in product(_FADES_IN, maps):
            fades = [*np.min(self._ranges) * fade_in, *np.max(self._ranges) * _FADE_OUT]
            weights = np.interp(depths / scale_of(to_mask) * GRID_UM, fades, (0, 1, 1, 0))
            faded[replace(each, strength=each.strength * weights.astype(np.float32))] = each
        self._unfaded |= faded
        return list(faded)

    def unfaded(self, ridges: RidgeMap) -> RidgeMap:
        return self._unfaded.get(ridges, ridges)


def _depths(mask: Array) -> Array:
    return (masks.depths(mask) - 0.5).clip(min=0)
