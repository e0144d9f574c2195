"""The mouse on a measured section: a drag moves a border, or paints."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from qtpy.QtCore import QObject, Signal

from napari_swarmseg.browsing.stage import HANDLE_PIXELS
from napari_swarmseg.dock import Dock
from napari_swarmseg.measure.scene import Scene
from napari_swarmseg.measure.strokes import Stroke
from napari_swarmseg.mouse import LEFT
from swarmseg.geometry import Array

if TYPE_CHECKING:
    from swarmseg.sections.subfields.bands import Band

_BRUSH_PIXELS = 12
"""The radius on the screen, so that zooming in makes the brush finer."""


class EditTool(QObject):
    """Without a brush, a drag that starts off the handles pans the view."""

    border_moved = Signal(int, object)
    """The index of a band, and where all its borders now lie."""
    painted = Signal(object)

    def __init__(self, dock: Dock, scene: Scene) -> None:
        super().__init__(dock)
        self._scene = scene
        self._bands: list[Band] = []
        self.brush: Literal["paint", "restore"] | None = None
        dock.on_press(self._on_press)

    def offer(self, bands: tuple[Band, ...]) -> None:
        self._bands = list(bands)
        self._draw()

    def _draw(self) -> None:
        points = [np.empty((0, 2)), *(band.border_points for band in self._bands)]
        self._scene.draw_handles(np.concatenate(points))

    def _on_press(self, _: object, event: Any) -> Iterator[None]:
        if self._bands and self._scene.is_on_display and event.button == LEFT:
            if self.brush and not event.modifiers:
                yield from self._paint(event)
            elif not event.modifiers and (held := self._border_near(event)):
                yield from self._drag(event, *held)

    def _follow(self, event: Any) -> Iterator[Array]:
        """Where the pointer is, until the button is let go or another section shows."""
        view = self._scene.view
        while view and view is self._scene.view and event.type != "mouse_release":
            event.handled = True
            frame = view.overview.box
            yield np.clip(self._scene.point_at(event.position), frame[:2], frame[2:])

    def _border_near(self, event: Any) -> tuple[int, int] | None:
        pointer = self._scene.point_at(event.position)
        nearest = [
            (float(np.hypot(*(point - pointer))), index, border)
            for index, band in enumerate(self._bands)
            for border, point in enumerate(band.border_points)
        ]
        reach = HANDLE_PIXELS * self._scene.screen_pixel
        return min(nearest)[1:] if nearest and min(nearest)[0] <= reach else None

    def _drag(self, event: Any, index: int, border: int) -> Iterator[None]:
        view, before = self._scene.view, self._bands[index]
        points, band = before.border_points, before
        for point in self._follow(event):
            if event.type == "mouse_move":
                points[border] = point
                band = self._bands[index] = before.with_borders(points)
                self._draw()
            yield
        if view is self._scene.view and not np.array_equal(
            band.border_points, before.border_points
        ):
            self.border_moved.emit(index, band.border_points)

    def _paint(self, event: Any) -> Iterator[None]:
        view, points = self._scene.view, []
        brush = _BRUSH_PIXELS * self._scene.screen_pixel, self.brush == "restore"
        for point in self._follow(event):
            points.append(point)
            self._scene.preview(Stroke(np.array(points[-2:]), *brush))
            yield
        if view is self._scene.view:
            self.painted.emit(Stroke(np.array(points), *brush))
