"""The brain scans of the tissue benchmarks, and harder ones made from them."""

import numpy as np

from benchmarks.tissue_clicks import mixed
from swarmseg import Volume, read_volume
from swarmseg.brain.grids import resized
from swarmseg.brain.parameters import TISSUES


def scan(data, name):
    return read_volume(data / f"brain/{name}.nii.gz")


def true_fractions(data):
    """BrainWeb's, shape (3, z, y, x), and its brain mask."""
    maps = [scan(data, f"brainweb/fuzzy_{tissue}_1mm").array for tissue in TISSUES]
    fractions = np.stack(maps) / np.float32(255)
    return fractions, fractions.sum(axis=0) > 0.5


def mixed_from(fractions, noise, bias):
    return mixed(dict(zip(TISSUES, fractions, strict=True)), noise, bias, np.random.default_rng(0))


def sliced(array, axis, thickness):
    """A 1 mm array, averaged into slices of this thickness."""
    shape = list(array.shape)
    shape[axis] = round(shape[axis] / thickness)
    return resized(array, shape)


def degraded(volume, noise=0.0, bias=0.0, thickness=1.0, axis=1, power=1.0):
    """A 1 mm scan as an older scanner might give it. A `power` under 1 lowers the contrast.

    The gain spans `bias` over 150 mm. `noise` is a share of the bright tissue's intensity.
    """
    values = sliced(volume.array, axis, thickness)
    bright = np.quantile(values[values > values.mean()], 0.8)
    z, y, x = np.meshgrid(
        *(np.linspace(-0.6, 0.6, side) for side in values.shape), indexing="ij", sparse=True
    )
    gain = 1 + bias * (0.6 * z - 0.5 * y + 0.3 * x - 0.8 * (x**2 + y**2))
    real, imaginary = noise * np.random.default_rng(0).standard_normal((2, *values.shape))
    noisy = np.hypot((values / bright) ** power * gain + real, imaginary)
    spacing = np.divide(volume.shape, values.shape).tolist()
    return Volume(np.rint(100 * noisy).astype(np.int16), spacing)


def with_neck(volume, mask):
    """In a wider field of view, with the lowest slices mirrored into 80 mm of neck."""
    free = np.flatnonzero(mask.any(axis=(1, 2)))[0]
    stump = np.asarray(volume.array[: max(free, 3)])
    neck = np.pad(stump, ((80, 0), (0, 0), (0, 0)), "symmetric")[:80]
    margins = ((0, 20), (20, 20), (35, 35))
    array = np.pad(np.concatenate([neck, volume.array]), margins)
    return Volume(array, volume.spacing), np.pad(mask, ((80, 20), *margins[1:]))
