"""Rebuild the packaged atlases from Allen's drawings.

usage: python scripts/build_atlas.py FOLDER

FOLDER/sagittal and FOLDER/coronal hold the drawings as plate<number>_<image id>.svg, numbered
from lateral to medial and from anterior to posterior.
"""

import sys
from dataclasses import replace
from pathlib import Path

from swarmseg.atlas.drawings import measure_plate
from swarmseg.atlas.files import write_atlas
from swarmseg.atlas.midline import upright
from swarmseg.atlas.packaged import packaged_path
from swarmseg.atlas.plates import Atlas

CREDIT = (
    "Measured from the Allen Reference Atlas, Mouse Brain, by the Allen Institute for Brain "
    "Science. Allen's terms apply: non-commercial use, with citation."
)
# The plate from which positions count, and the step to the next in mm.
POSITIONS = {"sagittal": (21, 0.2), "coronal": (1, 0.1)}


def build(folder: Path, plane: str) -> Atlas:
    drawings = sorted((folder / plane).glob("plate*.svg"))
    if not drawings:
        sys.exit(f"{folder / plane} holds no plate*.svg")
    (origin, step), plates = POSITIONS[plane], []
    for path in drawings:
        number = int(path.stem.removeprefix("plate").partition("_")[0])
        position = round(abs(number - origin) * step, 1)
        plate = replace(measure_plate(path, number), position_mm=position)
        plates.append(upright(plate) if plane == "coronal" else plate)
    return Atlas(f"The Allen {plane} atlas", plane, tuple(plates))


def main(folder: Path) -> None:
    for plane in POSITIONS:
        write_atlas(build(folder, plane), packaged_path(plane), CREDIT)


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
