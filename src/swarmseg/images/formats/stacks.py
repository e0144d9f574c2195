"""TIFF stacks and 2D pictures. They may know their spacing, but never their place in a patient."""

from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from imagecodecs import png_encode
from tifffile import PHOTOMETRIC, TiffFile, TiffPageSeries

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.formats import voxels
from swarmseg.images.reading import read_section
from swarmseg.images.tiff import MOST_BARE_CHANNELS, main_series
from swarmseg.images.tiff_checks import check_is_whole
from swarmseg.images.tiff_metadata import voxel_sides
from swarmseg.images.volume import Volume

_IMAGEJ_TYPES = (np.uint8, np.uint16, np.int16, np.float32)


def read_picture(path: Path) -> Volume:
    return voxels.UnplacedVolume(_picture(path))


def read_tiff(path: Path) -> Volume:
    with TiffFile(path) as tiff:
        # Some programs write each slice of a stack as an image of its own.
        is_loose = len({(each.axes, each.shape) for each in tiff.series}) == 1 < len(tiff.series)
        if is_loose and tiff.series[0].axes == "YX" and not tiff.is_ome:
            index, parts = 0, list(tiff.series)
        else:
            parts = [tiff.series[index := main_series(tiff)]]
        series = parts[0]
        shape = _shape(series) if len(parts) == 1 else (len(parts), *series.shape)
        voxels.spatial_shape(shape)
        for part in parts:
            check_is_whole(tiff, part)
        if len(shape) == 2 and series.keyframe.photometric != PHOTOMETRIC.MINISBLACK:
            array = _picture(path)
        else:
            arrays = [_grey(part) for part in parts]
            array = (np.stack(arrays) if len(arrays) > 1 else arrays[0]).reshape(shape)
        sides = np.array(voxel_sides(tiff, index)[-len(shape) :]) / 1e3
    return voxels.UnplacedVolume(array, sides.tolist() if (sides > 0).all() else None)


def write_tiff(path: Path, array: Array, like: Volume) -> None:
    """ImageJ's dialect, or OME-TIFF if it is asked for or ImageJ lacks the voxels' type."""
    is_ome = ".ome." in path.name or array.dtype not in _IMAGEJ_TYPES
    metadata: dict[str, Any] = {"axes": "ZYX"[-array.ndim :]}
    z, y, x = (like.voxel_sides * 1e3).tolist() if like.spacing else (1, 1, 1)
    if like.spacing and is_ome:
        metadata |= {"PhysicalSizeZ": z, "PhysicalSizeY": y, "PhysicalSizeX": x}
    elif like.spacing:
        metadata |= {"spacing": z, "unit": "um"}
    tifffile.imwrite(
        path,
        array,
        imagej=not is_ome,
        ome=is_ome,
        photometric="minisblack",
        resolution=(1 / x, 1 / y),
        resolutionunit="none",
        metadata=metadata,
        compression="zlib",
        compressionargs={"level": 1},
    )


def write_png(path: Path, array: Array, like: Volume) -> None:
    path.write_bytes(png_encode(np.ascontiguousarray(array), level=1))


def _picture(path: Path) -> Array:
    return voxels.grey(read_section(path, pixel_size=1).read().pixels)


def _shape(series: TiffPageSeries) -> tuple[int, ...]:
    """Without colour. Writers label a stack's pages as anything, so a lone axis is taken for z."""
    if 1 < (channels := series.sizes.get("C", 1)) <= MOST_BARE_CHANNELS:
        raise InputError(f"it has {channels} channels; save one as a file of its own")
    pairs = zip(series.axes, series.shape, strict=True)
    return tuple(size for axis, size in pairs if axis in "YX" or (axis != "S" and size > 1))


def _grey(series: TiffPageSeries) -> Array:
    array = series.asarray()
    if "S" not in series.axes:
        return array
    samples = np.moveaxis(array, series.axes.index("S"), -1)
    if series.keyframe.photometric == PHOTOMETRIC.MINISBLACK and samples.shape[-1] > 2:
        raise InputError(f"it has {samples.shape[-1]} channels; save one as a file of its own")
    return voxels.grey(samples)
