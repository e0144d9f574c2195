"""Which files are a study's images, and the name under which each one's results are filed."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import count, takewhile
from pathlib import Path

from swarmseg.errors import InputError
from swarmseg.images.reading import SECTION_SUFFIXES
from swarmseg.images.source import Source
from swarmseg.images.zarr_folders import is_zarr
from swarmseg.study.entries import name_order
from swarmseg.study.geojson import read_geojson, read_header, reading_record, source_of
from swarmseg.study.nesting import is_in_another_study, is_study

RECORD_SUFFIX = ".geojson"
OVERLAY_SUFFIX = ".overlay.png"
HEAT_MAP = "clusters.png"


def find_images(inputs: Iterable[Path]) -> dict[Path, str]:
    """The files given and the images under the folders given, each once, with its name.

    That is its file name. Files that share one keep their folders, from where the inputs part.
    """
    inputs = [Path(os.path.normpath(path.expanduser().absolute())) for path in inputs]
    unique: dict[str, Path] = {}
    for given in inputs:
        for path in _images_under(given) if _holds_images(given) else [given]:
            unique.setdefault(os.path.realpath(path), path)
    roots = [(path if _holds_images(path) else path.parent).parts for path in inputs]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*roots, strict=False))))
    # Results may be copied to a file system that ignores case.
    uses = Counter(path.name.casefold() for path in unique.values())
    return {
        path: _as_name(path.parts[shared:]) if uses[path.name.casefold()] > 1 else path.name
        for path in unique.values()
    }


def files_under(
    folder: Path, on_error: Callable[[OSError], object] | None = None
) -> Iterator[Path]:
    """In order, without what is hidden. A folder that cannot be listed goes to `on_error`.

    A Zarr folder counts as one file.
    """
    if is_zarr(folder):
        yield folder
        return
    for parent, folders, files in os.walk(folder, onerror=on_error):
        stores = [name for name in folders if is_zarr(Path(parent, name))]
        folders[:] = sorted(name for name in {*folders} - {*stores} if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(files + stores) if name[0] != ".")


def is_image(path: Path) -> bool:
    """The pictures that a study holds are none, nor is a heat map that was set aside."""
    is_heat_map = re.sub(r" \(yours \d+\)", "", path.name) == HEAT_MAP and is_study(path.parent)
    is_drawn = is_heat_map or path.name.endswith(OVERLAY_SUFFIX)
    return (path.name.lower().endswith(SECTION_SUFFIXES) or is_zarr(path)) and not is_drawn


def names_under(folder: Path) -> list[str]:
    """The names of a study's records, in order. Other studies in its folder are left out."""
    names = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if not (
                name.startswith(".") or is_study(Path(parent, name)) or is_zarr(Path(parent, name))
            )
        ]
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        names += [
            prefix + name.removesuffix(RECORD_SUFFIX)
            for name in files
            if name.endswith(RECORD_SUFFIX) and not name.startswith("._")  # macOS's sidecars.
        ]
    return sorted(names, key=name_order)


def free_name(folder: Path, name: str, path: Path | None, digest: str | None = None) -> str:
    """`name`, unless that would overwrite another image's result or a file that is not ours.

    Then the image's folders are put before it one by one or, failing that, a number after it.
    """
    return next(
        candidate
        for candidate in _candidates(name, path)
        if not is_in_another_study(folder, candidate)
        and _may_replace(folder / f"{candidate}{RECORD_SUFFIX}", path, digest)
    )


def read_source(record: Path) -> Source:
    header = read_header(record)
    with reading_record(record):
        return source_of(header, record)


def is_damaged(record: Path) -> bool:
    """Whether it is a record of ours that was cut off or garbled, as by a copy that failed."""
    try:
        read_geojson(record)
    except InputError as error:
        # One that is locked, or of a newer format, is not damaged.
        if isinstance(error.__cause__, KeyError | TypeError | ValueError):
            content = record.read_bytes()
            return b'"swarmseg"' in content[:64] or not content.strip(b"\0")
    return False


def plain_name(name: str) -> str:
    """A layer's or an array's name, without what cannot be in a file name on every system."""
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name) or "section"


def _holds_images(path: Path) -> bool:
    return path.is_dir() and not is_zarr(path)


def _images_under(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    return filter(is_image, files_under(folder, refuse))


def _as_name(parts: tuple[str, ...]) -> str:
    return "/".join([*map(plain_name, parts[:-1]), parts[-1]])


def _candidates(name: str, path: Path | None) -> Iterator[str]:
    yield name
    parts = Path(os.path.normpath(path)).parts[1:] if path else ()
    for depth in range(name.count("/") + 2, len(parts) + 1):
        yield _as_name(parts[-depth:])
    for number in count(2):
        yield f"{name} ({number})"
        yield f"{Path(name).name} ({number})"  # Its folder may be another study.


def _may_replace(record: Path, path: Path | None, digest: str | None) -> bool:
    if not record.exists():
        return True
    try:
        source = read_source(record)
    except InputError:
        return is_damaged(record)
    is_same_file = path and source.path and path.resolve() == source.path.resolve()
    return bool(is_same_file) or source.digest == digest
