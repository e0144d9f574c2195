"""The LIDC-IDRI nodules of the data folder, with their radiologists' outlines."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import ndimage

from swarmseg import read_volume
from swarmseg.images.volume import Volume
from swarmseg.images.window import Voxel, as_voxel

FOLDERS = ("nodule_crops", "small_nodule_crops")


@dataclass(frozen=True)
class Nodule:
    case: str
    volume: Volume
    truth: np.ndarray
    """What two readers or more outlined."""
    click: Voxel


def rows_of(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def outlined(image: Path, votes: Path) -> tuple[Volume, np.ndarray]:
    return read_volume(image), np.asarray(read_volume(votes).array) >= 2


def cropped_nodules(data: Path, name: str) -> Iterator[Nodule]:
    folder = data / "lung" / name
    for row in rows_of(folder / "index.csv"):
        volume, truth = outlined(folder / "images" / row["file"], folder / "votes" / row["file"])
        yield Nodule(row["case"], volume, truth, tuple(int(row[f"click_{axis}"]) for axis in "zyx"))


def whole_scans(data: Path) -> Iterator[tuple[str, Volume, np.ndarray]]:
    for row in rows_of(data / "lung" / "cases.csv"):
        name = f"{row['case']}.nii.gz"
        yield row["case"], *outlined(data / "lung/scans" / name, data / "lung/reader_votes" / name)


def nodules_in_whole_scans(data: Path) -> Iterator[Nodule]:
    """Each outlined object, with a click at a random voxel of its deeper half."""
    rng = np.random.default_rng(0)
    for case, volume, outlines in whole_scans(data):
        labels, _ = ndimage.label(outlines, np.ones((3, 3, 3)))
        for label, box in enumerate(ndimage.find_objects(labels), 1):
            depth = ndimage.distance_transform_edt(np.pad(labels[box] == label, 1), volume.spacing)
            click = rng.choice(np.argwhere(depth >= depth.max() / 2)) - 1
            yield Nodule(case, volume, labels == label, as_voxel(click + [s.start for s in box]))


def summary(dice: list[float]) -> str:
    under = np.mean(np.less(dice, 0.5))
    return f"mean Dice {np.mean(dice):.3f}, median {np.median(dice):.3f}, {under:5.1%} under 0.5"
