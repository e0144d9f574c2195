"""One click in a brain's tissue: the `tissue` preset beside its peers.

usage: python -m benchmarks.tissue_clicks DATA [--clicks N]
"""

import argparse
from pathlib import Path

import numpy as np
from scipy import ndimage

from benchmarks.click_peers import beside, compare, random_clicks
from swarmseg import read_volume
from swarmseg.images.volume import Volume

LEVELS = {"csf": 0.3, "gm": 0.74, "wm": 1.0}
NOISE_AND_BIAS = ((0, 0), (0.03, 0.4), (0.05, 0.2), (0.07, 0.3), (0.09, 0), (0.09, 0.4))
SLAB = 3


def mixed(fractions, noise, bias, rng):
    """A T1 from the true fractions, with Rician noise and a gain that spans `bias` in the brain."""
    clean = sum(level * fractions[tissue] for tissue, level in LEVELS.items())
    z, y, x = np.meshgrid(
        *(np.linspace(-1, 1, side) for side in clean.shape), indexing="ij", sparse=True
    )
    phases = rng.uniform(0, 2 * np.pi, 3)
    waves = (
        np.sin(1.5 * z + phases[0]) + np.sin(1.5 * y + phases[1]) * np.cos(x + phases[2]) + x / 2
    )
    inside = waves[clean > 0.5]
    gain = 1 + bias * ((waves - inside.min()) / np.ptp(inside) - 0.5)
    real, imaginary = noise * rng.standard_normal((2, *clean.shape), np.float32)
    return Volume(np.hypot(clean * gain + real, imaginary).astype(np.float32), (1, 1, 1))


def thickened(array):
    return array.reshape(-1, SLAB, *array.shape[1:]).mean(axis=1, dtype=np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--clicks", type=int, default=20)
    parser.add_argument("--without", nargs="*", default=[], help="such as published, which is slow")
    arguments = parser.parse_args()
    folder, count = arguments.data / "brain/brainweb", arguments.clicks
    t1, t2 = (read_volume(folder / f"{name}_1mm.nii.gz") for name in ("t1", "t2"))
    fractions = {
        tissue: read_volume(folder / f"fuzzy_{tissue}_1mm.nii.gz").array / np.float32(255)
        for tissue in LEVELS
    }
    white, methods = fractions["wm"] > 0.5, beside("tissue", arguments.without)
    deepest = np.unravel_index(ndimage.distance_transform_cdt(white).argmax(), white.shape)
    compare("T1, the deepest white matter", methods, t1, [deepest], white)
    compare("T1, white matter", methods, t1, random_clicks(white, count), white)

    cases = {
        "T1, grey matter": (t1, fractions["gm"] > 0.5),
        "T2, white matter": (t2, white),
        f"T1 in slices of {SLAB} mm, white matter": (
            Volume(thickened(t1.array), (SLAB, 1, 1)),
            thickened(fractions["wm"]) > 0.5,
        ),
    }
    rng = np.random.default_rng(0)
    for noise, bias in NOISE_AND_BIAS:
        title = f"Mixed from the true fractions, noise {noise:.0%}, bias {bias:.0%}, white matter"
        cases[title] = mixed(fractions, noise, bias, rng), white
    fewer = {name: methods[name] for name in ("tissue", "ConfidenceConnected")}
    for title, (volume, truth) in cases.items():
        compare(title, fewer, volume, random_clicks(truth, count), truth)


if __name__ == "__main__":
    main()
