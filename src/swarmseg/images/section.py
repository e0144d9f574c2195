"""A section: a 2D image with channels, decoded only where and as finely as it is needed."""

from dataclasses import dataclass

import numpy as np

from swarmseg.geometry import Array, Box, affine


@dataclass(frozen=True, eq=False)
class Patch:
    """A rectangle of a section at some resolution."""

    pixels: Array
    """Shape (rows, columns, channels), or (rows, columns) once reduced to one channel."""
    box: Box
    """What the pixels cover, in the section's full-resolution pixels."""

    @property
    def to_section(self) -> Array:
        """The affine map from this patch's pixels to the section's."""
        rows, columns = self.pixels.shape[:2]
        steps = self.box.width / columns, self.box.height / rows
        return affine(np.diag(steps), target=self.box[:2])
