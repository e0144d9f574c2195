"""The pixel size, the voxel size and the channel names of a TIFF file, in each writer's dialect."""

import math
import re
from xml.etree import ElementTree

from tifffile import RESUNIT, TiffFile

from swarmseg.images.levels import GREY

MICRONS = {
    "nm": 1e-3,
    **dict.fromkeys(["µm", "μm", "um", "\\u00b5m", "micron", "microns"], 1.0),
    "mm": 1e3,
    "cm": 1e4,
    "inch": 25400.0,
    "m": 1e6,
}
_RESOLUTION_UNITS: dict[int, str] = {
    RESUNIT.INCH: "inch",
    RESUNIT.CENTIMETER: "cm",
    RESUNIT.MILLIMETER: "mm",
    RESUNIT.MICROMETER: "um",
}


def pixel_size(tiff: TiffFile, index: int) -> float | None:
    """The side of a pixel in µm, if the file states one that can be believed."""
    page = tiff.series[index].keyframe
    if (pixels := _ome_pixels(tiff, index)) is not None:
        unit = pixels.get("PhysicalSizeXUnit", "µm")
        size = float(pixels.get("PhysicalSizeX", 0)) * MICRONS.get(unit, 0)
    elif stated := re.search(r"\|\s*MPP = (\d*\.?\d+)", page.description):
        size = float(stated[1])
    else:
        unit = (tiff.imagej_metadata or {}).get("unit") or _RESOLUTION_UNITS.get(
            page.resolutionunit, ""
        )
        pixels_in_unit, units = page.tags.valueof("XResolution", (0, 1))
        size = MICRONS.get(str(unit).lower(), 0) * units / (pixels_in_unit or math.inf)
    return size if 0 < size <= 200 and not _is_print_resolution(size) else None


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
        side = pixel_size(tiff, index) or 0.0
        return [0.0, side, side]
    return [side * MICRONS.get(unit.lower(), 0) for side, unit in zip(sides, units, strict=True)]


def channel_names(tiff: TiffFile, index: int, count: int) -> tuple[str, ...]:
    """The names that the file gives its channels, and numbers where it gives none."""
    if (pixels := _ome_pixels(tiff, index)) is not None:
        names = [channel.get("Name") for channel in pixels.iterfind("{*}Channel")]
    elif tiff.is_qpi:
        pages = [page.aspage() for page in tiff.series[index].pages if page]
        names = [ElementTree.fromstring(page.description).findtext("Name") for page in pages]
    else:
        names = (tiff.imagej_metadata or {}).get("Labels", [])
    if not isinstance(names, list) or len(names) != count:
        names = [None] * count
    if names == [None]:
        return GREY
    return tuple(
        (name or "").strip().partition("\n")[0] or f"channel {number}"
        for number, name in enumerate(names, 1)
    )


def _ome_pixels(tiff: TiffFile, index: int) -> ElementTree.Element | None:
    if tiff.series[index].kind != "ome" or not tiff.ome_metadata:
        return None
    return ElementTree.fromstring(tiff.ome_metadata).findall("{*}Image/{*}Pixels")[index]


def _is_print_resolution(size: float) -> bool:
    """Editors write 72, 96, 150, 300 or 600 dpi whatever the picture shows."""
    dpi = MICRONS["inch"] / size
    return dpi < 1201 and any(abs(math.remainder(dpi, base)) < 0.1 for base in (12, 50))
