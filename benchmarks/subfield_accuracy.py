"""Dice of the outlined subfields, after an automatic fit.

usage: python -m benchmarks.subfield_accuracy DATA
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from benchmarks.labelled_sections import PHOTOGRAPH_UM, Case, photograph, real_cases
from swarmseg import LocateParameters, locate
from swarmseg.atlas.drawings import LAYERS, read_drawing
from swarmseg.atlas.packaged import load_atlas
from swarmseg.atlas.plates import Atlas
from swarmseg.geometry import Box, resample_every
from swarmseg.images.section import Patch
from swarmseg.jobs import drain
from swarmseg.sections.pipeline import METHODS
from swarmseg.sections.polygons import pixels_in
from swarmseg.sections.results import Fit, Subfield
from swarmseg.sections.subfields.outlining import atlas_pixel_size, outline, surroundings
from swarmseg.sections.tissue import find_tissue

GRID_UM = 5.0


def subfields_of(case: Case, fit: Fit, atlas: Atlas) -> list[Subfield]:
    if not fit.lines:
        return []
    um_per_px = atlas_pixel_size(fit, atlas)
    around = surroundings(case.section, fit, um_per_px)
    stain = Patch(around.pixels.mean(axis=-1), around.box)
    bands, _ = outline(stain, case.section.box, fit, atlas, um_per_px)
    return [subfield for band in bands for subfield in band.subfields()]


def fit_with(case: Case, atlas: Atlas) -> Fit:
    tissue, rng = find_tissue(case.section)[0], np.random.default_rng(0)
    return drain(METHODS["default"](case.section, tissue, [atlas], LocateParameters(), rng))


def dice(found: np.ndarray, true: np.ndarray) -> float:
    return 2 * (found & true).sum() / (found.sum() + true.sum())


def painted(rings: list[np.ndarray], box: Box, um_per_px: float) -> np.ndarray:
    shape = round(box.height * um_per_px / GRID_UM), round(box.width * um_per_px / GRID_UM)
    return np.any([np.zeros(shape, bool), *(pixels_in([ring], box, shape) for ring in rings)], 0)


def against_drawings(data: Path) -> Iterator[tuple[str, str, float]]:
    """Plates 7 to 18, each left out of the atlas. A part that the fit misses counts against it."""
    drawings = sorted((data / "mouse/atlas/sagittal").glob("*.svg"))
    for number in range(7, 19):
        case, atlas = photograph(data, load_atlas().plate(number)), load_atlas().without(number)
        subfields = subfields_of(case, fit_with(case, atlas), atlas)
        drawing = read_drawing(drawings[number - 1])
        for structure, name in (LAYERS["SP"] | LAYERS["SG"]).items():
            drawn = [
                ring / PHOTOGRAPH_UM for id, rings in drawing if id == structure for ring in rings
            ]
            found = [subfield.outline for subfield in subfields if subfield.name == name]
            if drawn:
                box = Box.around(np.concatenate(drawn + found))
                masks = (painted(rings, box, PHOTOGRAPH_UM) for rings in (found, drawn))
                yield f"plate {number}", name, dice(*masks)


def against_labels(cases: Iterable[Case], **options: str) -> Iterator[tuple[str, str, float]]:
    """The model-labelled bands. What is labelled `maybe` counts neither way."""
    for case in cases:
        subfields = subfields_of(case, locate(case.section, **options).best, load_atlas())
        box, um_per_px = case.section.box, case.label["um_per_px"]
        for layer, names in LAYERS.items():
            rings = [subfield.outline for subfield in subfields if subfield.name in names.values()]
            found = painted(rings, box, um_per_px)
            sure, maybe = (
                _band(case.label[kind], layer, box, found.shape) for kind in ("layers", "maybe")
            )
            if sure.any():
                yield case.name, layer, dice(found & (sure | ~maybe), sure)


def _band(parts: list[dict], layer: str, box: Box, shape: tuple[int, int]) -> np.ndarray:
    """The pixels within the labelled half width of the nearest point of a line."""
    band, side = np.zeros(shape, bool), box.width / shape[1]
    lines = [
        resample_every(np.array(part["line"], float), side)
        for part in parts
        if part["name"] == layer
    ]
    if lines:
        points = np.concatenate(lines)
        centres = (np.moveaxis(np.indices(shape)[::-1], 0, -1) + 0.5) * side - 0.5
        distance, nearest = KDTree(points[:, :2]).query(
            centres, distance_upper_bound=points[:, 2].max()
        )
        band = distance <= np.append(points[:, 2], 0)[nearest]
    return band


def means(scores: Iterator[tuple[str, str, float]]) -> dict[str, float]:
    by_name = defaultdict(list)
    for _, name, value in scores:
        by_name[name].append(value)
    return {name: float(np.mean(values)) for name, values in by_name.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for title, scores in (
        ("Allen's drawings", against_drawings(data)),
        ("The crops' labels", against_labels(real_cases(data, "sagittal_crops"))),
        ("The whole sections' labels", against_labels(real_cases(data, "sagittal"))),
    ):
        print(f"{title}:", ", ".join(f"{name} {mean:.3f}" for name, mean in means(scores).items()))


if __name__ == "__main__":
    main()
