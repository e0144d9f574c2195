"""The pheromone, the mask and the ants as overlays. Each is only as large as the colonies' land."""

from functools import partial

import numpy as np
from napari.layers import Image, Labels, Points
from napari.utils.colormaps import Colormap

from napari_swarmseg.colours import label_colours
from napari_swarmseg.overlays import Overlays
from napari_swarmseg.scans.patches import Patches
from napari_swarmseg.scans.scene import Scene
from swarmseg.colony.terrain import CEILING
from swarmseg.geometry import Array

PHEROMONE, MASK, ANTS = "Pheromone", "Mask", "Ants"

_WHILE_GROWING, _UNDER_THE_MASK = 0.6, 0.2
"""The pheromone's opacity. In the end the image must show through, to judge the mask by."""
_GLOW = Colormap(
    ["#5b1a8c00", "#5b1a8c90", "#e8590cd0", "#ffd43bff"],
    controls=[0, 0.02, 0.5, 1],
    name="pheromone",
)
_PHEROMONE = partial(
    Image,
    rgb=False,
    colormap=_GLOW,
    contrast_limits=(0, CEILING),
    opacity=_WHILE_GROWING,
    blending="translucent_no_depth",
)


class GrowthLayers(Patches):
    def __init__(self, overlays: Overlays) -> None:
        kinds = {
            PHEROMONE: (_PHEROMONE, np.float32),
            MASK: (partial(Labels, opacity=0.5, colormap=label_colours()), np.uint8),
        }
        super().__init__(overlays, kinds)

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
