"""From an image layer to the section that the core works on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import dask.array
import numpy as np
from napari.layers import Layer

from napari_swarmseg.planes import Plane
from swarmseg.images.volume import Volume

if TYPE_CHECKING:
    from swarmseg.images.section import Section


type LayerData = tuple[Any, dict[str, Any], str]


class _Memento:
    """In the metadata of a layer that this plugin opened."""

    KEY: ClassVar[str]
    pixels: Any
    """The layer's finest level. Metadata outlives the data when a layer is edited or copied."""

    @classmethod
    def of(cls, layer: Layer) -> Self | None:
        origin = layer.metadata.get(cls.KEY)
        return origin if origin and origin.pixels is levels_of(layer)[0] else None

    def __deepcopy__(self, memo: object) -> Self:
        # Duplicating a layer copies its metadata, which may hold locks and open files.
        return self


@dataclass(frozen=True, eq=False)
class Origin(_Memento):
    """The section that a layer shows."""

    KEY = "swarmseg origin"

    section: Section
    name: str
    pixels: Any


@dataclass(frozen=True, eq=False)
class VolumeOrigin(_Memento):
    """The volume that a layer shows."""

    KEY = "swarmseg volume"

    volume: Volume
    pixels: Any


def image_of(layer: Layer) -> object:
    """The same object for all the channels of a file, which are one image."""
    origin = Origin.of(layer)
    return origin.section if origin else layer


def image_title(layer: Layer) -> str:
    """The layer's name, or its file's if it is one of the channels that were opened together."""
    origin = Origin.of(layer)
    return (
        origin.name if origin and len(origin.section.channels) > 1 and not layer.rgb else layer.name
    )


def section_of(plane: Plane) -> Callable[[], Section]:
    """Take what is needed from the layer now. Call the result in a worker thread."""
    layer = plane.layer
    if origin := Origin.of(layer):
        return lambda: origin.section
    levels, rgb, pixel_size = levels_of(layer), layer.rgb, plane.pixel_size
    name = layer.name + plane.suffix

    def section() -> Section:
        from swarmseg.images.levels import RGB
        from swarmseg.images.section import Section

        planes = [_cut(level, plane.index, levels[0].shape) for level in levels]
        # A level may differ from the one before only in its number of planes.
        pyramid = list({cut.shape: cut for cut in reversed(planes)}.values())[::-1]
        return Section(pyramid, pixel_size=pixel_size, channels=RGB if rgb else None, name=name)

    return section


def levels_of(layer: Layer) -> list[Any]:
    return list(layer.data) if layer.multiscale else [layer.data]


def sliceable(array: Any) -> Any:
    """An array that can be cut and turned without being read."""
    is_ready = isinstance(array, np.ndarray | dask.array.Array)
    return array if is_ready else dask.array.from_array(array, name=False)


def _cut(level: Any, index: tuple[int | None, ...], finest: tuple[int, ...]) -> Any:
    """One plane of a level, without reading it."""
    if len(index) == 2:
        return level
    return sliceable(level)[
        tuple(
            slice(None) if at is None else at * level.shape[axis] // finest[axis]
            for axis, at in enumerate(index)
        )
    ]
