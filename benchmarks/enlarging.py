"""Inputs of a size that the real data does not have."""

from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image

import swarmseg


def enlarge(source: Path, target: Path) -> Path:
    """Write a section as a grainy JPEG of 105 megapixels and about 35 MB."""
    pixels = np.array(Image.open(source).resize((15000, 7000), Image.Resampling.BICUBIC))
    rng = np.random.default_rng(0)
    for band in np.array_split(pixels, 50):
        band[:] = (band + 8 * rng.standard_normal((*band.shape[:2], 1), np.float32)).clip(0, 255)
    Image.fromarray(pixels).save(target, quality=90)
    return target


def refine(source: Path, target: Path, factors: tuple[float, float, float]) -> Path:
    """Write a scan with this many times the voxels along (z, y, x), by repeating them."""
    scan = swarmseg.read_volume(source)
    voxels = np.asarray(scan.array)
    for axis, factor in enumerate(factors):
        nearest = np.arange(int(voxels.shape[axis] * factor)) / factor
        voxels = voxels.take(nearest.astype(int), axis)
    finer = swarmseg.Volume(voxels, spacing=tuple(np.divide(scan.spacing, factors)))
    return swarmseg.write_volume(target, voxels, finer)


def copy_images(sections: list[Path], count: int, folder: Path) -> Path:
    folder.mkdir()
    for number, section in enumerate(islice(cycle(sections), count)):
        (folder / f"{number:05}{section.suffix}").write_bytes(section.read_bytes())
    return folder
