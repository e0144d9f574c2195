"""From an image layer to the volume that the core works on, and back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from napari.layers import Image, Labels, Layer
from napari.viewer import Viewer
from numpy.typing import ArrayLike, DTypeLike

from napari_swarmseg.colours import label_colours
from napari_swarmseg.overlays import geometry_of, insert_unselected
from napari_swarmseg.planes import data_position
from napari_swarmseg.sources import VolumeOrigin, levels_of, sliceable
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.upright import Upright
from swarmseg.images.volume import Volume
from swarmseg.images.window import Window


@dataclass(frozen=True, eq=False)
class Scene:
    """A 2D or 3D layer, or the volume on display of a layer with more axes.

    A *voxel* is (z, y, x) in the file. A *point* has the layer's own coordinates.
    """

    layer: Image
    index: tuple[int, ...]
    """The position on the axes before the last three."""
    volume: Volume
    upright: Upright

    @classmethod
    def on_display(cls, viewer: Viewer, layer: Image) -> Self:
        position = np.round(data_position(viewer, layer, viewer.dims.point)).astype(int)
        index = tuple(position[:-3].tolist())
        if not all(0 <= at < size for at, size in zip(index, layer.data.shape, strict=False)):
            raise InputError(f"Move the sliders to a volume of {layer.name}.")
        if origin := VolumeOrigin.of(layer):
            upright = Upright.of(origin.volume)
            return cls(layer, index, _rescaled(origin.volume, layer, upright), upright)
        volume = _volume_of(layer, index)
        return cls(layer, index, volume, Upright(volume.frame.shape))

    @property
    def voxel_mm3(self) -> float | None:
        """A scale with no unit shapes the voxels, but says nothing of their size."""
        return self.volume.voxel_mm3 if millimetres(self.layer) else None

    def to_voxels(self, points: Array) -> Array:
        nearest = np.floor(points[:, -3:] + 0.5).astype(int)
        return self.upright.filed_voxels(np.pad(nearest, ((0, 0), (3 - nearest.shape[1], 0))))

    def to_points(self, voxels: ArrayLike) -> Array:
        shown = self.upright.shown_voxels(np.reshape(voxels, (-1, 3)))
        leading = np.tile(np.array(self.index, int), (len(shown), 1))
        return np.hstack([leading, shown])[:, -self.layer.ndim :]

    def holds(self, points: Array) -> Array:
        """Which points are of this volume, and not of another time or channel."""
        return (np.round(points[:, :-3]) == self.index).all(axis=1)

    def patch(self, window: Window, array: Array) -> tuple[Array, tuple[int, ...]]:
        """An array over a window as the layer's axes have it, and the point where it starts."""
        shown, axes = self.upright.shown(array), self.layer.ndim
        corner = (*self.index, *self.upright.shown_window(window).start)[-axes:]
        return shown[0] if axes == 2 else shown[(None,) * len(self.index)], corner

    def shares_grid(self, other: Layer) -> bool:
        """Whether another layer lies on this one, voxel for voxel."""
        return other.data.shape == self.layer.data.shape[: self.layer.ndim] and np.allclose(
            _to_world(other), _to_world(self.layer), rtol=1e-4, atol=1e-3 * min(abs(other.scale))
        )

    def on_grid(self, labels: Layer) -> Callable[[], Any]:
        """Call the result in a worker thread, for the labels at each voxel of the volume."""
        array, axes = levels_of(labels)[0], len(self.volume.shape)
        if labels.ndim not in (axes, self.layer.ndim):
            raise InputError(f"{labels.name} has {labels.ndim} axes, but the image has {axes}.")
        if labels.ndim > axes:
            if array.shape[:-3] != self.layer.data.shape[: len(self.index)]:
                raise InputError(f"{labels.name} does not have the shape of the image.")
            array = sliceable(array)[self.index]
        shape = tuple(np.take(self.upright.shape, self.upright.order)[-axes:])
        own = _to_world(labels, axes)
        mapping = np.linalg.solve(own, _to_world(self.layer, axes))
        if np.array_equal(own, np.eye(axes + 1)) and not np.allclose(mapping, own):
            # It was given no place, so it can only be meant voxel for voxel.
            if self.upright.is_turned or array.shape != shape:
                raise InputError(f"{labels.name} does not lie on the image. Open it with SwarmSeg.")
            mapping = own
        if array.shape == shape and np.allclose(mapping, np.eye(axes + 1), atol=1e-3):
            return lambda: self.upright.filed(sliceable(array))
        return lambda: self.upright.filed(_resampled(array, mapping, shape))


