"""The lines and subfields of one image as a RoiSet.zip, which ImageJ's ROI Manager opens."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from swarmseg.atomic import write_atomically
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.sections.results import Localization
from swarmseg.study.colours import colour_of

ROI_SET_SUFFIX = ".RoiSet.zip"

_MARK = b"swarmseg RoiSet, format 1"
"""The archive's comment. ImageJ drops it, so a set that was edited there is no longer ours."""


def update_roi_set(localization: Localization, path: Path) -> bool:
    """Write the set, or remove it if there are no lines. Return whether there is one."""
    earlier = path.read_bytes() if path.exists() else None
    if earlier is not None and not _is_ours(earlier):
        raise InputError(f"{path.name}: another program saved it, so it is left as it is")
    if not localization.lines:
        path.unlink(missing_ok=True)
        return False
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        archive.comment = _MARK
        for roi in _rois(localization):
            archive.writestr(ZipInfo(f"{roi.name}.roi"), roi.tobytes())
    if content.getvalue() != earlier:
        write_atomically(path, content.getvalue())
    return True


def _rois(localization: Localization) -> Iterator[ImagejRoi]:
    uses: Counter[str] = Counter()

    def unique(*words: str | None) -> str:
        # It becomes the name of a file in the archive.
        name = re.sub(r'[\\/:*?"<>|]', "_", " ".join(filter(None, words)))
        uses[name] += 1
        return name if uses[name] == 1 else f"{name} {uses[name]}"

    for number, fit in enumerate(localization.fits, 1):
        prefix = f"section {number}" if len(localization.fits) > 1 else ""
        for line in fit.lines:
            name = unique(prefix, line.layer, line.side, line.part)
            # ImageJ counts a line's coordinates from the centre of the first pixel.
            yield _roi(name, ROI_TYPE.POLYLINE, line.points - 0.5, colour_of(line.layer))
        for each in fit.subfields:
            name = unique(prefix, each.name, each.side, each.part, each.blade)
            # It counts an area's from the corner, as we do, and closes the outline itself.
            yield _roi(name, ROI_TYPE.POLYGON, each.outline[:-1], colour_of(each.name))


def _roi(name: str, kind: ROI_TYPE, points: Array, colour: str) -> ImagejRoi:
    roi = ImagejRoi.frompoints(points.astype(float), name=name)
    roi.roitype, roi.options = kind, ROI_OPTIONS.SUB_PIXEL_RESOLUTION
    roi.stroke_color = bytes.fromhex(colour.replace("#", "ff"))
    return roi


def _is_ours(content: bytes) -> bool:
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            return archive.comment == _MARK
    except BadZipFile:
        return False
