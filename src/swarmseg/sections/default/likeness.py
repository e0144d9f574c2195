"""Tell the ridges that are cell layers from those that only look like them.

In a coronal section the corpus callosum and the pia run alongside the layers, and in many stains
they are the stronger ridges. A small network judges each point of a ridge by what lies across it.
Its weights come from `scripts/train_likeness.py`.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numba
import numpy as np
from scipy import ndimage
from scipy.special import expit

from swarmseg.geometry import Array
from swarmseg.sections.default.ridges import DIRECTIONS, RidgeMap

WEIGHTS_PATH = Path(__file__).with_name("likeness.npz")

_ONE_SIDE = np.array([1.4, 2.8, 4.4, 6.4, 9, 12, 16, 21, 27])
ACROSS = np.concatenate([-_ONE_SIDE[::-1], [0], _ONE_SIDE])
ALONG = np.array([-6.0, 0, 6])
"""Where the image is sampled around a point, in the map's pixels."""

_FAINTEST = 0.1
_MARGIN = 30
_BLUR = 0.9


def layers_only(ridges: RidgeMap, weights: tuple[Array, ...]) -> RidgeMap:
    """The map with a faint layer as strong as a clear one, and other ridges all but gone."""
    places = ridge_places(ridges)
    values = surroundings(ridges, places)
    for matrix, bias in zip(weights[:-2:2], weights[1:-2:2], strict=True):
        values = values @ matrix
        np.maximum(np.add(values, bias, out=values), 0, out=values)
    chances = expit(values @ weights[-2] + weights[-1]).ravel()
    strength = np.zeros_like(ridges.strength)
    strength.flat[places] = chances**0.8 * ridges.strength.flat[places] ** 0.25
    return replace(ridges, strength=strength)


@cache
def packaged_weights() -> tuple[Array, ...]:
    """Each layer's matrix and bias in turn."""
    with np.load(WEIGHTS_PATH) as arrays:
        return tuple(arrays.values())


def ridge_places(ridges: RidgeMap) -> Array:
    """Flat indices into the strength, of what is worth judging."""
    return np.flatnonzero(ridges.strength > _FAINTEST)


def surroundings(ridges: RidgeMap, places: Array) -> Array:
    """For each place, the standardized samples `ALONG` × `ACROSS`, and then their level, the
    logarithm of their spread, and the ridge's strength."""
    image = np.pad(ndimage.gaussian_filter(ridges.density, _BLUR), _MARGIN, mode="edge")
    turns = np.exp(1j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)
    steps = turns[:, None] * (ALONG[:, None] + 1j * ACROSS).ravel()
    offsets = (np.rint(steps.imag) * image.shape[1] + np.rint(steps.real)).astype(np.int64)
    directions, rows, columns = np.unravel_index(places, ridges.strength.shape)
    centres = (rows + _MARGIN) * image.shape[1] + columns + _MARGIN
    samples = np.empty((len(places), offsets.shape[1] + 3), np.float32)
    _sample(image.ravel(), offsets, directions, centres, samples)
    samples[:, -1] = ridges.strength.flat[places]
    return samples


@numba.njit(cache=True, nogil=True, fastmath=True)
def _sample(image: Array, offsets: Array, directions: Array, centres: Array, out: Array) -> None:
    count = offsets.shape[1]
    for place in range(len(centres)):
        row, total, squares = out[place], np.float32(0), np.float32(0)
        for i in range(count):
            row[i] = image[np.uint64(centres[place] + offsets[directions[place], i])]
            total += row[i]
            squares += row[i] * row[i]
        level = total / np.float32(count)
        spread = np.sqrt(max(squares / np.float32(count) - level * level, np.float32(1e-4)))
        for i in range(count):
            row[i] = (row[i] - level) / spread
        row[count], row[count + 1] = level, np.log(spread)
