"""Train the network that tells cell layers from other ridges in coronal sections.

usage: python -m scripts.train_likeness DATA

It learns from variants of the model-labelled sections and of the atlas's photographs, and from
the atlas's drawings painted in imagined stains.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from sklearn.neural_network import MLPClassifier

from benchmarks.coronal_sections import coronal_photographs, symmetric
from benchmarks.labelled_sections import Case, real_cases
from scripts.painted_plates import painted_plates
from scripts.section_variants import cropped, turned
from swarmseg.geometry import resample_every, tangents, transform
from swarmseg.sections.default.likeness import (
    ACROSS,
    ALONG,
    WEIGHTS_PATH,
    ridge_places,
    surroundings,
)
from swarmseg.sections.default.ridges import DIRECTIONS, GRID_UM, RidgeMap
from swarmseg.sections.default.sampling import pixels_at
from swarmseg.sections.default.scene import Scene

LAYER_SAMPLES, OTHER_SAMPLES = 700, 900
PAINTINGS = 12
NEAR_UM = 700.0
WIDEST_TURN = np.radians(20)


class Lesson(NamedTuple):
    source: str
    samples: np.ndarray
    is_layer: np.ndarray


def lessons(data: Path) -> Iterator[Lesson]:
    rng = np.random.default_rng(0)
    photographs = [symmetric(case) for _, case in coronal_photographs(data) if case.label]
    plan = [
        (real_cases(data, "sagittal", "sagittal_crops"), [cropped, cropped]),
        (real_cases(data, "coronal"), [turned, turned, *[cropped] * 6]),
        (photographs, [turned, cropped, cropped]),
    ]
    for cases, makers in plan:
        for case in cases:
            for make in makers:
                yield from lessons_of(make(case, rng), rng)
    for case in painted_plates(data, PAINTINGS, rng):
        yield from lessons_of(case, rng)


def lessons_of(case: Case, rng: np.random.Generator) -> Iterator[Lesson]:
    """At a scale that is somewhat off, as a search's is, and in both polarities."""
    if not case.label["layers"]:
        return
    pixel_size = case.label["um_per_px"] * np.exp(rng.normal(0.04, 0.12))
    maps = Scene(case.section, None).ridges(case.section.box, pixel_size, "auto", sifted=False)
    sure, allowed = (_bands(case, maps[0], *kinds) for kinds in (["layers"], ["layers", "maybe"]))
    right = max(maps, key=lambda each: pixels_at(each.any_direction, sure[:, :2]).mean())
    for ridges in maps:
        places = ridge_places(ridges)
        directions, rows, columns = np.unravel_index(places, ridges.strength.shape)
        points = np.column_stack([columns, rows]) + 0.5
        gaps, nearest = KDTree(sure[:, :2]).query(points)
        alignment = abs(np.cos(directions * np.pi / DIRECTIONS - sure[nearest, 3]))
        is_layer = (gaps < sure[nearest, 2].clip(min=1.3)) & (alignment > np.cos(WIDEST_TURN))
        gaps, nearest = KDTree(allowed[:, :2]).query(points)
        is_other = (gaps > allowed[nearest, 2] + 2) | (ridges is not right)
        # What misleads a search is strong, and near the layers.
        threat = is_other * ridges.strength.flat[places] * (1 + 4 * (gaps < NEAR_UM / GRID_UM))
        for answer, weights, count in (
            (True, is_layer * float(ridges is right), LAYER_SAMPLES),
            (False, threat.astype(float), OTHER_SAMPLES),
        ):
            if weights.any():
                chosen = rng.choice(places, count, p=weights / weights.sum())
                yield Lesson(case.source, surroundings(ridges, chosen), np.full(count, answer))


def _bands(case: Case, ridges: RidgeMap, *kinds: str) -> np.ndarray:
    """Rows of x, y, half width and direction, in the map's pixels."""
    to_map, rows = np.linalg.inv(ridges.to_section), []
    for part in (part for kind in kinds for part in case.label[kind]):
        line = np.array(part["line"], float)
        line = np.column_stack([transform(to_map, line[:, :2] + 0.5), line[:, 2] * to_map[0, 0]])
        line = resample_every(line, 0.5)
        rows.append(np.column_stack([line, np.angle(tangents(line) @ [1, 1j])]))
    return np.concatenate(rows)


def train(lessons: list[Lesson]) -> tuple[np.ndarray, ...]:
    samples = np.concatenate([lesson.samples for lesson in lessons])
    is_layer = np.concatenate([lesson.is_layer for lesson in lessons])
    network = MLPClassifier((48, 24), batch_size=512, learning_rate_init=4e-3, random_state=0)
    grid = samples[:, : ALONG.size * ACROSS.size].reshape(-1, ALONG.size, ACROSS.size)
    rng = np.random.default_rng(0)
    for _ in range(16):
        # A ridge has no front and no left.
        for axis in (1, 2):
            flipped = rng.random(len(grid)) < 0.5
            grid[flipped] = np.flip(grid[flipped], axis)
        network.partial_fit(samples, is_layer, classes=[False, True])
    layers = zip(network.coefs_, network.intercepts_, strict=True)
    return tuple(array.astype(np.float32) for layer in layers for array in layer)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    np.savez(WEIGHTS_PATH, *train(list(lessons(Path(sys.argv[1])))))
