"""From the results about a section to overlays."""

from collections.abc import Collection, Sequence

import numpy as np

from napari_swarmseg.overlays import Overlays
from napari_swarmseg.planes import Plane
from swarmseg.geometry import Array, Box
from swarmseg.sections.results import CentreLine, PlateMatch
from swarmseg.sections.snapshots import SwarmView
from swarmseg.study.colours import LAYER_COLOURS

CENTRE_LINES = "SP and SG"
PLATE = "Plate"
REGION = "Region"
SWARM, OUTER, BOUNDS = SWARM_PARTS = "Swarm", "Outer points", "Bounds"

_GREEN, _MAGENTA, _RED = "#00b374", "#e040d0", "#f0442e"
_MOST_SWARM_SEGMENTS = 800
"""More would slow the drawing down, and show no more."""


def show_centre_lines(overlays: Overlays, plane: Plane, lines: Sequence[CentreLine]) -> None:
    colours = [LAYER_COLOURS[line.layer] for line in lines]
    overlays.draw_lines(plane, CENTRE_LINES, [line.points for line in lines], colours, width=2.5)


def show_swarm(overlays: Overlays, plane: Plane, view: SwarmView, parts: Collection[str]) -> None:
    """The best model, and those of `SWARM_PARTS` that are asked for."""
    if SWARM in parts:
        segments = sum(len(line) - 1 for line in view.particles)
        stride = segments // _MOST_SWARM_SEGMENTS + 1
        lines = [np.concatenate([line[:-1:stride], line[-1:]]) for line in view.particles]
        overlays.draw_lines(plane, SWARM, lines, _GREEN, width=1, opacity=0.55)
    if OUTER in parts:
        overlays.draw_lines(plane, OUTER, view.outer, _MAGENTA, width=1.5)
    if BOUNDS in parts:
        overlays.draw_lines(plane, BOUNDS, view.bounds, _RED, width=1.5)
    show_centre_lines(overlays, plane, view.best)


def show_match(overlays: Overlays, plane: Plane, match: PlateMatch) -> None:
    """A plate's registered outline, and where it expects the hippocampus."""
    lines = [*map(_closed, match.outline), _closed(match.roi.corners)]
    colours = [_GREEN] * len(match.outline) + [_RED]
    overlays.draw_lines(plane, PLATE, lines, colours, width=2)


def show_region(overlays: Overlays, plane: Plane, region: Box) -> None:
    overlays.draw_lines(plane, REGION, [_closed(region.corners)], _MAGENTA, width=2)


def _closed(ring: Array) -> Array:
    return np.concatenate([ring, ring[:1]])
