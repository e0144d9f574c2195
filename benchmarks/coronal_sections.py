"""Coronal cases: the atlas's photographs, and halves and central crops of whole sections."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import ndimage

from benchmarks.labelled_sections import PHOTOGRAPH_UM, Case, drawn_on
from swarmseg import Section
from swarmseg.atlas.drawings import measure_plate
from swarmseg.atlas.midline import to_midline
from swarmseg.atlas.plates import MIRROR
from swarmseg.geometry import Box, affine, transform

CROP_MARGIN_UM = 500.0


def coronal_photographs(data: Path) -> Iterator[tuple[int, Case]]:
    """Each with its plate's number. Allen's anatomists drew the right hemisphere only."""
    for path in sorted((data / "mouse/atlas/coronal").glob("*.jpg")):
        number = int(path.stem.removeprefix("plate").partition("_")[0])
        yield number, drawn_on(data, path, measure_plate(path.with_suffix(".svg"), number))


def symmetric(case: Case) -> Case:
    """A photograph whose left hemisphere is the mirror image of its right one, labels and all."""
    drawn = measure_plate(case.data / "mouse/atlas/coronal" / f"{Path(case.name).stem}.svg", 0)
    to_upright = to_midline(drawn) @ affine(
        np.eye(2) * PHOTOGRAPH_UM, target=[PHOTOGRAPH_UM / 2] * 2
    )
    mirror = np.linalg.inv(to_upright) @ MIRROR @ to_upright
    pixels = case.section.read().pixels.mean(axis=-1)
    grid = np.moveaxis(np.indices(pixels.shape)[::-1], 0, -1)
    sources = np.where(transform(to_upright, grid)[..., :1] < 0, transform(mirror, grid), grid)
    pixels = ndimage.map_coordinates(
        pixels, np.moveaxis(sources, -1, 0)[::-1], order=1, mode="nearest"
    )
    label = dict(case.label)
    for kind in ("layers", "maybe"):
        lines = [
            np.column_stack([transform(mirror, p["line"][:, :2]), p["line"][:, 2]])
            for p in label[kind]
        ]
        label[kind] = label[kind] + [
            p | {"line": line} for p, line in zip(label[kind], lines, strict=True)
        ]
    return replace(case, section=Section(pixels), label=label)


def with_sides(case: Case) -> Case:
    """Each labelled layer with its `side`, which stays with it when the image is turned."""
    middle = _points(case)[:, 0].mean()
    layers = [
        part | {"side": "left" if np.mean(part["line"], axis=0)[0] < middle else "right"}
        for part in case.label["layers"]
    ]
    return replace(case, label=case.label | {"layers": layers})


def half(case: Case, side: str) -> Case:
    """Cut at the midline, with the other hemisphere replaced by the empty slide."""
    pixels = case.section.read().pixels.copy()
    left, right = _medial_ends(case)
    # The midline runs at right angles to the line between the two hippocampi.
    across = _points(case, 1).mean(axis=0) - _points(case, -1).mean(axis=0)
    across *= 1 if side == "right" else -1

    def is_kept(points: np.ndarray) -> np.ndarray:
        return (points - (left + right) / 2) @ across > 0

    grid = np.moveaxis(np.indices(pixels.shape[:2])[::-1], 0, -1)
    pixels[~is_kept(grid)] = np.median(pixels[:, [0, -1]], axis=(0, 1))
    layers = [p for p in case.label["layers"] if is_kept(np.mean(p["line"], axis=0)[:2])]
    label = case.label | {"layers": layers}
    return replace(case, section=Section(pixels), label=label)


def central_crop(case: Case) -> Case:
    """Both hippocampi, and no outline of the brain."""
    box = Box.around(_points(case)).grown(CROP_MARGIN_UM / case.label["um_per_px"])
    left, top, right, bottom = map(int, box.clipped(case.section.box))
    label = case.label | {"size": [right - left, bottom - top]}
    for kind in ("layers", "maybe"):
        label[kind] = [p | {"line": np.subtract(p["line"], [left, top, 0])} for p in label[kind]]
    section = Section(case.section.read().pixels[top:bottom, left:right])
    return replace(case, section=section, label=label)


def _points(case: Case, side: int = 0) -> np.ndarray:
    """Those of the labelled layers: on the left for -1, on the right for 1."""
    lines = [np.array(part["line"])[:, :2] for part in case.label["layers"]]
    middle = np.concatenate(lines)[:, 0].mean()
    return np.concatenate([line for line in lines if side * (line[:, 0].mean() - middle) >= 0])


def _medial_ends(case: Case) -> tuple[np.ndarray, np.ndarray]:
    left, right = _points(case, -1), _points(case, 1)
    return left[left[:, 0].argmax()], right[right[:, 0].argmin()]