def add_labels(viewer: Viewer, image: Image, title: str, dtype: DTypeLike) -> Labels:
    """An empty layer on the image's grid. It is the user's, and stays if the image is removed."""
    try:
        empty = np.zeros(image.data.shape[: image.ndim], dtype)
    except MemoryError:
        raise InputError("There is not enough memory for a Labels layer of this size.") from None
    name = f"{title} ({image.name})"
    layer = Labels(empty, name=name, colormap=label_colours(), **geometry_of(image))
    insert_unselected(viewer, len(viewer.layers), layer)
    return layer


def set_spacing(viewer: Viewer, scene: Scene, spacing: Sequence[float]) -> None:
    """Give the voxels these sides in mm, in the file's order. Layers on the same grid follow."""
    axes = len(scene.volume.shape)
    sides = Volume(scene.volume.array, spacing).voxel_sides[list(scene.upright.order)][-axes:]
    alike = [
        layer
        for layer in viewer.layers
        if isinstance(layer, Labels) and layer.ndim == scene.layer.ndim and scene.shares_grid(layer)
    ]
    for layer in (scene.layer, *alike):
        layer.units = (*layer.units[:-axes], *["mm"] * axes)
        layer.scale = (*layer.scale[:-axes], *sides)


def millimetres(layer: Layer) -> float | None:
    """The length of the layer's unit, if it is a length."""
    unit = layer.units[-1]
    return float((1 * unit).m_as("mm")) if unit.is_compatible_with("mm") else None


def _to_world(layer: Layer, axes: int | None = None) -> Array:
    """The affine of the last axes, in mm where their units are lengths."""
    axes = axes or layer.ndim
    units = [1 * unit for unit in layer.units[-axes:]]
    factors = [unit.m_as("mm") if unit.is_compatible_with("mm") else 1 for unit in units]
    points = np.vstack([np.eye(layer.ndim)[-axes:], np.zeros(layer.ndim)])
    world = np.array([layer.data_to_world(point)[-axes:] for point in points]) * factors
    affine = np.eye(axes + 1)
    affine[:-1, :-1], affine[:-1, -1] = (world[:-1] - world[-1]).T, world[-1]
    return affine


def _rescaled(volume: Volume, layer: Layer, upright: Upright) -> Volume:
    """The file's volume, with the layer's scale if the user has changed that."""
    axes = len(volume.shape)
    shown = np.linalg.norm(_to_world(layer)[:-1, :-1], axis=0)
    sides = np.array((1.0, *shown)[-3:])[np.argsort(upright.order)][-axes:]
    is_as_filed = bool(volume.spacing) == bool(millimetres(layer))
    if is_as_filed and np.allclose(sides, volume.voxel_sides[-axes:], atol=0):
        return volume
    return volume.with_spacing(sides.tolist())


def _volume_of(layer: Image, index: tuple[int, ...]) -> Volume:
    array = levels_of(layer)[0]
    if index:
        array = sliceable(array)[index]
    if layer.rgb:
        array = _Brightness(array)
    axes = layer.ndim - len(index)
    affine = np.eye(4)
    affine[-axes - 1 :, -axes - 1 :] = _to_world(layer, axes)
    sides = np.linalg.norm(affine[:3, :3], axis=0)
    has_scale = millimetres(layer) or not np.allclose(sides, 1)
    return Volume(
        array,
        sides[-axes:].tolist() if has_scale else None,
        origin=affine[2::-1, 3],
        direction=(affine[:3, :3] / sides)[::-1, ::-1],
        name=layer.name + "".join(f"_{at}" for at in index),
    )


class _Brightness:
    """The mean of red, green and blue, worked out only where it is read."""

    dtype = np.dtype(np.float32)

    def __init__(self, colours: Any) -> None:
        self._colours = colours
        self.shape, self.ndim = colours.shape[:-1], colours.ndim - 1

    def __getitem__(self, where: tuple[slice, ...]) -> Array:
        return np.asarray(self._colours[where])[..., :3].mean(axis=-1, dtype=self.dtype)


def _resampled(labels: Any, mapping: Array, shape: tuple[int, ...]) -> Array:
    from scipy import ndimage

    return ndimage.affine_transform(
        np.asarray(labels), mapping, output_shape=shape, order=0, mode="grid-constant"
    )
