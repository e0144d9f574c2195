"""Allen's coronal drawings painted in stains that do not exist, to train on.

The few real stains would teach a network only themselves. Here the fibre tracts, the ventricles
and the pia take any shade, and may outshine the cell layers.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import ndimage

from benchmarks.labelled_sections import Case
from swarmseg import Section
from swarmseg.atlas.drawings import LAYERS, measure_plate, paint, read_drawing
from swarmseg.geometry import Box

PAINTED_UM = 10.0
PLATES = range(66, 91, 2)
FIBRE_TRACTS, VENTRICLES, HIPPOCAMPUS = 1009, 73, 1080


def painted_plates(data: Path, each: int, rng: np.random.Generator) -> Iterator[Case]:
    """`each` paintings of the hippocampus and its surroundings on every other plate."""
    (root,) = json.loads((data / "mouse/atlas/structure_graph_1.json").read_bytes())["msg"]
    ancestors = dict(_ancestors(root, set()))
    for number in PLATES:
        (path,) = (data / "mouse/atlas/coronal").glob(f"plate{number:03}_*.svg")
        curves = measure_plate(path, number).main_curves
        box = Box.around(np.concatenate([curve.points for curve in curves])).grown(1000)
        painted = paint(read_drawing(path), box, PAINTED_UM)
        ids, regions = np.unique(painted, return_inverse=True)
        lines = [np.column_stack([c.points - box[:2], c.half_widths]) / PAINTED_UM for c in curves]
        layers = [
            {"name": curve.layer, "line": line - [0.5, 0.5, 0]}
            for curve, line in zip(curves, lines, strict=True)
        ]
        label = {
            "size": painted.shape[::-1],
            "um_per_px": PAINTED_UM,
            "layers": layers,
            "maybe": [],
        }
        lineages = [ancestors.get(id, {VENTRICLES}) for id in ids]
        for _ in range(each):
            yield Case(data, "painted_plate", Section(_stained(regions, lineages, rng)), label)


def _ancestors(node: dict, above: set[int]) -> Iterator[tuple[int, set[int]]]:
    yield node["id"], above | {node["id"]}
    for child in node["children"]:
        yield from _ancestors(child, above | {node["id"]})


def _stained(regions: np.ndarray, lineages: list[set[int]], rng: np.random.Generator) -> np.ndarray:
    """The neuropil of the hippocampus is about 0, and its cell layers about 1."""
    fibres, glass, grey = rng.uniform(-0.7, 2.5), rng.uniform(-3, 4), rng.uniform(0, 1)
    cells = {id for subfields in LAYERS.values() for id in subfields}

    def shade(lineage: set[int]) -> float:
        if lineage & cells:
            return rng.uniform(0.5, 1.4)
        if FIBRE_TRACTS in lineage:
            return fibres + rng.normal(0, 0.2)
        if VENTRICLES in lineage:
            return glass
        return rng.normal(0, 0.15) + grey * (HIPPOCAMPUS not in lineage)

    def where(structure: int) -> np.ndarray:
        return np.array([structure in lineage for lineage in lineages])[regions]

    pixels = np.array(list(map(shade, lineages)), np.float32)[regions]
    for body in (where(HIPPOCAMPUS), ~where(VENTRICLES)):
        pia = ndimage.binary_dilation(body, iterations=rng.integers(1, 5)) & ~body
        pixels[pia] += rng.choice([0, rng.uniform(0, 3)])
    pixels = ndimage.gaussian_filter(pixels, rng.uniform(1, 2.5))
    for grain in (1, 3, 15):
        noise = ndimage.gaussian_filter(rng.standard_normal(pixels.shape, np.float32), grain)
        pixels += noise * rng.uniform(0.02, 0.18) / noise.std()
    return pixels
