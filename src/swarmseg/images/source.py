"""The identity of an input, which every result carries."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from swarmseg.images.levels import Level
from swarmseg.images.zarr_folders import chunk_files

_BLOCK_BYTES = 2**16
_MOST_BLOCKS = 2**10
_WINDOW = 512


@dataclass(frozen=True)
class Source:
    """Which image a result belongs to."""

    name: str
    path: Path | None
    """Absolute. None for an array."""
    size: tuple[int, int]
    """Width and height in pixels."""
    digest: str
    """A fingerprint of the content. Of a big image, only a sample goes into it."""
    pixel_size: float | None
    """In µm, if it is known."""


def file_digest(path: Path) -> str:
    """A hash of a file's length and of all its bytes, or of 64 MiB spread evenly through it.

    Of a Zarr folder, it is a hash of its chunks' names and of as many of their bytes.
    """
    if not path.is_dir():
        return _sampled_digest(path, _MOST_BLOCKS)
    names = list(chunk_files(path))
    digest = hashlib.sha256("\n".join(names).encode(errors="surrogateescape"))
    sample = _spread(len(names), 1, _MOST_BLOCKS)
    for index in sample:
        digest.update(_sampled_digest(path / names[index], _MOST_BLOCKS // len(sample)).encode())
    return digest.hexdigest()[:32]


def pixel_digest(level: Level) -> str:
    """A hash of an image's shape and of all its pixels, or of 16 windows spread over it."""
    digest = hashlib.sha256(str(level.shape).encode())
    for top in _spread(level.shape[0], _WINDOW, 4):
        for left in _spread(level.shape[1], _WINDOW, 4):
            digest.update(level[top : top + _WINDOW, left : left + _WINDOW].tobytes())
    return digest.hexdigest()[:32]


def _sampled_digest(path: Path, most_blocks: int) -> str:
    length = path.stat().st_size
    digest = hashlib.sha256(str(length).encode())
    with path.open("rb") as file:
        for start in _spread(length, _BLOCK_BYTES, most_blocks):
            file.seek(start)
            digest.update(file.read(_BLOCK_BYTES))
    return digest.hexdigest()[:32]


def _spread(length: int, piece: int, most: int) -> list[int]:
    """The starts of pieces that cover a length, or of `most` pieces if it would take more."""
    count = min(most, -(-length // piece))
    return np.linspace(0, max(0, length - piece), count).astype(np.int64).tolist()
