"""Name a hemisphere by its side of the image. No image says which side of the animal that is."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from swarmseg.geometry import Array, Box, arc_lengths
from swarmseg.sections.results import CentreLine, Fit, box_around

_SIDES = "left", "right"


def with_side(lines: Iterable[CentreLine], lateral: Array) -> tuple[CentreLine, ...]:
    """The lines of one hemisphere, given the image's direction away from the midline."""
    return tuple(replace(line, side=_SIDES[bool(lateral[0] > 0)]) for line in lines)


def with_traced_sides(fit: Fit) -> Fit:
    """Give each line that a person traced the side of the hippocampus that it belongs to.

    Two hippocampi traced where none was found make the section coronal.
    """
    if fit.plane == "sagittal":
        return fit
    groups = _hippocampi(fit.lines)
    is_pair = len(groups) == 2
    if not fit.plane and not (is_pair and all(len({e.layer for e in g}) > 1 for g in groups)):
        return fit
    groups.sort(key=lambda group: box_around(group).centre[0])
    sides = [group[0].side for group in groups]
    if is_pair:
        # In a section on its side, the one that has a name need not lie quite where that says.
        sides = list(_SIDES[::-1] if sides[0] == "right" or sides[1] == "left" else _SIDES)
    side_of = {line: side for group, side in zip(groups, sides, strict=True) for line in group}
    lines = tuple(replace(line, side=line.side or side_of[line]) for line in fit.lines)
    return replace(fit, lines=lines, plane="coronal")


def with_other_hemisphere(fit: Fit, earlier: Fit, region: Box) -> Fit:
    """A fit within a region, and the earlier hippocampus of the other side if that lies outside."""
    sides = {line.side for line in fit.lines}
    other = [line for line in with_traced_sides(earlier).lines if line.side not in {None, *sides}]
    if None in sides or not other or region.contains(box_around(other).centre):
        return fit
    return replace(fit, lines=(*fit.lines, *other))


def _hippocampi(lines: Sequence[CentreLine]) -> list[list[CentreLine]]:
    """At most two groups. A line that lies well apart from the first one starts the second."""
    groups = [own for side in _SIDES if (own := [line for line in lines if line.side == side])]
    traced = [line for line in lines if not line.side]
    for line in sorted(traced, key=lambda e: (e.part == "ventral", -arc_lengths(e.points)[-1])):
        new, *boxes = map(box_around, [[line], *groups])
        distances = [np.hypot(*(box.centre - new.centre)) for box in boxes]
        size = max(max(box.width, box.height) for box in (new, *boxes))
        is_apart = len(boxes) == 1 and distances[0] > 0.6 * size
        if not groups or (is_apart and line.part != "ventral"):
            groups.append([line])
        else:
            groups[np.argmin(distances)].append(line)
    return groups
