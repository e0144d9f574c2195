"""A simulated T1-weighted head, with its true fractions.

Places are in mm from the middle of the brain, as (z, y, x): to the top, the back and the left.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from swarmseg.geometry import Array
from swarmseg.images.volume import Volume

T1_LEVELS = (0.28, 0.7, 1.0)
"""Of CSF, grey and white matter."""
_SIZE_MM = np.array([156, 200, 168])
_BRAIN_RADII = (58, 80, 64)
_CORTEX, _SULCUS, _SULCUS_DEPTH, _FOLD_PERIOD = 4.5, 1.0, 15, 52
_CSF = 3
_COVERS = ((_CSF, 9, 0.08), (9, 12, 0.55), (12, 16, 1.5))
"""Skull, muscle and fat: from and to which height above the cortex, and how bright."""
_WHITE = 400


class SimulatedHead(NamedTuple):
    volume: Volume
    fractions: Array
    """Of CSF, grey and white matter, shape (3, z, y, x)."""
    mask: Array
    """The brain with its CSF."""


def simulated_head(
    seed: int = 0,
    spacing: Sequence[float] = (2.0, 2.0, 2.0),
    noise: float = 0.03,
    bias: float = 0.2,
    levels: Sequence[float] = T1_LEVELS,
) -> SimulatedHead:
    """A folded cortex, white matter, ventricles and deep nuclei, within a skull and a scalp.

    `noise` is Rician, as a share of white matter's intensity. `bias` is the span of the gain across
    the brain. Other `levels` give another contrast.
    """
    rng, sides = np.random.default_rng(seed), np.array(spacing, float)
    axes = [
        np.arange(side / 2 - size / 2, size / 2, side, dtype=np.float32)
        for size, side in zip(_SIZE_MM, sides, strict=True)
    ]
    z, y, x = np.meshgrid(*axes, indexing="ij", sparse=True)
    blur = float(np.cbrt(sides.prod()))

    def inside(depth: Array) -> Array:
        return np.clip(0.5 + depth / blur, 0, 1)

    depth = _depth((z, y, x), _BRAIN_RADII)
    below_pia = np.minimum(depth, np.hypot(_from_sulci(z, y, x, rng), _beyond(depth)) - _SULCUS)
    ventricles = inside(_depth((z - 6, y, abs(x) - 10), (9, 28, 7)))
    nuclei = inside(_depth((z + 12, y + 4, abs(x) - 19), (9, 15, 9)))
    wm = inside(below_pia - _CORTEX) * (1 - ventricles) * (1 - nuclei)
    tissue, brain = inside(below_pia) * (1 - ventricles), inside(depth + _CSF)
    fractions = np.stack([brain - tissue, tissue - wm, wm])

    clean = np.tensordot(np.array(levels, np.float32), fractions, 1)
    for start, stop, level in _COVERS:
        clean += level * (inside(depth + stop) - inside(depth + start))
    mask = brain > 0.5
    slopes = rng.normal(size=3).tolist()
    waves = np.sin((slopes[0] * z + slopes[1] * y) / 90) + np.cos(x / 70 + slopes[2])
    gain = 1 + bias * ((waves - waves[mask].min()) / np.ptp(waves[mask]) - 0.5)
    real, imaginary = noise * rng.standard_normal((2, *clean.shape), np.float32)
    scan = np.rint(_WHITE * np.hypot(clean * gain + real, imaginary)).astype(np.int16)
    origin = [axis[0] for axis in axes[::-1]]
    volume = Volume(scan, sides.tolist(), origin=origin, name="simulated head")
    return SimulatedHead(volume, fractions, mask)


def _depth(place: Sequence[Array], radii: Sequence[float]) -> Array:
    """Roughly the distance below an ellipsoid's surface, which is negative outside it."""
    reach, slope = (
        np.sqrt(sum((each / radius**power) ** 2 for each, radius in zip(place, radii, strict=True)))
        for power in (1, 2)
    )
    return (1 - reach) * (reach + 1e-6) / (slope + 1e-6 / min(radii))


def _from_sulci(z: Array, y: Array, x: Array, rng: np.random.Generator) -> Array:
    """Roughly the distance from a gyroid, a surface that winds as sulci do, or from the midline."""
    pace = 2 * np.pi / _FOLD_PERIOD
    phases = rng.uniform(0, 2 * np.pi, 3).tolist()
    a, b, c = (pace * each + phase for each, phase in zip((z, y, x), phases, strict=True))
    gyroid = np.sin(a) * np.cos(b) + np.sin(b) * np.cos(c) + np.sin(c) * np.cos(a)
    return np.minimum(abs(gyroid) / (1.3 * pace), abs(x))


def _beyond(depth: Array) -> Array:
    return np.maximum(depth - _SULCUS_DEPTH, 0)
