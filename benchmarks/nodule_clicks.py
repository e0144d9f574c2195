"""One click on a lung nodule: the nodule preset beside its peers, and in whole CTs beside crops.

usage: python -m benchmarks.nodule_clicks DATA [--every N]

The packaged weights were fitted to the crops, so the preset's Dice on them is flattering.
`scripts/train_nodule_deposit.py` prints the cross-validated figure.
"""

import argparse
import time
import timeit
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from scipy import ndimage
from skimage import filters, segmentation

from benchmarks.outlined_nodules import (
    FOLDERS,
    cropped_nodules,
    nodules_in_whole_scans,
    summary,
)
from swarmseg import grow
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.presets import nodule
from swarmseg.colony.scores import score
from swarmseg.colony.site import Site
from swarmseg.colony.terrain import BREAK_EVEN
from swarmseg.images.volume import Volume
from swarmseg.images.window import Voxel, Window

OBJECT, BACKGROUND = 1, 2
CROP = np.array([32, 48, 48])
WIDE_CROP_MM = 120


def colony(preset: str, volume: Volume, click: Voxel) -> np.ndarray:
    return grow(volume, [click], preset=preset).mask


def flood_on_the_deposit(volume: Volume, click: Voxel) -> np.ndarray:
    terrain = nodule.survey(Site(volume, click), GrowParameters())
    mask = np.zeros(volume.shape, bool)
    mask[terrain.extent.slices] = terrain.deposit(terrain.extent) >= BREAK_EVEN
    return mask & segmentation.flood(mask, terrain.anthill)


def flood_above_400(volume: Volume, click: Voxel) -> np.ndarray:
    solid = volume.array > -400
    return solid & segmentation.flood(solid, click)


def confidence_connected(volume: Volume, click: Voxel) -> np.ndarray:
    image = sitk.GetImageFromArray(volume.array)
    return sitk.GetArrayFromImage(sitk.ConfidenceConnected(image, [click[::-1]], 2, 2.5)) > 0


def markers(volume: Volume, click: Voxel) -> np.ndarray:
    """More than a click: clear lung and the crop's faces are given as background."""
    marked = np.full(volume.shape, BACKGROUND, np.int32)
    inner = np.s_[1:-1, 1:-1, 1:-1]
    marked[inner] *= volume.array[inner] < -800
    marked[Window.around(click).grown((0, 1, 1)).clipped(volume.frame).slices] = OBJECT
    return marked


def watershed(volume: Volume, click: Voxel) -> np.ndarray:
    edges = filters.sobel(volume.read(volume.frame))
    return segmentation.watershed(edges, markers(volume, click)) == OBJECT


def random_walker(volume: Volume, click: Voxel) -> np.ndarray:
    image = volume.read(volume.frame)
    with warnings.catch_warnings(action="ignore"):
        found = segmentation.random_walker(image, markers(volume, click), spacing=volume.spacing)
    return found == OBJECT


METHODS = {
    "nodule preset": partial(colony, "nodule"),
    "flood fill on its deposit": flood_on_the_deposit,
    "published preset": partial(colony, "published"),
    "flood fill above -400 HU": flood_above_400,
    "ConfidenceConnected": confidence_connected,
    "watershed, with markers": watershed,
    "random walker, with markers": random_walker,
}


def compare_methods(data: Path, folder: str, every: int) -> None:
    nodules = list(cropped_nodules(data, folder))[::every]
    print(f"{len(nodules)} of {folder}")
    for name, method in METHODS.items():
        dice, seconds = [], []
        for each in nodules:
            start = time.process_time()
            mask = method(each.volume, each.click)
            seconds.append(time.process_time() - start)
            dice.append(score(mask, each.truth).dice)
        print(f"  {name:28} {summary(dice)}, median {1000 * np.median(seconds):5.1f} ms")


def milliseconds(function, *arguments, **options) -> float:
    call = partial(function, *arguments, **options)
    return 1000 * min(timeit.repeat(call, timer=time.process_time, number=1, repeat=3))


def compare_with_crops(data: Path) -> None:
    print(f"Whole CTs, a crop of {WIDE_CROP_MM} mm, and one of {CROP} voxels")
    for each in nodules_in_whole_scans(data):
        volume, mask = each.volume, colony("nodule", each.volume, each.click)
        middle = np.rint(ndimage.center_of_mass(each.truth))
        reports = []
        for shape in (WIDE_CROP_MM // volume.voxel_sides, CROP):
            window = Window.between(middle - shape // 2, middle + shape // 2).clipped(volume.frame)
            crop = Volume(volume.array[window.slices].copy(), volume.spacing)
            click = tuple(np.subtract(each.click, window.start).tolist())
            agreement = score(colony("nodule", crop, click), mask[window.slices]).dice
            spent = milliseconds(grow, crop, [click], preset="nodule")
            reports.append(f"agrees {agreement:.3f} in {spent:4.1f} ms")
        print(
            f"  {each.case:14} Dice {score(mask, each.truth).dice:.3f} in "
            f"{milliseconds(grow, volume, [each.click], preset='nodule'):4.1f} ms; "
            f"{'; '.join(reports)}; random walker {milliseconds(random_walker, crop, click):.0f} ms"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth crop")
    arguments = parser.parse_args()
    for folder in FOLDERS:
        compare_methods(arguments.data, folder, arguments.every)
    compare_with_crops(arguments.data)


if __name__ == "__main__":
    main()
