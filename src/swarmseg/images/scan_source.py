"""The identity of a 3D input, which every result carries."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from swarmseg.images.volume import Volume

_DIGESTED_SIDE = 128


@dataclass(frozen=True)
class ScanSource:
    """Which scan a result belongs to. Nothing in it comes from a header's text."""

    name: str
    path: Path | None
    shape: tuple[int, ...]
    digest: str
    """A fingerprint of an even sample of the voxels."""

    @classmethod
    def of(cls, volume: Volume) -> Self:
        sample = volume.sample(_DIGESTED_SIDE)
        digest = hashlib.sha256(str(volume.shape).encode() + sample.tobytes())
        return cls(volume.name, volume.path, volume.shape, digest.hexdigest()[:32])
