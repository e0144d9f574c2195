"""From an image layer to the section that the core works on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import dask.array
import numpy as np
from napari.layers import Layer

from napari_swarmseg.planes import Plane

if TYPE_CHECKING:
    from swarmseg.images.section import Section


@dataclass(frozen=True, eq=False)
class Origin:
    """In the metadata of a layer that this plugin opened: the section that it shows."""

    KEY: ClassVar[str] = "swarmseg origin"

    section: "Section"
    name: str
    pixels: Any
    """The layer's finest level. Metadata outlives the data when a layer is edited or copied."""

    @classmethod
    def of(cls, layer: Layer) -> Self | None:
        origin = layer.metadata.get(cls.KEY)
        return origin if origin and origin.pixels is _levels(layer)[0] else None

    def __deepcopy__(self, memo: object) -> Self:
        # Duplicating a layer copies its metadata, and a section holds locks and open files.
        return self


def image_title(layer: Layer) -> str:
    """The layer's name, or its file's if it is one of the channels that were opened together."""
    origin = Origin.of(layer)
    return (
        origin.name if origin and len(origin.section.channels) > 1 and not layer.rgb else layer.name
    )


def section_of(plane: Plane) -> Callable[[], "Section"]:
    """Take what is needed from the layer now. Call the result in a worker thread."""
    layer = plane.layer
    if origin := Origin.of(layer):
        return lambda: origin.section
    levels, rgb, pixel_size = _levels(layer), layer.rgb, plane.pixel_size
    name = layer.name + "".join(f"_{at}" for at in plane.index if at is not None)

    def section() -> "Section":
        from swarmseg.images.levels import RGB
        from swarmseg.images.section import Section

        planes = [_cut(level, plane.index, levels[0].shape) for level in levels]
        # A level may differ from the one before only in its number of planes.
        pyramid = list({cut.shape: cut for cut in reversed(planes)}.values())[::-1]
        return Section(pyramid, pixel_size=pixel_size, channels=RGB if rgb else None, name=name)

    return section


def _levels(layer: Layer) -> list[Any]:
    return list(layer.data) if layer.multiscale else [layer.data]


def _cut(level: Any, index: tuple[int | None, ...], finest: tuple[int, ...]) -> Any:
    """One plane of a level, without reading it."""
    if len(index) == 2:
        return level
    if not isinstance(level, np.ndarray | dask.array.Array):
        level = dask.array.from_array(level, name=False)
    return level[
        tuple(
            slice(None) if at is None else at * level.shape[axis] // finest[axis]
            for axis, at in enumerate(index)
        )
    ]
