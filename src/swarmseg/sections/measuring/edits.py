"""What a person has said about a section's subfields."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from swarmseg.geometry import Array


@dataclass(frozen=True, eq=False)
class Edits:
    """Coordinates are (x, y) in the image's pixels."""

    exclusions: tuple[Array, ...] = ()
    """Closed outlines of what was painted out. A ring in a ring is a hole."""
    borders: Mapping[int, Array] = field(default_factory=dict)
    """By the index of a band: where the borders between its fields were dragged to."""
