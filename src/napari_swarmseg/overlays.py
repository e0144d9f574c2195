"""Layers that show results on top of an image, and stay lined up with it."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from napari.layers import Layer, Points, Vectors
from napari.utils.colormaps.standardize_color import transform_color
from napari.utils.events import Event
from napari.viewer import Viewer
from qtpy.QtCore import QObject

from napari_swarmseg.planes import Plane
from napari_swarmseg.responsive import making_way
from napari_swarmseg.sources import image_title
from napari_swarmseg.timers import single_shot
from swarmseg.geometry import Array

_GEOMETRY = ("units", "scale", "translate", "rotate", "shear", "affine")
"""Units come first: napari slices a layer in its old units until its scale is set."""
_KEY = "swarmseg overlay"
FOR_DISPLAY = "swarmseg display"
"""In the metadata of a picture that a dock shows, and that no dock is to work on."""


@dataclass(frozen=True)
class _Tag:
    """Kept in an overlay's metadata, so that any dock finds it again, also once it is renamed."""

    role: str
    source: Hashable
    own: Hashable
    """Tells the overlay from a copy that the user made, which is left alone."""
    line_width: float | None
    corner: tuple[int, ...] | None = None
    """Where its first voxel lies in the source, if it covers only a part."""


class Overlays(QObject):
    """An image has at most one overlay in each role. Its overlays are removed with it."""

    def __init__(self, viewer: Viewer, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._viewer = viewer
        # Deferred, since napari may be amid a change of its list, and a zoom is many events.
        self._refit_soon = single_shot(self, 120, self.refit)
        self._emitters = viewer.layers.events, viewer.scene.camera.events.zoom
        for emitter in self._emitters:
            emitter.connect(self._on_change)

    def close(self) -> None:
        """Stop following the viewer. The layers stay."""
        self._refit_soon.stop()
        for emitter in self._emitters:
            emitter.disconnect(self._on_change)

    def owns(self, layer: Layer) -> bool:
        return FOR_DISPLAY in layer.metadata or any(layer is each for each, _ in self._tagged())

    def find(self, source: Layer, role: str) -> Layer | None:
        key = role, source.unique_id
        return next((layer for layer, tag in self._tagged() if (tag.role, tag.source) == key), None)

    def add(
        self,
        source: Layer,
        role: str,
        kind: Callable[..., Layer],
        line_width: float | None = None,
        **settings: Any,
    ) -> Layer:
        """Make a layer with the source's coordinates, below its points and thicker lines."""
        name = f"{role} ({image_title(source)})"
        layer = kind(name=name, axis_labels=source.axis_labels, **geometry_of(source), **settings)
        layer.metadata[_KEY] = _Tag(role, source.unique_id, layer.unique_id, line_width)
        layers = self._viewer.layers
        above = [
            layers.index(other)
            for other, tag in self._tagged()
            if tag.source == source.unique_id
            and (isinstance(other, Points) or (tag.line_width or 0) > (line_width or 0))
        ]
        insert_unselected(self._viewer, min(above, default=len(layers)), layer)
        return layer

    def shift(self, layer: Layer, source: Layer, corner: tuple[int, ...]) -> None:
        """Let an overlay start at this voxel of its source."""
        if layer.metadata[_KEY].corner != corner:
            layer.metadata[_KEY] = replace(layer.metadata[_KEY], corner=corner)
            layer.translate = geometry_of(source, corner)["translate"]

    def clear(self, source: Layer, *roles: str) -> None:
        """Empty these lines or points. napari stalls for a quarter second to remove a layer."""
        for role in roles:
            if (layer := self.find(source, role)) is not None and len(layer.data):
                layer.data = layer.data[:0]

    def draw_lines(
        self,
        plane: Plane,
        role: str,
        lines: Sequence[Array],
        colours: str | Sequence[str],
        *,
        width: float,
    ) -> None:
        """Show lines of (x, y), in one colour or one each, `width` screen pixels wide.

        They are Vectors: the first Shapes layer would freeze the window while napari compiles.
        """
        layer = self.find(plane.layer, role)
        if layer is None:
            layer = self.add(
                plane.layer,
                role,
                Vectors,
                width,
                ndim=plane.layer.ndim,
                edge_width=self._in_pixels(plane, width),
                vector_style="line",
                opacity=1.0,
                blending="translucent_no_depth",
            )
        if not lines:
            self.clear(plane.layer, role)
            return
        paths = [plane.to_data(line) for line in lines]
        segments = [np.stack([path[:-1], np.diff(path, axis=0)], axis=1) for path in paths]
        by_line = np.broadcast_to(transform_color(colours), (len(lines), 4))
        by_segment = np.repeat(by_line, list(map(len, segments)), axis=0)
        layer.data = np.concatenate(segments)
        if not layer.visible:  # napari would look the colours up by the old data's indices.
            layer.set_view_slice()
        if not np.array_equal(layer.edge_color, by_segment):
            layer.edge_color = by_segment

    def _in_pixels(self, plane: Plane, screen_pixels: float) -> float:
        return screen_pixels / (self._viewer.scene.camera.zoom * plane.pixel_sides.mean())

    def _tagged(self) -> Iterator[tuple[Layer, _Tag]]:
        for layer in list(self._viewer.layers):
            tag = layer.metadata.get(_KEY)
            if tag and tag.own == layer.unique_id:
                yield layer, tag

    def _on_change(self, event: Event) -> None:
        if event.type in ("zoom", "removed", *_GEOMETRY):
            self._refit_soon.start()

    def refit(self) -> None:
        """Catch up with the sources. It happens by itself, a moment after they change."""
        sources = {layer.unique_id: layer for layer in self._viewer.layers}
        for layer, tag in self._tagged():
            source = sources.get(tag.source)
            if source is None or source.ndim != layer.ndim:
                self._viewer.layers.remove(layer)
                continue
            _follow(source, layer, tag.corner)
            if tag.line_width:
                last_axes = Plane(self._viewer, source, (*[0] * (source.ndim - 2), None, None))
                width = self._in_pixels(last_axes, tag.line_width)
                if not np.isclose(layer.edge_width, width, rtol=0.05, atol=0):
                    layer.edge_width = width


def insert_unselected(viewer: Viewer, index: int, layer: Layer) -> None:
    """napari would select it, and rebuild its menus and controls twice for nothing."""
    selection = viewer.layers.selection
    selected = set(selection)
    with making_way(), selection.events.blocker_all():
        viewer.layers.insert(index, layer)
        viewer.layers.selection = selected


def geometry_of(layer: Layer, corner: tuple[int, ...] | None = None) -> dict[str, Any]:
    """The settings that put another layer on this one, or on its part from `corner` on."""
    geometry = {name: getattr(layer, name) for name in _GEOMETRY}
    if corner:
        geometry["translate"] = layer.affine.inverse(layer.data_to_world(corner))
    return geometry | {"affine": layer.affine.affine_matrix}


def _follow(source: Layer, layer: Layer, corner: tuple[int, ...] | None) -> None:
    wanted, present = geometry_of(source, corner), geometry_of(layer)
    if source.units != layer.units or not all(
        np.allclose(wanted[name], present[name]) for name in _GEOMETRY if name != "units"
    ):
        for name, value in wanted.items():
            setattr(layer, name, value)
