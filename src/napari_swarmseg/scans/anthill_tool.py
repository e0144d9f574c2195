"""The mouse on the canvas: a click places an anthill, a drag moves one, a right click deletes."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from napari.layers import Image
from napari.viewer import Viewer
from qtpy.QtCore import QObject, Signal

from napari_swarmseg.dock import Dock
from napari_swarmseg.mouse import LEFT, RIGHT, is_drag
from napari_swarmseg.planes import data_position, unit_factors
from napari_swarmseg.scans.anthills import MARKER_PIXELS, Anthills
from napari_swarmseg.scans.sight import seen_along
from napari_swarmseg.waiting import wait_for
from swarmseg.geometry import Array


class AnthillTool(QObject):
    """Any other drag pans or turns the view. A layer's own tool, such as a brush, comes first."""

    clicked = Signal(object)
    """The point of the image, or None if the click missed it."""
    edited = Signal()

    def __init__(
        self, dock: Dock, target: Callable[[], tuple[Image, Anthills | None] | None]
    ) -> None:
        """A target without anthills only has its clicks reported."""
        super().__init__(dock)
        self._viewer: Viewer = dock.viewer
        self._target = target
        dock.on_press(self._on_press)

    def _on_press(self, _: object, event: Any) -> Iterator[None]:
        active, target = self._viewer.layers.selection.active, self._target()
        if not target or event.modifiers or (active is not None and active.mode != "pan_zoom"):
            return
        image, anthills = target
        button, pressed_at, has_moved = event.button, np.array(event.pos), False
        held = self._anthill_under(image, anthills.points, event) if anthills else None
        is_carrying = held is not None and button == LEFT
        event.handled = is_carrying
        yield
        while event.type == "mouse_move":
            has_moved |= is_drag(event, pressed_at)
            event.handled = is_carrying or not has_moved
            is_flat = event.view_direction is None
            if anthills and held is not None and is_carrying and has_moved and is_flat:
                anthills.move(held, self._ray(image, event)[0], is_final=False)
            yield
        if anthills is None or held is None:
            if button == LEFT and not has_moved:
                self.clicked.emit(self._point_under(image, event))
        elif is_carrying and has_moved:
            point = self._point_under(image, event)
            if point is None:
                anthills.remove(held)
            else:
                anthills.move(held, point, is_final=True)
            self.edited.emit()
        elif button == RIGHT and not has_moved:
            anthills.remove(held)
            self.edited.emit()

    def _ray(self, image: Image, event: Any) -> tuple[Array, Array | None]:
        """The pointer in the image's coordinates and, in the 3D view, the line of sight."""
        point = data_position(self._viewer, image, event.position)
        if event.view_direction is None:
            return point, None
        ahead = data_position(self._viewer, image, np.add(event.position, event.view_direction))
        return point, ahead - point

    def _point_under(self, image: Image, event: Any) -> Array | None:
        point, direction = self._ray(image, event)
        if direction is not None and image.ndim > 2:
            return wait_for(lambda: seen_along(image, point, direction))
        nearest = np.floor(point + 0.5)
        is_inside = ((nearest >= 0) & (nearest < image.data.shape[: image.ndim])).all()
        return nearest if is_inside else None

    def _anthill_under(self, image: Image, points: Array, event: Any) -> int | None:
        point, direction = self._ray(image, event)
        dims = self._viewer.dims
        is_shown = np.isin(np.arange(dims.ndim), dims.displayed)[-image.ndim :]
        in_view = (abs(points - point)[:, ~is_shown] <= 0.5).all(axis=1)
        pixels = image.scale * unit_factors(self._viewer, image) * self._viewer.scene.camera.zoom
        offsets = (points - point) * pixels * is_shown
        if direction is not None and direction.any():
            sight = direction * pixels / np.linalg.norm(direction * pixels)
            offsets -= np.outer(offsets @ sight, sight)
        distances = np.where(in_view, np.linalg.norm(offsets, axis=1), np.inf)
        is_hit = distances.min(initial=np.inf) <= MARKER_PIXELS / 2 + 2
        return int(distances.argmin()) if is_hit else None
