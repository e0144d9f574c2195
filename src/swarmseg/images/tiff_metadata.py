"""The pixel size, the voxel size and the channel names of a TIFF file, in each writer's dialect."""

import math
import re
from xml.etree import ElementTree

from tifffile import RESUNIT, TiffFile

from swarmseg.images.levels import MICRONS, named_channels

_RESOLUTION_UNITS: dict[int, str] = {
    RESUNIT.INCH: "inch",
    RESUNIT.CENTIMETER: "cm",
    RESUNIT.MILLIMETER: "mm",
    RESUNIT.MICROMETER: "um",
}


def pixel_sides(tiff: TiffFile, index: int) -> tuple[float, float] | None:
    """The width and height of a pixel in µm, if the file states ones that can be believed."""
    series = tiff.series[index]
    page = series.keyframe
    if series.mpp:
        x, y = series.mpp
    elif series.kind == "ome" and series.coord_units.get("X") == "micrometer":
        x = y = series.coord_scales["X"]
    elif stated := re.search(r"\|\s*MPP = (\d*\.?\d+)", page.description):
        x = y = float(stated[1])  # A region that was exported from a slide, without tiles.
    else:
        unit = (tiff.imagej_metadata or {}).get("unit") or _RESOLUTION_UNITS.get(
            page.resolutionunit, ""
        )
        x, y = (MICRONS.get(str(unit).lower(), 0) / (n or math.inf) for n in page.resolution)
    return (
        (x, y)
        if all(0 < side <= 200 and not _is_print_resolution(side) for side in (x, y))
        else None
    )


def voxel_sides(tiff: TiffFile, index: int) -> list[float]:
    """The sides (z, y, x) of a voxel in µm, each 0 unless the file can be believed about it."""
    if (pixels := _ome_pixels(tiff, index)) is not None:
        sides = [float(pixels.get(f"PhysicalSize{axis}", 0)) for axis in "ZYX"]
        units = [pixels.get(f"PhysicalSize{axis}Unit", "µm") for axis in "ZYX"]
    elif (imagej := tiff.imagej_metadata or {}).get("unit", "inch") != "inch":
        densities = tiff.series[index].keyframe.resolution[::-1]
        sides = [abs(float(imagej.get("spacing", 0))), *(1 / (n or math.inf) for n in densities)]
        units = [str(imagej.get(key, imagej["unit"])) for key in ("zunit", "yunit", "unit")]
    else:
        x, y = pixel_sides(tiff, index) or (0.0, 0.0)
        return [0.0, y, x]
    return [side * MICRONS.get(unit.lower(), 0) for side, unit in zip(sides, units, strict=True)]


def channel_names(tiff: TiffFile, index: int, count: int) -> tuple[str, ...]:
    """tifffile names no lone channel, nor those of a QPTIFF."""
    names: list[str | None]
    if (pixels := _ome_pixels(tiff, index)) is not None:
        names = [channel.get("Name") for channel in pixels.iterfind("{*}Channel")]
    elif tiff.is_qpi:
        pages = [page.aspage() for page in tiff.series[index].pages if page]
        names = [ElementTree.fromstring(page.description).findtext("Name") for page in pages]
    elif tiff.is_imagej:
        names = (tiff.imagej_metadata or {}).get("Labels", [])
    else:
        names = [
            str(name) for name in tiff.series[index].coords.get("C", ()) if isinstance(name, str)
        ]
    return named_channels(names, count)


def _ome_pixels(tiff: TiffFile, index: int) -> ElementTree.Element | None:
    if tiff.series[index].kind != "ome" or not tiff.ome_metadata:
        return None
    return ElementTree.fromstring(tiff.ome_metadata).findall("{*}Image/{*}Pixels")[index]


def _is_print_resolution(size: float) -> bool:
    """Editors write 72, 96, 150, 300 or 600 dpi whatever the picture shows."""
    dpi = MICRONS["inch"] / size
    return dpi < 1201 and any(abs(math.remainder(dpi, base)) < 0.1 for base in (12, 50))
