"""Boxes of voxels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import prod
from operator import lt
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from swarmseg.geometry import Array

type Voxel = tuple[int, int, int]
"""Zero-based (z, y, x)."""


def as_voxel(indices: ArrayLike) -> Voxel:
    z, y, x = np.broadcast_to(indices, 3).astype(int).tolist()
    return z, y, x


@dataclass(frozen=True)
class Window:
    """The voxels from `start` up to, but without, `stop`."""

    start: Voxel
    stop: Voxel

    @classmethod
    def between(cls, start: ArrayLike, stop: ArrayLike) -> Self:
        return cls(as_voxel(start), as_voxel(stop))

    @classmethod
    def around(cls, voxels: ArrayLike) -> Self:
        """The smallest window that holds one voxel, or (n, 3) of them."""
        rows = np.reshape(voxels, (-1, 3))
        return cls.between(rows.min(axis=0), rows.max(axis=0) + 1)

    @classmethod
    def of(cls, mask: Array) -> Self:
        """The smallest window that holds a mask, which must not be empty."""
        spans = [np.flatnonzero(mask.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
        return cls.around([[span[end] for span in spans] for end in (0, -1)])

    @classmethod
    def spanning(cls, windows: Iterable[Window]) -> Self:
        corners = np.array([(window.start, window.stop) for window in windows])
        return cls.between(corners[:, 0].min(axis=0), corners[:, 1].max(axis=0))

    @property
    def shape(self) -> Voxel:
        z, y, x = (max(0, stop - start) for start, stop in zip(self.start, self.stop, strict=True))
        return z, y, x

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def slices(self) -> tuple[slice, ...]:
        return tuple(map(slice, self.start, self.stop, strict=True))

    @property
    def voxels(self) -> Array:
        """All of them, shape (n, 3), in the order of an array over the window."""
        return np.indices(self.shape).reshape(3, -1).T + self.start

    def within(self, outer: Window) -> tuple[slice, ...]:
        """Where this window lies in an array that covers `outer`."""
        return tuple(
            slice(start - origin, stop - origin)
            for start, stop, origin in zip(self.start, self.stop, outer.start, strict=True)
        )

    def grown(self, margin: ArrayLike) -> Self:
        """By so many voxels on each side: one number, or one for each axis."""
        return self.between(np.subtract(self.start, margin), np.add(self.stop, margin))

    def shifted(self, offset: ArrayLike) -> Self:
        return self.between(np.add(self.start, offset), np.add(self.stop, offset))

    def clipped(self, other: Window) -> Self:
        start = np.maximum(self.start, other.start)
        return self.between(start, np.maximum(start, np.minimum(self.stop, other.stop)))

    def meets(self, other: Window) -> bool:
        return all(map(lt, self.start + other.start, other.stop + self.stop, strict=True))

    def holds(self, voxels: ArrayLike) -> Array:
        """Whether one voxel, or each of (n, 3), lies inside."""
        by_axis = np.greater_equal(voxels, self.start) & np.less(voxels, self.stop)
        return np.asarray(by_axis.all(axis=-1))

    def without(self, inner: Window) -> Iterator[Window]:
        """Up to six windows that together cover all of this one but `inner`."""
        start, stop = list(self.start), list(self.stop)
        for axis in range(3):
            before, after = stop.copy(), start.copy()
            before[axis], after[axis] = inner.start[axis], inner.stop[axis]
            slabs = Window.between(start, before), Window.between(after, stop)
            yield from (slab for slab in slabs if slab.size)
            start[axis], stop[axis] = inner.start[axis], inner.stop[axis]

    def pieces(self, most_voxels: int) -> Iterator[Window]:
        """This window, halved along its longest side until the pieces are small enough."""
        if self.size <= most_voxels:
            yield self
            return
        axis = int(np.argmax(self.shape))
        start, stop = list(self.start), list(self.stop)
        start[axis] = stop[axis] = (self.start[axis] + self.stop[axis]) // 2
        yield from Window.between(self.start, stop).pieces(most_voxels)
        yield from Window.between(start, self.stop).pieces(most_voxels)
