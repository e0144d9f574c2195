"""One click on a tree of vessels in two-photon stacks: the `vessel` preset beside its peers.

usage: python -m benchmarks.vessel_clicks DATA [--clicks N]
"""

import argparse
import csv
from pathlib import Path

import tifffile
from skimage.segmentation import flood

from benchmarks.click_peers import beside, compare, random_clicks
from swarmseg.images.volume import Volume

SPACING_MM = (0.005, 0.000994, 0.000994)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--clicks", type=int, default=20)
    parser.add_argument("--without", nargs="*", default=[], help="such as published, which is slow")
    arguments = parser.parse_args()
    folder, methods = arguments.data / "vessels", beside("vessel", arguments.without)
    for row in csv.DictReader((folder / "clicks.csv").read_text().splitlines()):
        path, click = folder / row["file"], tuple(int(row[f"click_{axis}"]) for axis in "zyx")
        stack = tifffile.imread(path)
        tree = flood(tifffile.imread(path.with_stem(f"{path.stem}_label")) > 0, click)
        compare(f"{path.stem}, the given click", methods, Volume(stack), [click], tree)
        ours = {"vessel": methods["vessel"]}
        compare(f"{path.stem}, with its spacing", ours, Volume(stack, SPACING_MM), [click], tree)
        compare(path.stem, methods, Volume(stack), random_clicks(tree, arguments.clicks), tree)


if __name__ == "__main__":
    main()
