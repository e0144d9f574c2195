"""Where a 2D image lies within a layer, and how its points map to the layer's."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from napari.layers import Layer
from napari.viewer import Viewer
from numpy.typing import ArrayLike

from swarmseg.errors import InputError
from swarmseg.geometry import Array, Box


def data_position(viewer: Viewer, layer: Layer, position: ArrayLike) -> Array:
    """The layer's coordinates of a position in the viewer, such as the pointer's."""
    own = np.asarray(position)[-layer.ndim :] / unit_factors(viewer, layer)
    return np.asarray(layer.world_to_data(own))


def turn_to(viewer: Viewer, layer: Layer, point: ArrayLike) -> None:
    """Move the sliders to the plane that holds a point of the layer."""
    world = np.multiply(layer.data_to_world(point), unit_factors(viewer, layer))
    viewer.dims.set_point(range(viewer.dims.ndim - layer.ndim, viewer.dims.ndim), world.tolist())


def bring_into_view(viewer: Viewer, layer: Layer) -> None:
    """Turn to the middle of a layer that the plane on display misses."""
    first, shape = viewer.dims.ndim - layer.ndim, layer.data.shape[: layer.ndim]
    point = np.round(data_position(viewer, layer, viewer.dims.point))
    sliced = [axis - first for axis in viewer.dims.not_displayed if axis >= first]
    if any(not 0 <= point[axis] < shape[axis] for axis in sliced):
        turn_to(viewer, layer, np.floor_divide(shape, 2))


@contextmanager
def staying_put(viewer: Viewer, layer: Layer) -> Iterator[None]:
    """Keep a layer's plane on the canvas while its scale changes."""
    point = data_position(viewer, layer, viewer.dims.point)
    yield
    turn_to(viewer, layer, point)
    viewer.fit_to_view()


def unit_factors(viewer: Viewer, layer: Layer) -> Array:
    """From the layer's units to the viewer's. `world_to_data` overlooks mm beside µm."""
    shared = (viewer.layers.units or layer.units)[-layer.ndim :]
    return np.array([(1 * own).m_as(unit) for own, unit in zip(layer.units, shared, strict=True)])


@dataclass(frozen=True)
class Plane:
    """A 2D layer, or one plane of a stack.

    The core's (x, y) has (0, 0) at the first pixel's corner. napari's (row, column) has it at
    that pixel's centre.
    """

    viewer: Viewer = field(compare=False, repr=False)
    layer: Layer
    index: tuple[int | None, ...]
    """The position on each of the layer's axes. None marks the rows, and then the columns."""

    @classmethod
    def on_display(cls, viewer: Viewer, layer: Layer) -> Self:
        first = viewer.dims.ndim - layer.ndim
        shown = [axis - first for axis in viewer.dims.order if axis >= first][-2:]
        position = np.round(data_position(viewer, layer, viewer.dims.point)).astype(int).tolist()
        index = tuple(None if axis in shown else at for axis, at in enumerate(position))
        sizes = layer.data.shape
        if any(at is not None and not 0 <= at < sizes[axis] for axis, at in enumerate(index)):
            raise InputError(f"Move the sliders to a plane of {layer.name}.")
        return cls(viewer, layer, index)

    @property
    def axes(self) -> list[int]:
        """The layer's axes of rows and of columns."""
        return [axis for axis, at in enumerate(self.index) if at is None]

    @property
    def suffix(self) -> str:
        """What tells a plane of a stack from the others in a name, such as `_12`."""
        return "".join(f"_{at}" for at in self.index if at is not None)

    @property
    def box(self) -> Box:
        rows, columns = (self.layer.data.shape[axis] for axis in self.axes)
        return Box(0, 0, columns, rows)

    @property
    def pixel_sides(self) -> Array:
        """A pixel's height and width in the viewer's units."""
        origin, below, beside = self.to_world(np.array([[0, 0], [0, 1], [1, 0]]))
        return np.linalg.norm([below - origin, beside - origin], axis=1)

    @property
    def pixel_size(self) -> float | None:
        """The side of a pixel in µm, if the layer's units are lengths and its pixels square."""
        unit = (self.viewer.layers.units or self.layer.units)[self.axes[1] - self.layer.ndim]
        height, width = self.pixel_sides
        if not unit.is_compatible_with("um") or not np.isclose(height, width, rtol=0.05):
            return None
        # Rounded, so that a scale of 4.2 does not come back as 4.199999999.
        return float(f"{(np.sqrt(height * width) * unit).m_as('um'):.9g}")

    def to_data(self, points: Array) -> Array:
        """The layer's coordinates of (n, 2) points."""
        data = np.tile([float(at or 0) for at in self.index], (len(points), 1))
        data[:, self.axes] = points[:, 1::-1] - 0.5
        return data

    def to_world(self, points: Array) -> Array:
        own = np.array([self.layer.data_to_world(point) for point in self.to_data(points)])
        return own * unit_factors(self.viewer, self.layer)

    def from_world(self, position: ArrayLike) -> Array:
        """The (x, y) under a position in the viewer."""
        return data_position(self.viewer, self.layer, position)[self.axes][::-1] + 0.5

    def zoom_to(self, box: Box) -> None:
        """Turn to this plane, and fill the canvas with a box of it."""
        dims, camera = self.viewer.dims, self.viewer.scene.camera
        corners = np.tile(np.asarray(dims.point, float), (4, 1))
        corners[:, -self.layer.ndim :] = self.to_world(box.corners)
        centre = corners.mean(axis=0)
        for axis in dims.not_displayed:
            dims.set_point(axis, centre[axis])
        camera.center = tuple(centre[list(dims.displayed)])
        spans = np.ptp(corners, axis=0)[list(dims.displayed[-2:])]
        camera.zoom = 1 / np.max(spans / self.viewer.canvas.size)
