"""Zarr folders as the file system shows them, without the library's slow import."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

_HEADERS = "zarr.json", ".zattrs", ".zarray"
_CHUNK = re.compile(r"(c\.)?\d+(\.\d+)*")
_ADDITIONS = "labels", "tables"


def is_zarr(folder: Path) -> bool:
    """Whether a folder is one image, and not a folder of images."""
    return has_zarr_header(folder) or (folder.suffix.lower() == ".zarr" and folder.is_dir())


def has_zarr_header(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in _HEADERS)


def chunk_files(folder: Path) -> Iterator[str]:
    """Relative paths, in order. Labels and tables that a program adds later are left out."""
    for parent, folders, files in folder.walk():
        folders[:] = sorted(
            name for name in folders if name not in _ADDITIONS and not name.startswith(".")
        )
        prefix = "".join(f"{part}/" for part in parent.relative_to(folder).parts)
        yield from (prefix + name for name in sorted(files) if _CHUNK.fullmatch(name))
