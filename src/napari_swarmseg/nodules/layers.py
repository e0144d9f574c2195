"""A layer for each stage of the search."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from napari.layers import Image, Labels, Layer, Points

from napari_swarmseg.colours import BLUE, ORANGE, SKY, VERMILION, YELLOW, label_colours
from napari_swarmseg.overlays import Overlays
from napari_swarmseg.scans.patches import Patches
from napari_swarmseg.scans.scene import Scene
from swarmseg.geometry import Array

STAGES = LUNGS, AIRWAYS, VESSELS, CANDIDATES, NODULES = (
    *("Lungs", "Airways", "Vessels", "Candidates", "Nodules"),
)
CHOSEN = "Chosen"
REVIEW_COLOURS = {"": YELLOW, "accepted": SKY, "rejected": VERMILION, "disputed": "white"}
_RING_MARGIN_MM = 14


def _labels(colour: str, opacity: float, contour: int = 0, **settings: object) -> Layer:
    layer = Labels(colormap=label_colours(colour), opacity=opacity, **settings)
    layer.contour = contour
    return layer


_KINDS = {
    LUNGS: (partial(_labels, BLUE, 0.8, 1), np.uint8),
    AIRWAYS: (partial(_labels, ORANGE, 0.5), np.uint8),
    VESSELS: (partial(_labels, BLUE, 0.45), np.uint8),
    NODULES: (partial(_labels, REVIEW_COLOURS[""], 1.0, 1), np.uint16),
}


class NoduleLayers(Patches):
    def __init__(self, overlays: Overlays) -> None:
        super().__init__(overlays, _KINDS)

    def prepare(self, scene: Scene, role: str) -> Layer:
        if role == CANDIDATES:
            return self._points(scene, role, size=2, face_color=YELLOW, border_width=0)
        return self.layer(scene.layer, role)

    def show_stage(self, scene: Scene, role: str, view: Array) -> None:
        if role == CANDIDATES:
            self.prepare(scene, role).data = scene.to_points(np.rint(view).astype(int))
        else:
            labels = view.view(np.uint8) if view.dtype == bool else view
            self.show(scene, role, scene.volume.frame, labels)
        self.set_visible(scene.layer, True, role)

    def colour(self, image: Image, reviews: Sequence[str]) -> None:
        if reviews and (layer := self._overlays.find(image, NODULES)) is not None:
            layer.colormap = label_colours(*(REVIEW_COLOURS[review] for review in reviews))

    def ring(self, scene: Scene, point: Array, diameter_mm: float) -> None:
        """Around the chosen finding, wide enough to leave it and its surroundings in sight."""
        settings = {"face_color": "transparent", "border_color": "white", "border_width": 0.02}
        layer = self._points(scene, CHOSEN, **settings)
        layer.data = point[None]
        layer.size = (1.3 * diameter_mm + _RING_MARGIN_MM) / abs(scene.layer.scale[-1])

    def toggle(self, image: Image) -> None:
        """To see the scan as it is."""
        roles = [role for role in (*_KINDS, CHOSEN) if self._overlays.find(image, role)]
        layers = [self._overlays.find(image, role) for role in roles]
        self.set_visible(image, not any(each and each.visible for each in layers), *roles)

    def _points(self, scene: Scene, role: str, **settings: object) -> Points:
        layer = self._overlays.find(scene.layer, role)
        if layer is None:
            layer = self._overlays.add(
                scene.layer,
                role,
                partial(Points, **settings),
                ndim=scene.layer.ndim,
                blending="translucent_no_depth",
            )
        return layer
