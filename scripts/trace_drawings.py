"""Trace a band in the Allen atlas's drawings, as tracings for `swarmseg train`.

python scripts/trace_drawings.py DRAWINGS piriform.geojson --id 284 --name PIR2 --plates 64 80 2
"""

import argparse
from pathlib import Path

import numpy as np
from scipy import ndimage

from swarmseg.atlas.centre_lines import centre_line
from swarmseg.atlas.drawings import measure_plate, paint, read_drawing
from swarmseg.atlas.midline import to_midline, upright
from swarmseg.atlas.packaged import PLANES
from swarmseg.atlas.tracings import Stroke, Tracing
from swarmseg.geometry import Box, resample, transform
from swarmseg.study.tracings import write_tracings

GRID_UM = 10.0
CLICKS = 20


def traced(path: Path, number: int, structure: list[int], name: str, plane: str) -> Tracing:
    """The structure's largest piece, inside the outline of the whole section. A pixel is 1 µm."""
    shapes = [shape for shape in read_drawing(path) if shape[0] in structure]
    if not shapes:
        raise SystemExit(f"plate {number} has no structure {structure}")
    box = Box.around(np.concatenate([ring for _, rings in shapes for ring in rings])).grown(100)
    pieces, _ = ndimage.label(ndimage.binary_closing(paint(shapes, box, GRID_UM), iterations=2))
    line = centre_line(pieces == np.bincount(pieces.ravel())[1:].argmax() + 1) * GRID_UM
    print(f"plate {number}: {2 * np.median(line[:, 2]):.0f} µm wide")
    plate = measure_plate(path, number)
    points, outline = resample(line[:, :2], CLICKS) + box[:2], plate.outline
    if plane == "coronal":
        points, outline = transform(to_midline(plate), points), upright(plate).doubled.outline
    return Tracing(f"plate {number}", (Stroke(name, points),), 1.0, outline, plane)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drawings", type=Path, help="the folder of plateNNN_*.svg")
    parser.add_argument("out", type=Path)
    parser.add_argument(
        "--id", type=int, nargs="+", required=True, help="the structure's id in the ontology"
    )
    parser.add_argument("--name", required=True)
    parser.add_argument(
        "--plates", type=int, nargs=3, metavar=("FIRST", "LAST", "STEP"), required=True
    )
    parser.add_argument("--plane", choices=PLANES, default="coronal")
    given = parser.parse_args()
    first, last, step = given.plates
    drawn = {int(path.name[5:].split("_")[0]): path for path in given.drawings.glob("plate*.svg")}
    paths = {number: drawn[number] for number in range(first, last + 1, step)}
    write_tracings(
        [traced(path, n, given.id, given.name, given.plane) for n, path in paths.items()], given.out
    )


if __name__ == "__main__":
    main()
