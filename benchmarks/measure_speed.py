"""Time measuring a 105-megapixel JPEG, beside one full decode of it by Pillow.

The command is compared with a process that does nothing but that decode. Runs alternate, and the
fastest of each counts.

usage: python -m benchmarks.measure_speed DATA
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from PIL import Image

import swarmseg
from benchmarks.section_speed import REPEATS, enlarge

PIXEL_SIZE = 1.05
DECODE = (
    "import sys; from PIL import Image; Image.MAX_IMAGE_PIXELS = None; "
    "Image.open(sys.argv[1]).load()"
)


def decode(path: Path) -> None:
    with Image.open(path) as image:
        image.load()


def run(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def timed(function) -> tuple[float, float]:
    """The seconds on the clock and on the CPU, those of child processes included."""
    start, cpu = time.perf_counter(), sum(os.times()[:4])
    function()
    return time.perf_counter() - start, sum(os.times()[:4]) - cpu


def compare(title: str, measure, peer, study: Path) -> None:
    pairs = []
    for _ in range(REPEATS + 1):
        shutil.rmtree(study / "measuring/sections", ignore_errors=True)
        pairs.append([*timed(measure), *timed(peer)])
    own, own_cpu, theirs, their_cpu = map(min, zip(*pairs[1:], strict=True))
    print(
        f"{title}: {own:.2f} s, decode {theirs:.2f} s ({own / theirs:.2f}×); "
        f"CPU {own_cpu:.2f} s, decode {their_cpu:.2f} s ({own_cpu / their_cpu:.2f}×)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    source = parser.parse_args().data / "mouse/sagittal/allen_ish_Prox1.jpg"
    Image.MAX_IMAGE_PIXELS = None
    with tempfile.TemporaryDirectory() as folder:
        large, study = Path(folder, "enlarged.jpg"), Path(folder, "study")
        with ProcessPoolExecutor(1) as pool:
            pool.submit(enlarge, source, large).result()
        print(f"{large.stat().st_size / 1e6:.1f} MB: {swarmseg.locate_all(large, study)}")

        def through_the_api() -> None:
            assert swarmseg.measure(study, pixel_size=PIXEL_SIZE).measured

        compare("API", through_the_api, lambda: decode(large), study)
        compare(
            "Command",
            lambda: run("-m", "swarmseg", "measure", study),
            lambda: run("-c", DECODE, large),
            study,
        )


if __name__ == "__main__":
    main()
