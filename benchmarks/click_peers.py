"""Other ways from one click to a mask. Each takes a `Volume` and a voxel, and gives a mask."""

import time
from collections.abc import Callable

import numpy as np
import SimpleITK as sitk
from skimage.filters import threshold_otsu
from skimage.segmentation import flood

from swarmseg.colony import presets
from swarmseg.colony.growing import grow
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.scores import score
from swarmseg.colony.site import Site
from swarmseg.colony.terrain import BREAK_EVEN
from swarmseg.images.window import as_voxel


def colony(volume, click, preset):
    return grow(volume, [click], preset=preset).mask


def flooded_deposit(volume, click, preset):
    """A flood fill in the colony's place, on the preset's own deposit."""
    terrain = presets.survey(Site(volume, as_voxel(click)), GrowParameters(preset=preset))
    extent = (terrain.extent or volume.frame).clipped(volume.frame)
    mask = np.zeros(volume.frame.shape, bool)
    start = np.subtract(terrain.anthill, extent.start)
    mask[extent.slices] = _flooded(terrain.deposit(extent) >= BREAK_EVEN, start)
    return mask.reshape(volume.shape)


def confidence_connected(volume, click, multiplier=2.5):
    """SimpleITK's, with its defaults otherwise."""
    seeds = [[int(index) for index in click[::-1]]]
    image = sitk.GetImageFromArray(volume.array)
    mask = sitk.ConfidenceConnected(image, seeds, multiplier=multiplier)
    return sitk.GetArrayFromImage(mask).view(bool)


def otsu_flood(volume, click):
    return _flooded(volume.array > threshold_otsu(volume.array), click)


def beside(preset: str, without=()) -> dict[str, Callable]:
    """A preset, and all that it is compared with."""
    methods = {
        preset: lambda *case: colony(*case, preset),
        "flood fill on its deposit": lambda *case: flooded_deposit(*case, preset),
        "default": lambda *case: colony(*case, "default"),
        "published": lambda *case: colony(*case, "published"),
        "ConfidenceConnected": confidence_connected,
        "Otsu and flood fill": otsu_flood,
    }
    return {name: method for name, method in methods.items() if name not in without}


def random_clicks(truth, count, seed=0):
    """Drawn evenly from an object, so that many lie on its edge or in its thin parts."""
    voxels = np.random.default_rng(seed).choice(np.argwhere(truth), count, replace=False)
    return [tuple(voxel) for voxel in voxels.tolist()]


def compare(title, methods, volume, clicks, truth) -> None:
    """Print each method's Dice and time over the clicks."""
    print(f"{title}, {len(clicks)} clicks: Dice mean, median and lowest; median time")
    for name, method in methods.items():
        dices, seconds = [], []
        # A single click is repeated, so that the median leaves out the loading of kernels.
        for click in clicks * (3 if len(clicks) == 1 else 1):
            start = time.perf_counter()
            mask = method(volume, click)
            seconds.append(time.perf_counter() - start)
            dices.append(score(mask, truth).dice)
        print(
            f"  {name:26} {np.mean(dices):.3f} {np.median(dices):.3f} {min(dices):.3f}"
            f" {np.median(seconds):7.3f} s"
        )


def _flooded(is_open, start):
    start = tuple(start)
    return flood(is_open, start) if is_open[start] else np.zeros_like(is_open)
