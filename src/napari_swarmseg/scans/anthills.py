"""An image's anthills: a Points layer, with a history."""

from typing import Any

import numpy as np
from napari.layers import Image, Points
from napari.utils.events import Event
from qtpy.QtCore import QObject, Signal

from napari_swarmseg.colours import label_colours
from napari_swarmseg.dock import Dock
from napari_swarmseg.scans.scene import Scene
from napari_swarmseg.sources import VolumeOrigin
from swarmseg.geometry import Array

ANTHILLS = "Anthills"
MARKER_PIXELS = 11

_LABEL_COLOURS = label_colours()


class Anthills(QObject):
    """The layer holds them, so that napari's own tools can edit them too, and be undone."""

    changed = Signal()

    def __init__(
        self, dock: Dock, image: Image, role: str = ANTHILLS, colours: Any = _LABEL_COLOURS
    ) -> None:
        super().__init__(dock)
        self._dock, self._image, self._role, self._colours = dock, image, role, colours
        self._history = [(self.points, self.labels)]
        self._is_writing = False
        if self.layer is not None:
            dock.listen(self.layer.events.data, self._on_edit)

    @property
    def layer(self) -> Points | None:
        return self._dock.overlays.find(self._image, self._role)

    @property
    def points(self) -> Array:
        return np.empty((0, self._image.ndim)) if self.layer is None else self.layer.data.copy()

    @property
    def labels(self) -> Array:
        return np.array([] if self.layer is None else self.layer.features["label"], int)

    @property
    def can_undo(self) -> bool:
        return len(self._history) > 1

    def in_scene(self, scene: Scene) -> tuple[Array, Array]:
        """The voxels and the labels of those in one volume of the image."""
        is_here = scene.holds(self.points)
        return scene.to_voxels(self.points[is_here]), self.labels[is_here]

    def add(self, points: Any, labels: Any) -> None:
        self.replace(np.vstack([self.points, points]), np.append(self.labels, labels))

    def remove(self, which: Any) -> None:
        self.replace(np.delete(self.points, which, axis=0), np.delete(self.labels, which))

    def clear(self) -> None:
        if len(self.points):
            self.remove(slice(None))

    def move(self, which: int, point: Array, *, is_final: bool) -> None:
        points = self.points
        points[which] = point
        (self.replace if is_final else self._write)(points, self.labels)

    def replace(self, points: Array, labels: Array) -> None:
        self._write(points, labels)
        self._history.append((points, labels))
        self.changed.emit()

    def undo(self) -> None:
        self._history.pop()
        self._write(*self._history[-1])
        self.changed.emit()

    def _write(self, points: Array, labels: Array) -> None:
        layer = self._new_layer() if self.layer is None else self.layer
        # napari's own CSV then tells `read_anthills` how its points count the voxels.
        upright = int(VolumeOrigin.of(self._image) is not None)
        self._is_writing = True
        try:
            layer.selected_data = set()
            layer.data = points.astype(float)
            layer.features = {"label": labels, "upright": np.full(len(labels), upright)}
            layer.feature_defaults = {"label": labels[-1] if len(labels) else 1, "upright": upright}
            if len(labels):
                layer.face_color = self._colours.map(labels)
            layer.visible = True
        finally:
            self._is_writing = False

    def _new_layer(self) -> Points:
        layer = self._dock.overlays.add(
            self._image,
            self._role,
            Points,
            ndim=self._image.ndim,
            features={"label": np.empty(0, int)},
            size=5,
            border_color="white",
            border_width=0.15,
            canvas_size_limits=(4, MARKER_PIXELS),
            blending="translucent_no_depth",
        )
        self._dock.listen(layer.events.data, self._on_edit)
        return layer

    def _on_edit(self, event: Event) -> None:
        if not self._is_writing and event.action in ("added", "removed", "changed"):
            self._history.append((self.points, self.labels))
            self.changed.emit()
