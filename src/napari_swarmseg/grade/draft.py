"""A correction in the making. Points are (x, y) in the section's pixels."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from swarmseg.geometry import POINTS_A_SPAN, Array, arc_lengths, curve_through
from swarmseg.sections.results import CentreLine, Fit

_MOST_HANDLES = 12
"""On the longest line. The others have them as far apart."""
DRAGGED, TRACED, DELETED = "dragged", "traced", "deleted a line"
NO_HIPPOCAMPUS, AUTOMATIC = "no hippocampus", "automatic"


@dataclass(frozen=True, eq=False)
class Draft:
    """Each change gives a new draft, so undoing is keeping the old one."""

    fit: Fit
    handles: tuple[Array, ...]
    """For each line, which of its points can be dragged."""
    changes: tuple[str, ...] = ()

    @classmethod
    def of(cls, fit: Fit, *changes: str) -> Draft:
        along = [arc_lengths(line.points) for line in fit.lines]
        spacing = max((each[-1] for each in along), default=0) / (_MOST_HANDLES - 1) or 1
        return cls(fit, tuple(_handles(line.points, spacing) for line in fit.lines), changes)

    @property
    def how(self) -> str:
        return ", ".join(dict.fromkeys(self.changes))

    @property
    def handle_points(self) -> Array:
        own = (line.points[each] for line, each in zip(self.fit.lines, self.handles, strict=True))
        return np.concatenate([np.empty((0, 2)), *own])

    def handle_near(self, point: Array, reach: float) -> tuple[int, int] | None:
        """The line, and which of its handles."""
        distances = np.hypot(*(self.handle_points - point).T)
        if distances.min(initial=np.inf) > reach:
            return None
        pairs = [(line, at) for line, each in enumerate(self.handles) for at in range(len(each))]
        return pairs[distances.argmin()]

    def line_near(self, point: Array, reach: float) -> int | None:
        distances = [_distance(line.points, point) for line in self.fit.lines]
        return int(np.argmin(distances)) if min(distances, default=np.inf) <= reach else None

    def dragged(self, line: int, handle: int, to: Array) -> Draft:
        """The line follows as far as the next handles. Beyond them it stays exactly as it was."""
        lines, handles = list(self.fit.lines), self.handles[line]
        points = lines[line].points
        nearness = np.interp(np.arange(len(points)), handles, np.arange(len(handles)) == handle)
        # An end pulls its span straight, and a handle within the line makes a smooth bend.
        is_end = handle in (0, len(handles) - 1)
        share = nearness if is_end else np.sin(nearness * np.pi / 2) ** 2
        moved = points + np.outer(share, to - points[handles[handle]])
        lines[line] = replace(lines[line], points=moved)
        return self._with(lines, list(self.handles), DRAGGED)

    def traced(self, layer: str, part: str, clicks: Array) -> Draft:
        """With a smooth line through at least two points, which become its handles."""
        line = CentreLine(layer, curve_through(clicks), part)
        handles = np.arange(len(clicks)) * POINTS_A_SPAN
        return self._with([*self.fit.lines, line], [*self.handles, handles], TRACED)

    def without(self, line: int) -> Draft:
        lines, handles = list(self.fit.lines), list(self.handles)
        del lines[line], handles[line]
        return self._with(lines, handles, DELETED)

    def emptied(self) -> Draft:
        return Draft(replace(self.fit, lines=(), subfields=()), (), (NO_HIPPOCAMPUS,))

    def _with(self, lines: list[CentreLine], handles: list[Array], change: str) -> Draft:
        earlier = (each for each in self.changes if each not in (NO_HIPPOCAMPUS, AUTOMATIC))
        # Subfields that were outlined along the old lines no longer hold.
        fit = replace(self.fit, lines=tuple(lines), subfields=())
        return Draft(fit, tuple(handles), (*earlier, change))


def _handles(points: Array, spacing: float) -> Array:
    """Evenly spread, but a hairpin such as the crest of the dentate gyrus gets one on its tip."""
    along = arc_lengths(points)
    before, after = (
        np.column_stack([np.interp(along + step, along, axis) for axis in points.T]) - points
        for step in (-spacing / 2, spacing / 2)
    )
    sharpness = (before * after).sum(axis=1)  # Positive where the line turns by over 90°.
    tips = [float(along[sharpness.argmax()])] if sharpness.max() > 0 else []
    ends = [0, *tips, along[-1]]
    wanted = np.concatenate(
        [
            np.linspace(start, end, max(3, round((end - start) / spacing) + 1))
            for start, end in pairwise(ends)
        ]
    )[1:-1]
    return np.unique([0, *abs(along - wanted[:, None]).argmin(axis=1), len(along) - 1])


def _distance(line: Array, point: Array) -> float:
    starts, spans = line[:-1], np.diff(line, axis=0)
    shares = ((point - starts) * spans).sum(axis=1) / np.maximum((spans**2).sum(axis=1), 1e-12)
    return float(np.hypot(*(starts + shares.clip(0, 1)[:, None] * spans - point).T).min())
