"""The canvas while a dock shows a study: one fit, and none of the user's other layers."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING
from weakref import WeakSet

import numpy as np
from napari.layers import Image, Layer, Points
from numpy.typing import ArrayLike

from napari_swarmseg.browsing.views import View, step_for
from napari_swarmseg.dock import Dock
from napari_swarmseg.overlays import FOR_DISPLAY, insert_unselected
from napari_swarmseg.planes import Plane
from napari_swarmseg.section_layers import CENTRE_LINES, REGION, show_centre_lines, show_region
from swarmseg.geometry import Array, Box, affine, transform
from swarmseg.sections.results import CentreLine

if TYPE_CHECKING:
    from swarmseg.images.section import Patch

HANDLE_PIXELS = 10
_HANDLES = "Handles"
_STAGES: WeakSet[Stage] = WeakSet()


class Stage:
    """Every fit is shown in the same layers, since adding one costs a fifth of a second.

    The overview's pixels are the viewer's coordinates, so that its overlays need never be moved.
    Points and boxes come and go in the section's pixels.
    """

    def __init__(self, dock: Dock) -> None:
        self._viewer, self._overlays = dock.viewer, dock.overlays
        self.view: View | None = None
        self._overview, self._detail = _picture("Section"), _picture("Section, closer")
        self.plane = Plane(self._viewer, self._overview, (None, None))
        self._to_section: Array = np.eye(3)
        self._sharp: Patch | None = None
        self._as_found: ExitStack | None = None
        _STAGES.add(self)

    @property
    def is_on_display(self) -> bool:
        """False if the user has removed, hidden or covered the picture, or it is still loading."""
        pictures, layers = (self._overview, self._detail), self._viewer.layers
        is_drawn = all(each in layers and each.visible and each.loaded for each in pictures)
        others = (each for each in layers if isinstance(each, Image) and each not in pictures)
        return self.view is not None and is_drawn and not any(each.visible for each in others)

    def show(self, view: View) -> None:
        self._enter()
        self.view, self._to_section = view, view.overview.to_section
        self._overview.data = view.overview.pixels
        self.sharpen(view.detail)
        for layer in (self._overview, self._detail):
            if layer not in self._viewer.layers:
                self._insert(layer)
            _set_visible(layer, True)
        self.zoom_to(view.frame)
        self.draw(view.fit.lines)
        self.show_lines(True)
        self._overlays.refit()

    def blank(self) -> None:
        """Nothing of the last fit may pass for the next one."""
        self.view = None
        for layer in self._own():
            _set_visible(layer, False)

    def leave(self) -> None:
        """Give the canvas back as it was."""
        self.blank()
        if self._as_found:
            self._as_found.close()
            self._as_found = None

    def close(self) -> None:
        for layer in self._own()[::-1]:
            self._viewer.layers.remove(layer)
        self.leave()

    def sharpen(self, detail: Patch) -> None:
        self._sharp = detail
        self._detail.data = detail.pixels
        self._place(self._detail, detail.to_section)

    def blurred(self) -> Box | None:
        """What is on the canvas, if the image has more to show there than the pictures do."""
        if self.view is None or self._sharp is None:
            return None
        camera = self._viewer.scene.camera
        half = np.divide(self._viewer.canvas.size, 2 * camera.zoom)
        corners = np.array([self.point_at(camera.center[-2:] + side * half) for side in (-1, 1)])
        seen = Box.around(corners).clipped(self.view.overview.box)
        is_covered = self._sharp.box.grown(step_for(seen) * 4).contains(seen.corners).all()
        shown = self._sharp if is_covered else self.view.overview
        return seen if not seen.is_empty and shown.to_section[0, 0] > step_for(seen) * 1.2 else None

    def zoom_to(self, box: Box) -> None:
        self.plane.zoom_to(Box.around(self._to_overview(box.corners)))

    def point_at(self, position: ArrayLike) -> Array:
        return transform(self._to_section, self.plane.from_world(position))

    def box_of(self, on_overview: Box) -> Box:
        return Box.around(transform(self._to_section, on_overview.corners))

    @property
    def screen_pixel(self) -> float:
        """In the section's pixels."""
        return float(self._to_section[0, 0] / self._viewer.scene.camera.zoom)

    def draw(self, lines: Sequence[CentreLine]) -> None:
        drawn = [CentreLine(line.layer, self._to_overview(line.points)) for line in lines]
        show_centre_lines(self._overlays, self.plane, drawn)

    def draw_handles(self, points: Array) -> None:
        layer = self._overlays.find(self._overview, _HANDLES)
        if layer is None and len(points):
            layer = self._overlays.add(
                self._overview,
                _HANDLES,
                Points,
                ndim=2,
                size=60,
                border_color="black",
                border_width=0,  # It is drawn half as wide as the least size.
                canvas_size_limits=(2, HANDLE_PIXELS),
                blending="translucent_no_depth",
            )
        if layer is not None:
            layer.data = self.plane.to_data(self._to_overview(points))
            if layer.selected_data:
                layer.selected_data = set()
            _set_visible(layer, bool(len(points)))

    def draw_region(self, region: Box | None) -> None:
        if region:
            show_region(self._overlays, self.plane, Box.around(self._to_overview(region.corners)))
        if (layer := self._overlays.find(self._overview, REGION)) is not None:
            _set_visible(layer, region is not None)

    def show_lines(self, is_shown: bool) -> None:
        for role in (CENTRE_LINES, _HANDLES):
            if (layer := self._overlays.find(self._overview, role)) is not None:
                _set_visible(layer, is_shown and (role == CENTRE_LINES or bool(len(layer.data))))

    def select(self) -> None:
        """Keep the mouse from a hidden layer's brush."""
        self._viewer.layers.selection.active = self._overview

    def _place(self, layer: Layer, to_section: Array) -> None:
        """Lay a layer on the overview, given the map from its pixels to the section's."""
        to_overview = np.linalg.inv(self._to_section) @ to_section
        first_centre = transform(to_overview, np.full(2, 0.5)) - 0.5
        layer.affine = affine(np.diag(np.diag(to_overview)[1::-1]), target=first_centre[::-1])

    def _to_overview(self, points: Array) -> Array:
        return transform(np.linalg.inv(self._to_section), points)

    def _own(self) -> list[Layer]:
        roles = CENTRE_LINES, REGION, _HANDLES
        overlays = [self._overlays.find(self._overview, role) for role in roles]
        own = self._overview, self._detail, *overlays
        return [layer for layer in self._viewer.layers if any(layer is each for each in own)]

    def _insert(self, layer: Layer) -> None:
        layers = self._viewer.layers
        # napari gives up on units altogether if one layer is in pixels and another in µm.
        layer.units = (layers.units or layer.units)[-2:]
        index = layers.index(self._overview) + 1 if layer is self._detail else len(layers)
        insert_unselected(self._viewer, index, layer)

    def _enter(self) -> None:
        viewer = self._viewer
        if self._as_found is None:
            # The dock that goes behind hears of it later, and would undo what is done here.
            for other in _STAGES:
                if other._viewer is viewer and other._as_found:
                    other.leave()
            self._as_found = ExitStack()
            for name in ("center", "zoom"):
                self._change(viewer.scene.camera, name, getattr(viewer.scene.camera, name))
            self._as_found.callback(self._reselect, viewer.layers.selection.active)
            viewer.layers.selection.clear()
        self._change(viewer.dims, "ndisplay", 2, if_needed=True)
        self._change(viewer.dims, "order", tuple(range(viewer.dims.ndim)), if_needed=True)
        self._change(viewer.canvas.overlays.scale_bar, "visible", False, if_needed=True)
        self._change(viewer.canvas.grid, "enabled", False, if_needed=True)
        for layer in set(viewer.layers) - set(self._own()):
            self._change(layer, "visible", False, if_needed=True)

    def _change(self, owner: object, name: str, value: object, if_needed: bool = False) -> None:
        assert self._as_found
        if not if_needed or getattr(owner, name) != value:
            self._as_found.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)

    def _reselect(self, layer: Layer | None) -> None:
        if layer is not None and layer in self._viewer.layers:
            self._viewer.layers.selection.active = layer


def _picture(name: str) -> Image:
    return Image(
        np.zeros((8, 8, 3), np.uint8),
        name=name,
        rgb=True,
        contrast_limits=(0, 255),
        interpolation2d="linear",
        blending="translucent_no_depth",
        metadata={FOR_DISPLAY: True},
    )


def _set_visible(layer: Layer, is_visible: bool) -> None:
    if layer.visible != is_visible:  # napari would slice the layer again.
        layer.visible = is_visible
