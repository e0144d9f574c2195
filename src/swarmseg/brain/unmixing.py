"""From an intensity to the fractions of the two tissues that it lies between."""

import numpy as np

from swarmseg.colony.rules import gaussian
from swarmseg.geometry import Array

_BINS, _STEPS, _ROUNDS = 1024, 100, 30
_SAMPLE = 200_000


def linear_fractions(values: Array, levels: Array) -> Array:
    """Shape (3, ...): the fractions if there were no noise. `levels` are the pure tissues'."""
    return np.stack([np.interp(values, levels, own).astype(np.float32) for own in np.eye(3)])


def expected_fractions(values: Array, levels: Array, deviation: float) -> Array:
    """Shape (3, n): the mean fractions of voxels that show these values through Gaussian noise.

    A voxel is pure, or any mixture of grey matter with one other tissue. How common each of these
    five kinds is, is learnt from the values. So noise does not make pure tissue look mixed.
    """
    low, high = levels[0] - 2 * deviation, levels[2] + 2 * deviation
    bins = np.rint((values.clip(low, high) - low) * ((_BINS - 1) / (high - low))).astype(np.int16)
    counts = np.bincount(bins[:: len(bins) // _SAMPLE + 1], minlength=_BINS)
    shares = (np.arange(_STEPS) + 0.5) / _STEPS
    true = np.concatenate([levels, np.interp([*shares, *shares + 1], range(3), levels)])
    kinds = np.repeat(range(5), [1, 1, 1, _STEPS, _STEPS])
    deviation = max(deviation, np.diff(levels).max() / _STEPS)
    likelihood = gaussian(np.linspace(low, high, _BINS)[:, None] - true, 0, deviation)
    sizes = np.bincount(kinds)[kinds]
    prior = 1 / sizes
    for _ in range(_ROUNDS):
        found = prior * ((counts / (likelihood @ prior)) @ likelihood)
        prior = (np.bincount(kinds, found)[kinds] + 1) / sizes
    table = linear_fractions(true, levels) @ (likelihood * prior).T
    return (table / table.sum(axis=0)).astype(np.float32).take(bins, axis=1)


def spread_out(fractions: Array, mask: Array) -> Array:
    """The fractions (3, n) of a mask's voxels as three maps, with 0 elsewhere."""
    maps = np.zeros((3, *mask.shape), np.float32)
    for whole, part in zip(maps, fractions, strict=True):
        whole[mask] = part
    return maps
