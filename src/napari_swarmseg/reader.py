"""Opens a file as layers. A section is multiscale if it is big, to scale, and a layer a channel."""

import warnings
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

import napari
import numpy as np
from napari.utils.events import EventEmitter

from napari_swarmseg.sources import LayerData, Origin
from napari_swarmseg.volume_layers import as_labels, holds_labels, layer_of
from napari_swarmseg.waiting import wait_for
from swarmseg.errors import InputError

if TYPE_CHECKING:
    from swarmseg.images.section import Section

_MOST_PIXELS_IN_MEMORY = 2**23
_DICOM_SUFFIXES = ".dcm", ".ima"
_SERIES = "swarmseg series"
_COLOURMAPS = ("green", "magenta", "red", "cyan", "yellow")

image_read = EventEmitter(type_name="image_read")
"""An image is about to be added to the event's `viewer`."""


def reader(path: str | list[str]) -> Callable[[str], list[LayerData]] | None:
    """napari's hook. Files that are to be stacked are left to other readers."""
    return None if isinstance(path, list) else read_layers


def read_layers(path: str) -> list[Any]:
    viewer = napari.current_viewer()
    for layer in viewer.layers if viewer else ():
        # Of a series' files that are dropped together, each would open the whole series again.
        if Path(path).absolute() in layer.metadata.get(_SERIES, ()):
            return [(None,)]
    layers = wait_for(lambda: _read(Path(path)))
    if any(kind == "image" for *_, kind in layers):
        image_read(viewer=viewer)
    return layers


def _read(path: Path) -> list[LayerData]:
    from swarmseg.images.reading import SECTION_SUFFIXES, read_section
    from swarmseg.images.volume_reading import VOLUME_SUFFIXES, read_volume
    from swarmseg.images.zarr_folders import is_zarr

    name = path.name.lower()
    if is_zarr(path) if path.is_dir() else name.endswith(SECTION_SUFFIXES):
        try:
            section = read_section(path)
        except InputError:
            if not name.endswith(VOLUME_SUFFIXES):  # Else it is a TIFF, and may be a stack.
                raise
        else:
            return layers_of(section)
    data, settings, kind = layer_of(read_volume(path))
    if name.endswith(_DICOM_SUFFIXES) and not path.is_dir():
        settings.setdefault("metadata", {})[_SERIES] = _series_files(path.absolute())
    return [(data, settings, kind)]


def _series_files(path: Path) -> set[Path]:
    from swarmseg.images.formats.dicom_series import series_of

    with warnings.catch_warnings(action="ignore"):  # pydicom's may quote a patient's name.
        return {each.path for each in series_of(path)}


def layers_of(section: Section) -> list[LayerData]:
    """Layers that remember their section, so that a dock works on it just as the CLI does."""
    levels = _ready_to_draw(section.levels())
    name = section.source.name
    size = section.pixel_size
    place = {"scale": (size, size), "units": ("um", "um")} if size else {}
    if isinstance(levels[0], np.ndarray) and levels[0].ndim == 2 and holds_labels(levels[0]):
        return [(as_labels(levels[0]), {"name": name, **place}, "labels")]
    shared = {"rgb": section.is_rgb, "multiscale": len(levels) > 1, **place}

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
