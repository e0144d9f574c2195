"""Arrays over a window of a volume, as overlays that are no larger than that window."""

from collections.abc import Callable, Mapping

import numpy as np
from napari.layers import Image, Layer
from numpy.typing import DTypeLike

from napari_swarmseg.overlays import Overlays
from napari_swarmseg.scans.scene import Scene
from swarmseg.geometry import Array
from swarmseg.images.window import Window

BETWEEN_LAYERS_MS = 60
"""Adding a layer holds the window up, so it gets a frame before the next."""


class Patches:
    """`kinds` has, for each role, what makes its layer and the type of its values."""

    def __init__(
        self, overlays: Overlays, kinds: Mapping[str, tuple[Callable[..., Layer], DTypeLike]]
    ) -> None:
        self._overlays, self._kinds = overlays, kinds

    def layer(self, image: Image, role: str) -> Layer:
        layer = self._overlays.find(image, role)
        if layer is None:
            kind = self._kinds[role][0]
            layer = self._overlays.add(image, role, kind, data=self._nothing(image, role))
            layer.editable = False  # Paint on it would be lost at the next result.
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

    def set_visible(self, image: Image, is_visible: bool, *roles: str) -> None:
        for role in roles:
            if (layer := self._overlays.find(image, role)) is not None:
                layer.visible = is_visible

    def clear(self, image: Image, *roles: str) -> None:
        """A role that is not among the kinds is one of points."""
        for role in roles:
            layer = self._overlays.find(image, role)
            if role not in self._kinds:
                self._overlays.clear(image, role)
            elif layer is not None and (layer.data.size > 1 or layer.data.any()):
                layer.data = self._nothing(image, role)

    def _nothing(self, image: Image, role: str) -> Array:
        return np.zeros((1,) * image.ndim, self._kinds[role][1])
