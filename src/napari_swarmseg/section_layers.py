"""From the results about a section to overlays."""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

import numpy as np

from napari_swarmseg.colours import TEAL, VIOLET
from napari_swarmseg.overlays import Overlays
from napari_swarmseg.planes import Plane
from swarmseg.geometry import Array, Box
from swarmseg.sections.results import CentreLine, PlateMatch
from swarmseg.sections.snapshots import SwarmView
from swarmseg.study.colours import colour_of

CENTRE_LINES = "Centre lines"
PLATE = "Plate"
REGION = "Region"
SWARM = "Swarm"
PARTICLES, OUTER, BOUNDS = SWARM_PARTS = "Swarm", "Outer points", "Bounds"

PART_COLOURS = {PARTICLES: TEAL, OUTER: VIOLET, BOUNDS: VIOLET}
_DASHES_A_SIDE = 8
_MOST_SWARM_SEGMENTS = 800
"""More would slow the drawing down, and show no more."""


def show_centre_lines(
    overlays: Overlays, plane: Plane, lines: Sequence[CentreLine], role: str = CENTRE_LINES
) -> None:
    colours = [colour_of(line.layer) for line in lines]
    overlays.draw_lines(plane, role, [line.points for line in lines], colours, width=2.5)


def show_swarm(overlays: Overlays, plane: Plane, view: SwarmView, parts: Collection[str]) -> None:
    """The best model, and those of `SWARM_PARTS` that are asked for."""
    stride = sum(map(len, view.particles)) // _MOST_SWARM_SEGMENTS + 1
    thinned = [np.concatenate([line[:-1:stride], line[-1:]]) for line in view.particles]
    styled = {
        PARTICLES: (thinned, f"{PART_COLOURS[PARTICLES]}c0"),
        OUTER: (view.outer, PART_COLOURS[OUTER]),
        BOUNDS: (_dashed(view.bounds), PART_COLOURS[BOUNDS]),
    }
    # One layer for all of them, since each layer adds to the cost of a frame.
    lines = [line for part in parts for line in styled[part][0]]
    colours = [styled[part][1] for part in parts for _ in styled[part][0]]
    if lines:
        overlays.draw_lines(plane, SWARM, lines, colours, width=1.2)
    else:
        overlays.clear(plane.layer, SWARM)
    show_centre_lines(overlays, plane, view.best)


def show_match(overlays: Overlays, plane: Plane, match: PlateMatch) -> None:
    """A plate's registered outline, and where it expects the hippocampus."""
    outline = [np.concatenate([ring, ring[:1]]) for ring in match.outline]
    dashes = _dashed([match.roi.ring])
    lines, colours = outline + dashes, [TEAL] * len(outline) + [VIOLET] * len(dashes)
    overlays.draw_lines(plane, PLATE, lines, colours, width=2)


def show_region(overlays: Overlays, plane: Plane, region: Box) -> None:
    overlays.draw_lines(plane, REGION, [region.ring], VIOLET, width=2)


def _dashed(lines: Iterable[Array]) -> list[Array]:
    """Limits are dashed, so that no colour is needed to tell them from a model."""
    return [
        dash
        for line in lines
        for start, end in pairwise(line)
        for dash in np.linspace(start, end, 2 * _DASHES_A_SIDE).reshape(-1, 2, 2)
    ]
