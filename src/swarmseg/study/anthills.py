"""Anthills in a file: our own table, and the points that napari and 3D Slicer save."""

import csv
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.blame import blaming
from swarmseg.images.upright import Upright
from swarmseg.images.volume import Volume
from swarmseg.images.volume_writing import is_same_file
from swarmseg.images.window import Voxel, as_voxel
from swarmseg.tables import Row, read_table, read_text, write_table

FORMAT_VERSION = 1

_VOXEL = ("z", "y", "x")
_MM = ("x_mm", "y_mm", "z_mm")
_NAPARI = ("axis-0", "axis-1", "axis-2")
_RAS_TO_LPS = (-1, -1, 1)
_FARTHEST = 2**31


def write_anthills(
    path: str | os.PathLike[str],
    volume: Volume,
    voxels: ArrayLike,
    labels: Sequence[int] | None = None,
) -> None:
    """Write each anthill as a voxel and, if the spacing is known, in patient coordinates."""
    path = Path(path).expanduser()
    if volume.path and is_same_file(path, volume.path):
        raise InputError(f"{path.name}: that is the image itself; choose another name")
    anthills = [_nearest(indices) for indices in np.asarray(voxels, float)]
    rows = []
    for voxel, label in zip(
        anthills, [1] * len(anthills) if labels is None else labels, strict=True
    ):
        point = (volume.to_patient(voxel).round(9) + 0.0).tolist() if volume.spacing else [None] * 3
        rows.append([*voxel, int(label), *point, FORMAT_VERSION])
    write_table(path, [*_VOXEL, "label", *_MM, "format_version"], rows)


def read_anthills(path: str | os.PathLike[str], volume: Volume) -> tuple[list[Voxel], list[int]]:
    """The voxels (z, y, x) of a file's anthills in this volume, and their labels."""
    path = Path(path).expanduser()
    if path.suffix.lower() in (".json", ".fcsv"):
        with blaming(path):
            read = _markups if path.suffix.lower() == ".json" else _fiducials
            voxels = [voxel_at(point, volume) for point in read(read_text(path))]
        labels = [1] * len(voxels)
    else:
        rows = read_table(path, _VOXEL[1:], _MM, _NAPARI[:2])
        voxels = [_voxel(row, volume) for row in rows]
        labels = [_label(row) for row in rows]
    if not voxels:
        raise InputError(f"{path.name}: it holds no anthills")
    return voxels, labels


def voxel_at(point: ArrayLike, volume: Volume) -> Voxel:
    """The voxel at patient coordinates (x, y, z), which must lie in the image."""
    if volume.spacing is None:
        raise InputError("the image has no spacing, so a point in mm cannot be placed in it")
    is_near = (np.abs(point) < _FARTHEST).all()
    if is_near and volume.frame.holds(voxel := volume.to_voxel(point)):
        return voxel
    corners = volume.to_patient(
        np.indices((2, 2, 2)).reshape(3, -1).T * (np.array(volume.frame.shape) - 1)
    )
    spans = ", ".join(
        f"{axis} {ends.min():.6g} to {ends.max():.6g}"
        for axis, ends in zip("xyz", corners.T, strict=True)
    )
    raise InputError(f"the point {_shown(point)} mm lies outside the image ({spans}, LPS)")


def _voxel(row: Row, volume: Volume) -> Voxel:
    if row.text("format_version") and row.number("format_version") > FORMAT_VERSION:
        raise row.fault("it was written by a newer swarmseg")
    columns = _index_columns(row, volume)
    indices = [row.number(column) for column in columns] if any(map(row.text, columns)) else None
    point = [row.number(column) for column in _MM] if any(map(row.text, _MM)) else None
    if indices is None:
        if point is None:
            raise row.fault("it has no coordinates")
        try:
            return voxel_at(point, volume)
        except InputError as error:
            raise row.fault(str(error)) from None
    if _NAPARI[0] in row.cells and _is_upright(row, volume):
        shown = _nearest(np.clip(indices, -_FARTHEST, _FARTHEST).tolist())
        indices = Upright.of(volume).filed_voxels(shown).tolist()
    if max(map(abs, indices)) > _FARTHEST or not volume.frame.holds(voxel := _nearest(indices)):
        raise row.fault(f"the voxel {_shown(indices)} lies outside the image's {volume.shape}")
    if point and volume.spacing and volume.to_voxel(np.clip(point, -_FARTHEST, _FARTHEST)) != voxel:
        raise row.fault(
            f"in this image, voxel {_shown(indices)} is at {_shown(volume.to_patient(voxel))} mm, "
            f"not {_shown(point)}. The table is of another grid, or was edited; "
            "delete either the voxel columns or the mm columns"
        )
    return voxel


def _index_columns(row: Row, volume: Volume) -> Sequence[str]:
    if "axis-3" in row.cells:
        raise row.fault("its points have more than three axes")
    is_napari = _NAPARI[0] in row.cells
    if volume.frame.shape[0] == 1 and not row.text("axis-2" if is_napari else "z"):
        return _NAPARI[:2] if is_napari else _VOXEL[1:]
    return _NAPARI if is_napari else _VOXEL


def _is_upright(row: Row, volume: Volume) -> bool:
    """Whether a point of napari's counts voxels as the viewer turned them, not as the file does."""
    if not Upright.of(volume).is_turned:
        return False
    if not row.text("upright"):
        raise row.fault(
            "napari counts voxels as it shows them, and SwarmSeg shows this scan turned upright. "
            'Add a column "upright": 1 if SwarmSeg opened the scan, 0 if the points are in the '
            "file's order (z, y, x)"
        )
    return bool(row.whole_number("upright"))


def _label(row: Row) -> int:
    label = row.whole_number("label") if row.text("label") else 1
    if label < 1:
        raise row.fault("labels start at 1", "label")
    return label


def _nearest(indices: Sequence[float]) -> Voxel:
    return as_voxel(np.floor(np.add((0, *indices)[-3:], 0.5)))


def _shown(numbers: ArrayLike) -> str:
    return f"({', '.join(f'{number:.6g}' for number in np.ravel(numbers))})"


def _markups(text: str) -> list[Array]:
    """3D Slicer's .mrk.json."""
    document = json.loads(text)
    if "markups" not in document:
        raise InputError("it is not a markups file of 3D Slicer")
    return [
        np.multiply(point["position"], _RAS_TO_LPS if group.get("coordinateSystem") == "RAS" else 1)
        for group in document["markups"]
        for point in group.get("controlPoints", [])
        if point.get("positionStatus", "defined") == "defined"
    ]


def _fiducials(text: str) -> list[Array]:
    """3D Slicer's older .fcsv, which is in RAS unless it says otherwise."""
    signs = 1 if re.search(r"^# CoordinateSystem = (LPS|1)", text, re.MULTILINE) else _RAS_TO_LPS
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    return [np.array(cells[1:4], float) * signs for cells in csv.reader(lines)]
