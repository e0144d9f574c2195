"""What templates are trained on: named lines that someone has drawn on a section."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from swarmseg.geometry import Array, arc_lengths

_TWIN_LENGTH = 0.6


class Stroke(NamedTuple):
    name: str
    points: Array
    """The clicks along the middle of a band, (x, y) in pixels, from either end."""
    part: str = "whole"


@dataclass(frozen=True, eq=False)
class Tracing:
    """The structure in one section, or in one of its hemispheres."""

    label: str
    """What a message calls it."""
    strokes: tuple[Stroke, ...]
    pixel_size: float | None = None
    """In µm."""
    outline: tuple[Array, ...] = ()
    """The section's silhouette, as closed lines. Empty if it is not known."""
    plane: str | None = None
    level: int | None = None
    """The plate that the section was fitted with."""
    shade: str | None = None
    """`denser` or `paler` in stain than its surroundings, if the image has told."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted(stroke.name for stroke in self.strokes))

    def hemispheres(self) -> tuple[Tracing, ...]:
        """Two tracings if each curve was drawn twice, about as long. Else this one."""
        if self.plane == "sagittal" or set(Counter(self.names).values()) != {2}:
            return (self,)
        strokes = sorted(self.strokes, key=lambda stroke: stroke.name)
        pairs = list(zip(strokes[::2], strokes[1::2], strict=True))
        lengths = np.array([[arc_lengths(each.points)[-1] for each in pair] for pair in pairs])
        if (lengths.min(axis=1) < _TWIN_LENGTH * lengths.max(axis=1)).any():
            return (self,)
        across = pairs[0][1].points.mean(axis=0) - pairs[0][0].points.mean(axis=0)
        across *= np.sign(across[0]) or 1
        ordered = [sorted(pair, key=lambda s: s.points.mean(axis=0) @ across) for pair in pairs]
        return tuple(
            replace(self, label=f"{self.label} ({side})", strokes=own, plane="coronal")
            for side, own in zip(("left", "right"), zip(*ordered, strict=True), strict=True)
        )
