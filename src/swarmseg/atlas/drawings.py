"""Measure a plate from its Allen Reference Atlas drawing (SVG). Needs `svgelements`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import svgelements
from PIL import Image, ImageDraw
from scipy import ndimage
from skimage import measure

from swarmseg.atlas.centre_lines import centre_line
from swarmseg.atlas.plates import Curve, Plate
from swarmseg.geometry import Array, Box, resample_every

UM_PER_UNIT = 1.05
LAYERS = {"SP": {407: "CA1sp", 446: "CA2sp", 495: "CA3sp"}, "SG": {632: "DG-sg"}}

_LAYER_GRID_UM = 5.0
_OUTLINE_GRID_UM = 20.0
_CURVE_STEP_UM = 25.0
_SMALLEST_LAYER_UM2 = 100.0**2
_SMALLEST_TISSUE_UM2 = 400.0**2
_DORSOVENTRAL_GAP_UM = 150.0

type Drawing = list[tuple[int, list[Array]]]
"""Each drawn shape: its structure's id and its rings in µm."""


def measure_plate(path: Path, number: int) -> Plate:
    drawing = read_drawing(path)
    curves = [curve for layer in LAYERS for curve in _curves(drawing, layer)]
    return Plate(number, _outline(drawing), _directed(_in_parts(curves)))


def read_drawing(path: Path) -> Drawing:
    elements = ElementTree.parse(path).iterfind(".//{*}path[@structure_id]")
    return [(int(e.attrib["structure_id"]), list(_rings(e.attrib["d"]))) for e in elements]


def paint(drawing: Drawing, box: Box, um_per_px: float) -> Array:
    """The structure id at each pixel of `box`, or 0."""
    size = round(box.width / um_per_px), round(box.height / um_per_px)
    ids = np.zeros(size[::-1], int)
    for structure, rings in drawing:
        inside = np.zeros(ids.shape, bool)
        for ring in rings:
            canvas = Image.new("1", size)
            ImageDraw.Draw(canvas).polygon(((ring - box[:2]) / um_per_px).ravel().tolist(), 1)
            inside ^= np.asarray(canvas)
        ids[inside] = structure
    return ids


def _rings(commands: str) -> Iterator[Array]:
    for subpath in svgelements.Path(commands).as_subpaths():
        segments = [s for s in subpath if not isinstance(s, svgelements.Move)]
        if segments:
            along = np.linspace(0, 1, 8)
            yield np.concatenate([np.array(s.npoint(along), float) for s in segments]) * UM_PER_UNIT


def _extent(drawing: Drawing) -> Box:
    return Box.around(np.concatenate([ring for _, rings in drawing for ring in rings])).grown(100)


def _pieces(mask: Array, smallest: float) -> Iterator[Array]:
    labels, _ = ndimage.label(mask)
    for label in np.flatnonzero(np.bincount(labels.ravel())[1:] >= smallest) + 1:
        yield labels == label


def _outline(drawing: Drawing) -> tuple[Array, ...]:
    box, grid = _extent(drawing), _OUTLINE_GRID_UM
    tissue = ndimage.binary_fill_holes(paint(drawing, box, grid))
    rings = []
    for piece in _pieces(tissue, _SMALLEST_TISSUE_UM2 / grid**2):
        contour = max(measure.find_contours(piece), key=len)
        rings.append((measure.approximate_polygon(contour, 1.0)[:, ::-1] + 0.5) * grid + box[:2])
    return tuple(rings)


def _curves(drawing: Drawing, layer: str) -> Iterator[Curve]:
    subfields, grid = LAYERS[layer], _LAYER_GRID_UM
    shapes = [shape for shape in drawing if shape[0] in subfields]
    if not shapes:
        return
    box = _extent(shapes)
    ids = paint(shapes, box, grid)
    nearest = ndimage.distance_transform_edt(ids == 0, return_distances=False, return_indices=True)
    # Neighbouring subfields are drawn with a hairline between them.
    for piece in _pieces(ndimage.binary_closing(ids, iterations=2), _SMALLEST_LAYER_UM2 / grid**2):
        line = resample_every(centre_line(piece), _CURVE_STEP_UM / grid)
        columns, rows = line[:, :2].astype(int).T
        names = tuple(subfields[id] for id in ids[tuple(nearest[:, rows, columns])])
        yield Curve(layer, "whole", line[:, :2] * grid + box[:2], line[:, 2] * grid, names)


def _in_parts(curves: list[Curve]) -> list[Curve]:
    """Name the curves above and below a horizontal gap; one tall group stays whole."""
    if not curves:
        return curves
    points = np.concatenate([curve.points for curve in curves])
    depths = np.sort(points[:, 1])
    widest = np.diff(depths).argmax()
    if depths[widest + 1] - depths[widest] > _DORSOVENTRAL_GAP_UM:
        return [
            replace(curve, part="ventral" if curve.points[0, 1] > depths[widest] else "dorsal")
            for curve in curves
        ]
    box = Box.around(points)
    return curves if box.height > box.width else [replace(c, part="dorsal") for c in curves]


def _directed(curves: list[Curve]) -> tuple[Curve, ...]:
    """Make all plates' curves run the same way, so that they can be compared point by point."""
    directed = []
    for curve in curves:
        first, last = curve.subfields[0], curve.subfields[-1]
        downward = curve.points[0, 1] < curve.points[-1, 1]
        # The ventral hippocampus is the dorsal one upside down.
        forward = first < last if first != last else downward != (curve.part == "ventral")
        directed.append(curve if forward else curve.reversed())
    return tuple(sorted(directed, key=lambda c: (c.layer != "SP", c.points[:, 1].min())))
