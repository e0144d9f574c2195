"""A curve as a short chain of polar shifts (Ugolotti et al. 2011, section 5.1).

A chain has shape (n, 2). Its first row (ρ, θ) is the first point as seen from the origin, and each
later row is the shift from the point before. θ is in radians from x towards y.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from swarmseg.geometry import Array, normals

OUTER_GAP_UM = 60.0
"""From the edge of a layer to its outer point set."""


def outward(line: Array) -> Array:
    """The unit normals on the convex side of a line."""
    across = normals(line)
    return across * (np.sign((across * (line - line.mean(axis=0))).sum()) or 1)


def landmarks(line: Array, count: int) -> list[int]:
    """Which `count` points of a line, its ends among them, give the chords that follow it best."""
    size = len(line)
    errors = np.full((size, size), np.inf)
    for span in range(1, size):
        arcs = sliding_window_view(line, span + 1, axis=0)
        chords = np.linspace(arcs[..., 0], arcs[..., -1], span + 1, axis=-1)
        np.fill_diagonal(errors[:, span:], ((arcs - chords) ** 2).sum(axis=(1, 2)))
    totals, previous = errors[0], []
    for _ in range(count - 2):
        extended = totals[:, None] + errors
        previous.append(extended.argmin(axis=0))
        totals = extended.min(axis=0)
    chosen = [size - 1]
    for links in reversed(previous):
        chosen.append(int(links[chosen[-1]]))
    return [0, *reversed(chosen)]


def to_points(chains: Array) -> Array:
    """The (x, y) of each point of chains (..., n, 2)."""
    return to_cartesian(chains).cumsum(axis=-2)


def to_chain(points: Array, near: Array | None = None) -> Array:
    """The inverse of `to_points`. Angles lie within half a turn of those of the chain `near`."""
    chains = to_polar(np.diff(points, axis=-2, prepend=0))
    if near is not None:
        chains[..., 1] -= 2 * np.pi * np.round((chains - near)[..., 1] / (2 * np.pi))
    return chains


def to_cartesian(polar: Array) -> Array:
    return polar[..., :1] * np.stack([np.cos(polar[..., 1]), np.sin(polar[..., 1])], axis=-1)


def to_polar(shifts: Array) -> Array:
    x, y = np.moveaxis(shifts, -1, 0)
    return np.stack([np.hypot(x, y), np.arctan2(y, x)], axis=-1)
