"""OME-Zarr 0.4 and 0.5: a folder of chunks, of which only those that are needed are read."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import zarr

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images import limits
from swarmseg.images.levels import (
    MICRONS,
    RGB,
    Level,
    StoredImage,
    channels_last,
    named_channels,
)
from swarmseg.images.zarr_folders import chunk_files, has_zarr_header

_VERSIONS = "0.4", "0.5"
_LETTERS = {"channel": "C", "time": "T"}
_RGB_TINTS = ["FF0000", "00FF00", "0000FF"]
_UNNAMED = re.compile(r"(ch(annel)?)?[\W\d_]*", re.IGNORECASE)
_MOST_PROBES = 16
_PROBE_SIDE = 256


def open_ome_zarr(path: Path) -> StoredImage:
    if not has_zarr_header(path):
        raise InputError("it has no zarr.json or .zattrs; a copy may have left out hidden files")
    group = _image_group(zarr.open(path, mode="r"))
    header = _header(group)
    multiscale = header["multiscales"][0]
    if (version := header.get("version", multiscale.get("version", "0.4"))) not in _VERSIONS:
        raise InputError(f"it is OME-Zarr {version}; only {' and '.join(_VERSIONS)} are read")
    axes = [_LETTERS.get(axis.get("type"), axis["name"].upper()) for axis in multiscale["axes"]]
    arrays = _arrays(group)
    limits.check_is_one_plane(dict(zip(axes, arrays[0].shape, strict=True)))
    # Writers go on halving a small image until its levels repeat.
    arrays = list({array.shape: array for array in reversed(arrays) if array.size}.values())[::-1]
    levels = [_level(array, axes) for array in arrays]
    _check_is_whole(path, arrays, axes)
    return StoredImage(levels, _channels(header, levels[0]), _pixel_sides(multiscale))


def _header(node: Any) -> Mapping[str, Any]:
    return node.attrs.get("ome", node.attrs)


def _image_group(root: Any) -> Any:
    """bioformats2raw numbers the images of a file, among which are a slide's label and overview."""
    header = _header(root)
    if {"plate", "well"} & header.keys():
        raise InputError("it is a plate or a well of several images; open the folder of one")
    if "multiscales" in header:
        return root
    if "bioformats2raw.layout" not in header:
        raise InputError("it is Zarr, but not an OME-Zarr image")
    groups = [group for name, group in root.groups() if name.isdecimal()]
    return groups[limits.main_image([math.prod(_arrays(each)[0].shape[-2:]) for each in groups])]


def _arrays(group: Any) -> list[Any]:
    paths = [dataset["path"] for dataset in _header(group)["multiscales"][0]["datasets"]]
    if missing := [path for path in paths if path not in group]:
        raise InputError(f"it is cut off: its level {missing[0]} is missing")
    return [group[path] for path in paths]


def _level(array: Any, axes: list[str]) -> Level:
    sizes = dict(zip(axes, array.shape, strict=True))
    shape = sizes["Y"], sizes["X"], sizes.get("C", 1)
    limits.check_size(*shape)
    limits.check_piece(math.prod(array.chunks[:-1]), array.chunks[-1])

    def fetch(rows: slice, columns: slice) -> Array:
        window = tuple({"Y": rows, "X": columns}.get(axis, slice(None)) for axis in axes)
        return channels_last(array[window], axes)

    return Level(shape, np.dtype(array.dtype), fetch)


def _check_is_whole(path: Path, arrays: list[Any], axes: list[str]) -> None:
    """A chunk that is not stored reads as blank, so the next level has to be blank there too."""
    stored = [_stored_chunks(path / array.path) for array in arrays]
    finest = arrays[0]
    limits.check_is_covered(finest.size, len(stored[0]) * math.prod(finest.shards or finest.chunks))
    others = [*arrays[1:], *arrays[-2:-1]]
    for array, other, present in zip(arrays, others, stored, strict=False):
        sides = np.array(array.shards or array.chunks)
        grid = -(-np.array(array.shape) // sides)
        limits.check_is_covered(array.size, len(present) * int(sides.prod()))
        gaps = [at for at in np.ndindex(*grid) if at not in present]
        for at in gaps[:: len(gaps) // _MOST_PROBES + 1]:
            ends = np.minimum(np.add(at, [[0], [1]]) * sides, array.shape)
            start, stop = ends * np.array(other.shape) / array.shape
            # Shrinking blurs a chunk's neighbours into its rim.
            margins = np.where(np.isin(axes, ["Y", "X"]), 2, 0)
            start, stop = np.ceil(start + margins).astype(int), (stop - margins).astype(int)
            window = map(slice, start, np.clip(stop, start, start + _PROBE_SIDE), strict=True)
            values = np.nan_to_num(other[tuple(window)])
            if np.count_nonzero(values != np.nan_to_num(other.fill_value or 0)) > values.size / 2:
                raise InputError("it is cut off: some of its chunks are missing")


def _stored_chunks(folder: Path) -> set[tuple[int, ...]]:
    return {tuple(map(int, re.findall(r"\d+", name))) for name in chunk_files(folder)}


def _channels(header: Mapping[str, Any], level: Level) -> tuple[str, ...]:
    """The format has no RGB: a colour picture is three channels of bytes that name no stain."""
    channels = header.get("omero", {}).get("channels", [])
    labels = [str(channel.get("label") or "") for channel in channels]
    names = [None if _UNNAMED.fullmatch(label) else label for label in labels]
    tints = [str(channel["color"]).upper() for channel in channels if "color" in channel]
    is_picture = level.shape[2] == len(RGB) and level.dtype == np.uint8 and not any(names)
    if is_picture and tints in ([], _RGB_TINTS):
        return RGB
    return named_channels(names, level.shape[2])


def _pixel_sides(multiscale: Mapping[str, Any]) -> tuple[float, float] | None:
    """A scale without a unit is a placeholder."""
    sides = np.array([MICRONS.get(axis.get("unit"), 0.0) for axis in multiscale["axes"]])
    for holder in multiscale["datasets"][0], multiscale:
        for step in holder.get("coordinateTransformations") or ():
            if step["type"] == "scale":
                sides *= step.get("scale", 0)
    by_name = {
        axis["name"].lower(): side
        for axis, side in zip(multiscale["axes"], sides.tolist(), strict=True)
    }
    x, y = by_name["x"], by_name["y"]
    return (x, y) if min(x, y) > 0 else None
