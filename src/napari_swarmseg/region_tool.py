"""Lets the user drag a rectangle on an image."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from qtpy.QtCore import QObject, Signal

from napari_swarmseg.planes import Plane
from swarmseg.geometry import Box

_LEAST_SCREEN_PIXELS = 5


class RegionTool(QObject):
    """Takes over one drag. A Shapes layer would freeze the window for seconds at first use."""

    dragged = Signal(object)
    """The box so far."""
    drawn = Signal(object)
    """The box in whole pixels within the image, or None after a mere click."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._plane: Plane | None = None

    def arm(self, plane: Plane) -> None:
        self.disarm()
        self._plane = plane
        # A layer in a painting or editing mode would act on the drag too.
        plane.viewer.layers.selection.active = plane.layer
        plane.layer.mode = "pan_zoom"
        plane.viewer.mouse_drag_callbacks.append(self._drag)
        plane.viewer.scene.camera.mouse_pan = False
        plane.viewer.cursor.style = "crosshair"

    def disarm(self) -> None:
        if self._plane:
            viewer, self._plane = self._plane.viewer, None
            viewer.mouse_drag_callbacks.remove(self._drag)
            viewer.scene.camera.mouse_pan = True
            viewer.cursor.style = "standard"

    def _drag(self, _: object, event: Any) -> Iterator[None]:
        plane = self._plane
        assert plane
        anchor, pressed_at = plane.from_world(event.position), np.array(event.pos)

        def box() -> Box:
            corners = np.round([anchor, plane.from_world(event.position)])
            return Box.around(corners).clipped(plane.box)

        yield
        while event.type == "mouse_move" and self._plane:
            if not box().is_empty:
                self.dragged.emit(box())
                # napari frees the camera whenever a layer is added, such as the preview.
                plane.viewer.scene.camera.mouse_pan = False
            yield
        if self._plane:
            moved = abs(event.pos - pressed_at).min() >= _LEAST_SCREEN_PIXELS
            self.drawn.emit(box() if moved and not box().is_empty else None)
