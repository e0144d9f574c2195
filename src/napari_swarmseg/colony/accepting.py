"""Copies a mask into a Labels layer's array, and counts what that holds. For a worker thread."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from swarmseg.errors import InputError
from swarmseg.geometry import Array

if TYPE_CHECKING:
    from swarmseg.colony.results import Growth


@dataclass(frozen=True, eq=False)
class Acceptance:
    part: Array
    """A view of the layer's array, around the object."""
    written: Array
    """Over `part`: the label that each voxel was given, or 0."""
    labels: dict[int, int]
    """The label in the layer for each of the growth's."""
    spared: int
    """How many of the mask's voxels already had a label."""

    def take_back(self) -> None:
        """What the user has painted over since then stays."""
        self.part[self.part == self.written] = 0


def accept(growth: Growth, array: Array, highest: int) -> Acceptance:
    """Write each object with a label above `highest`, into voxels that are still 0."""
    part = array.reshape(growth.volume.frame.shape, copy=False)[growth.window.slices]
    free = np.where(part == 0, growth.window_labels, 0)
    present = [label for label in growth.voxels if (free == label).any()]
    if not present:
        raise InputError("There is nothing to add: every voxel of the mask already has a label.")
    if array.dtype.kind == "b" or highest + len(present) > np.iinfo(array.dtype).max:
        raise InputError(f"That layer holds {array.dtype}, which has no room for another label.")
    labels = {label: number for number, label in enumerate(present, highest + 1)}
    written = np.zeros(part.shape, part.dtype)
    for label, number in labels.items():
        written[free == label] = number
    np.copyto(part, written, where=written != 0)
    spared = sum(growth.voxels.values()) - np.count_nonzero(written)
    return Acceptance(part, written, labels, int(spared))


def census(array: Array) -> dict[int, int]:
    """The number of voxels of each label. Going plane by plane needs little memory."""
    counts: Counter[int] = Counter()
    for index in np.ndindex(array.shape[:-2]):
        if (plane := array[index]).any():
            labels, sizes = np.unique(plane[plane != 0], return_counts=True)
            counts.update(dict(zip(labels.astype(int).tolist(), sizes.tolist(), strict=True)))
    return dict(sorted(counts.items()))
