"""Coronal cases: the atlas's photographs, and halves and central crops of whole sections."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.labelled_sections import Case, drawn_on
from swarmseg import Section
from swarmseg.atlas.drawings import measure_plate
from swarmseg.geometry import Box

CROP_MARGIN_UM = 500.0


def coronal_photographs(data: Path) -> Iterator[tuple[int, Case]]:
    """Each with its plate's number. Allen's anatomists drew the right hemisphere only."""
    for path in sorted((data / "mouse/atlas/coronal").glob("*.jpg")):
        number = int(path.stem.removeprefix("plate").partition("_")[0])
        yield number, drawn_on(data, path, measure_plate(path.with_suffix(".svg"), number))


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
    return Case(case.data, f"{case.name}, {side} half", Section(pixels), label)


def central_crop(case: Case) -> Case:
    """Both hippocampi, and no outline of the brain."""
    box = Box.around(_points(case)).grown(CROP_MARGIN_UM / case.label["um_per_px"])
    left, top, right, bottom = map(int, box.clipped(case.section.box))
    label = case.label | {"size": [right - left, bottom - top]}
    for kind in ("layers", "maybe"):
        label[kind] = [p | {"line": np.subtract(p["line"], [left, top, 0])} for p in label[kind]]
    section = Section(case.section.read().pixels[top:bottom, left:right])
    return replace(case, name=f"{case.name}, central crop", section=section, label=label)


def _points(case: Case, side: int = 0) -> np.ndarray:
    """Those of the labelled layers: on the left for -1, on the right for 1."""
    lines = [np.array(part["line"])[:, :2] for part in case.label["layers"]]
    middle = np.concatenate(lines)[:, 0].mean()
    return np.concatenate([line for line in lines if side * (line[:, 0].mean() - middle) >= 0])


def _medial_ends(case: Case) -> tuple[np.ndarray, np.ndarray]:
    left, right = _points(case, -1), _points(case, 1)
    return left[left[:, 0].argmax()], right[right[:, 0].argmin()]
