"""Rebuild the packaged atlas from Allen's drawings.

usage: python scripts/build_atlas.py FOLDER

FOLDER holds the sagittal drawings as plateNN_<image id>.svg, numbered from lateral to medial.
"""

import sys
from pathlib import Path

from swarmseg.atlas.drawings import measure_plate
from swarmseg.atlas.files import write_atlas
from swarmseg.atlas.packaged import packaged_path
from swarmseg.atlas.plates import Atlas

CREDIT = (
    "Measured from the Allen Reference Atlas, Mouse Brain, by the Allen Institute for Brain "
    "Science. Allen's terms apply: non-commercial use, with citation."
)


def main(folder: Path) -> None:
    drawings = sorted(folder.glob("plate*.svg"))
    if not drawings:
        sys.exit(f"{folder} holds no plate*.svg")
    plates = tuple(
        measure_plate(path, int(path.stem.removeprefix("plate").partition("_")[0]))
        for path in drawings
    )
    atlas = Atlas("The Allen sagittal atlas", "sagittal", plates)
    write_atlas(atlas, packaged_path(atlas.plane), CREDIT)


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
