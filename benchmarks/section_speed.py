"""Time `locate` through the API and the command line, beside Pillow's decode at 1/8 size.

usage: python -m benchmarks.section_speed DATA
"""

import argparse
import os
import subprocess
import sys
import tempfile
import timeit
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from swarmseg import locate, read_section

REPEATS = 5


def enlarge(source: Path, target: Path) -> None:
    """Write a section as a grainy JPEG of 105 megapixels and about 35 MB."""
    pixels = np.array(Image.open(source).resize((15000, 7000), Image.Resampling.BICUBIC))
    rng = np.random.default_rng(0)
    for band in np.array_split(pixels, 50):
        band[:] = (band + 8 * rng.standard_normal((*band.shape[:2], 1), np.float32)).clip(0, 255)
    Image.fromarray(pixels).save(target, quality=90)


def decode_an_eighth(path: Path) -> None:
    with Image.open(path) as image:
        image.draft("RGB", (image.width // 8, image.height // 8))
        image.load()


def fastest(function) -> float:
    function()
    return min(timeit.repeat(function, number=1, repeat=REPEATS))


def command_line(path: Path, out: Path) -> tuple[float, float]:
    """The seconds and peak megabytes of the whole process."""
    peaks = []

    def run() -> None:
        command = [
            sys.executable,
            "-m",
            "swarmseg",
            "locate",
            path,
            "--out",
            tempfile.mkdtemp(dir=out),
        ]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            peaks.append(os.wait4(process.pid, 0)[2].ru_maxrss / 1024)

    return fastest(run), peaks[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    mouse = parser.parse_args().data / "mouse"
    Image.MAX_IMAGE_PIXELS = None
    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder, "enlarged.jpg")
        # In a process of its own, so that its memory is not counted as the command's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(enlarge, mouse / "sagittal/allen_ish_Prox1.jpg", large).result()
        paths = [
            large,
            mouse / "sagittal/allen_ish_Prox1.jpg",
            mouse / "sagittal_crops/allen_ish_Dsp.png",
            sorted((mouse / "no_hippocampus").iterdir())[0],
        ]
        whole = [command_line(path, Path(folder)) for path in paths]
        for path, (seconds, megabytes) in zip(paths, whole, strict=True):
            api = fastest(lambda path=path: locate(read_section(path)))
            decode = fastest(lambda path=path: decode_an_eighth(path))
            print(
                f"{path.name} ({path.stat().st_size / 1e6:.1f} MB): API {api:.2f} s, "
                f"Pillow {decode:.2f} s ({api / decode:.1f}×), "
                f"command {seconds:.2f} s and {megabytes:.0f} MB"
            )


if __name__ == "__main__":
    main()
