"""Crops of real nodules and of normal lung, made ready to be blended into another scan."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import ndimage

from benchmarks.outlined_nodules import FOLDERS, cropped_nodules, rows_of

SHORT_MM = 8
"""A crop with less margin than this beyond its nodule's ends is continued."""


@dataclass(frozen=True, eq=False)
class Crop:
    case: str
    image: np.ndarray
    mask: np.ndarray
    """The nodule, or in normal lung a ball that stands in for one."""
    sides: np.ndarray
    is_nodule: bool = True

    @cached_property
    def centre(self) -> np.ndarray:
        return np.argwhere(self.mask).mean(axis=0)

    @cached_property
    def diameter(self) -> float:
        return float(np.cbrt(6 * self.mask.sum() * self.sides.prod() / np.pi))

    @cached_property
    def background(self) -> float:
        lung = self.image[(self.image < -500) & ~self.mask]
        return float(np.median(lung)) if len(lung) > 50 else -800.0

    @cached_property
    def margin(self) -> int:
        """The slices that are added at each end."""
        filled = np.flatnonzero(self.mask.any(axis=(1, 2)))
        spare = min(filled[0], len(self.mask) - 1 - filled[-1])
        return max(0, int(np.ceil(SHORT_MM / self.sides[0])) - spare)

    @cached_property
    def distances(self) -> np.ndarray:
        """From the nodule in mm, over the continued crop."""
        mask = np.pad(self.mask, ((self.margin,) * 2, (0, 0), (0, 0)))
        return ndimage.distance_transform_edt(~mask, self.sides).astype(np.float32)

    @cached_property
    def _ends(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each end slice, split into what goes on beyond it and what ends with the nodule."""
        ends, width = [], int(1.3 * self.diameter / self.sides[1]) + 3
        for end in (0, -1):
            plane = self.image[end]
            under = ndimage.grey_opening(ndimage.gaussian_filter(plane, 1), width) + 25
            distances = self.distances[self.margin if end == 0 else -1 - self.margin]
            own = (plane - under) * np.interp(distances, (2.5, 4), (self.is_nodule, 0))
            ends.append((plane - own, own))
        return ends

    def continued(self, fading_mm: float) -> np.ndarray:
        """Most small crops stop at the last outlined slice, but a real nodule fades out."""
        if not self.margin:
            return self.image
        fading = np.exp(-np.arange(1, self.margin + 1) * self.sides[0] / fading_mm)[:, None, None]
        first, last = (rest + own * fading for rest, own in self._ends)
        return np.concatenate([first[::-1], self.image, last], dtype=np.float32)


def nodule_crops(data: Path) -> list[Crop]:
    """Those of patients who have no whole scan."""
    hosts = {row["case"] for row in rows_of(data / "lung" / "cases.csv")}
    return [
        Crop(
            each.case,
            np.asarray(each.volume.array, np.float32).clip(-1024, 1000),
            each.truth,
            each.volume.voxel_sides,
        )
        for folder in FOLDERS
        for each in cropped_nodules(data, folder)
        if each.case not in hosts and each.truth.any()
    ]


def normal_crops(crops: list[Crop]) -> list[Crop]:
    """From the ends of the long crops: other patients' lung, in HU that were never rounded."""
    normal = []
    for crop in crops:
        for step in (1, -1):
            mask = crop.mask[::step]
            clear = np.flatnonzero(mask.any(axis=(1, 2)))[0] - int(np.ceil(5 / crop.sides[0]))
            if clear * crop.sides[0] < 7:
                continue
            image = crop.image[::step][:clear]
            offsets = np.indices(image.shape).T - np.array(image.shape) // 2
            ball = (np.linalg.norm(offsets * crop.sides, axis=-1) < 4).T
            if np.median(image[ball]) < -500:
                normal.append(replace(crop, image=image, mask=ball, is_nodule=False))
    return normal
