"""What each feature's time is set against. Run as a script, it prints a peer's seconds.

It imports nothing of the project's, so that its whole process can be set against a command.
"""

import sys
import time
from pathlib import Path


def _decode(path, shrink=1):
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None
    start = time.perf_counter()
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        with Image.open(file) as image:
            image.draft("RGB", (image.width // shrink, image.height // shrink))
            image.load()
    return time.perf_counter() - start


def _filter(path, click=()):
    import SimpleITK as sitk

    start = time.perf_counter()
    image = sitk.ReadImage(path)
    if click:
        sitk.ConfidenceConnected(image, [[int(index) for index in click[::-1]]], multiplier=2.5)
    else:
        sitk.SmoothingRecursiveGaussian(image, 1.0)
    return time.perf_counter() - start


PEERS = {
    "Pillow's decode at 1/8 size": lambda path: _decode(path, 8),
    "Pillow's decode": _decode,
    "SimpleITK's ConfidenceConnected": lambda path, *click: _filter(path, click),
    "SimpleITK's Gaussian": _filter,
}

if __name__ == "__main__":
    name, path, *rest = sys.argv[1:]
    print(PEERS[name](Path(path), *rest))
