"""Opens a section as layers: multiscale if it is big, to scale, and a layer a channel."""

from collections.abc import Callable
from itertools import cycle
from typing import TYPE_CHECKING, Any, TypeAlias

from napari_swarmseg.sources import Origin
from napari_swarmseg.waiting import wait_for

if TYPE_CHECKING:
    from swarmseg.images.section import Section

LayerData: TypeAlias = tuple[Any, dict[str, Any], str]

_MOST_PIXELS_IN_MEMORY = 2**23
_COLOURMAPS = ("green", "magenta", "red", "cyan", "yellow")


def section_reader(path: str | list[str]) -> Callable[[str], list[LayerData]] | None:
    """napari's hook. Files that are to be stacked are left to other readers."""
    return None if isinstance(path, list) else read_layers


def read_layers(path: str) -> list[LayerData]:
    def read() -> list[LayerData]:
        from swarmseg.images.reading import read_section

        return layers_of(read_section(path))

    return wait_for(read)


def layers_of(section: "Section") -> list[LayerData]:
    """Layers that remember their section, so that a dock works on it just as the CLI does."""
    levels = _ready_to_draw(section.levels())
    name = section.source.name
    shared: dict[str, Any] = {"rgb": section.is_rgb, "multiscale": len(levels) > 1}
    if section.pixel_size:
        shared |= {"scale": (section.pixel_size,) * 2, "units": ("um", "um")}

    def layer(pyramid: list[Any], **own: str) -> LayerData:
        metadata = {Origin.KEY: Origin(section, name, pyramid[0])}
        data = pyramid if len(pyramid) > 1 else pyramid[0]
        return data, {**shared, **own, "metadata": metadata}, "image"

    if section.is_rgb or len(section.channels) == 1:
        return [layer(levels, name=name)]
    from swarmseg.sections.stain import stain_channels

    nuclear, colourmaps = stain_channels(section, None), cycle(_COLOURMAPS)
    return [
        layer(
            [level[..., index] for level in levels],
            name=f"{channel} ({name})",
            colormap="blue" if nuclear == [index] else next(colourmaps),
            blending="additive" if index else "translucent_no_depth",
        )
        for index, channel in enumerate(section.channels)
    ]


def _ready_to_draw(levels: list[Any]) -> list[Any]:
    """Do now the decoding that would otherwise freeze the window at the first zoom."""
    import dask

    fine = [level for level in levels if level.shape[0] * level.shape[1] > _MOST_PIXELS_IN_MEMORY]
    # A JPEG or PNG is decoded whole for the sake of one pixel, and kept. A TIFF reads one tile.
    coarse, _ = dask.compute(levels[len(fine) :], [level[:1, :1] for level in fine])
    return fine + coarse
