"""The pheromone, the mask and the ants as overlays. Each is only as large as the colonies' land."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from napari.layers import Image, Labels, Layer, Points
from napari.utils.colormaps import Colormap

from napari_swarmseg.colony.scene import Scene
from napari_swarmseg.overlays import Overlays
from swarmseg.colony.terrain import CEILING
from swarmseg.geometry import Array
from swarmseg.images.window import Window

PHEROMONE, MASK, ANTS = "Pheromone", "Mask", "Ants"

_WHILE_GROWING, _UNDER_THE_MASK = 0.6, 0.2
"""The pheromone's opacity. In the end the image must show through, to judge the mask by."""
_GLOW = Colormap(
    ["#5b1a8c00", "#5b1a8c90", "#e8590cd0", "#ffd43bff"],
    controls=[0, 0.02, 0.5, 1],
    name="pheromone",
)
_KINDS: dict[str, Callable[..., Layer]] = {
    PHEROMONE: partial(
        Image,
        rgb=False,
        colormap=_GLOW,
        contrast_limits=(0, CEILING),
        opacity=_WHILE_GROWING,
        blending="translucent_no_depth",
    ),
    MASK: partial(Labels, opacity=0.5),
}
_TYPES: dict[str, Any] = {PHEROMONE: np.float32, MASK: np.uint8}


class GrowthLayers:
    def __init__(self, overlays: Overlays) -> None:
        self._overlays = overlays

    def layer(self, image: Image, role: str) -> Layer:
        layer = self._overlays.find(image, role)
        if layer is None:
            layer = self._overlays.add(image, role, _KINDS[role], data=_nothing(image, role))
            layer.editable = False  # Paint on the mask would be lost at the next threshold.
        return layer

    def show(self, scene: Scene, role: str, window: Window, array: Array) -> None:
        layer = self.layer(scene.layer, role)
        data, corner = scene.patch(window, array)
        self._overlays.shift(layer, scene.layer, corner)
        if data.shape == layer.data.shape and np.may_share_memory(data, layer.data):
            layer.refresh(extent=False, thumbnail=False)
        else:
            layer.data = data
            layer.editable = False

    def dim_pheromone(self, image: Image, is_dimmed: bool) -> None:
        """An opacity that the user has set stays."""
        layer = self._overlays.find(image, PHEROMONE)
        if layer is not None and layer.opacity in (_WHILE_GROWING, _UNDER_THE_MASK):
            layer.opacity = _UNDER_THE_MASK if is_dimmed else _WHILE_GROWING

    def show_ants(self, scene: Scene, ants: Array) -> None:
        layer = self._overlays.find(scene.layer, ANTS)
        if layer is None:
            layer = self._overlays.add(
                scene.layer,
                ANTS,
                Points,
                ndim=scene.layer.ndim,
                size=0.8,
                face_color="#22d3ee",
                border_width=0,
                canvas_size_limits=(3, 12),
                blending="translucent_no_depth",
            )
        layer.data = scene.to_points(ants)

    def clear(self, image: Image, *roles: str) -> None:
        for role in roles:
            layer = self._overlays.find(image, role)
            if role == ANTS:
                self._overlays.clear(image, role)
            elif layer is not None and (layer.data.size > 1 or layer.data.any()):
                layer.data = _nothing(image, role)


def _nothing(image: Image, role: str) -> Array:
    return np.zeros((1,) * image.ndim, _TYPES[role])
