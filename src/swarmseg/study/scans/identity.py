"""Which scan a result is of, without naming it: its path often holds its patient's name."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Self

from platformdirs import user_cache_path
from pydantic import BaseModel

from swarmseg.atomic import write_atomically
from swarmseg.images.blame import blaming
from swarmseg.images.source import file_digest
from swarmseg.study.names import files_under
from swarmseg.study.scans.finding import is_dicom_file

_DATA_FILE = re.compile(rb"^(?:ElementDataFile\s*=|data ?file:)\s*(.+?)\s*$", re.MULTILINE)


class Identity(BaseModel, frozen=True):
    place: str | None
    """A fingerprint of the scan's path."""
    content: str
    """A fingerprint of its files, or of its voxels if it has none."""

    @classmethod
    def of(cls, path: Path) -> Self:
        return cls(place=place_of(path), content=content_of(path))

    def matches(self, other: Self) -> bool:
        """A scan stays the same one when it is moved, and when it is exported anew."""
        return self.content == other.content or bool(self.place and self.place == other.place)


def fingerprint(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:32]


def place_of(path: Path) -> str:
    return fingerprint(os.fsencode(os.path.realpath(path)))


def content_of(path: Path) -> str:
    """It takes no decoding, so that checking what is done is quick."""
    with blaming(path):
        return fingerprint(*(file_digest(file).encode() for file in _files_of(path)))


def remember(identity: Identity, path: Path) -> None:
    """Note where the scan is in the user's cache, and not among results that may be passed on."""
    if recall(identity) != path:
        with suppress(OSError):  # Then the viewer asks for the scan.
            write_atomically(_note_of(identity), os.fsencode(path))


def recall(identity: Identity) -> Path | None:
    with suppress(OSError):
        return Path(os.fsdecode(_note_of(identity).read_bytes()))
    return None


def _note_of(identity: Identity) -> Path:
    return user_cache_path("swarmseg") / "scans" / fingerprint(identity.content.encode())


def _files_of(path: Path) -> list[Path]:
    if path.is_dir():
        return list(filter(is_dicom_file, files_under(path)))
    if is_dicom_file(path):
        return [path, *filter(is_dicom_file, sorted(path.parent.iterdir()))]
    if path.suffix.lower() in (".mhd", ".nhdr"):
        with path.open("rb") as header:
            names = _DATA_FILE.findall(header.read(2**16))
        return [path, *filter(Path.is_file, (path.parent / os.fsdecode(each) for each in names))]
    return [path]
