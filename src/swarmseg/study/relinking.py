"""Find a study's images again, by their content, after they were moved or renamed."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from swarmseg.errors import InputError
from swarmseg.images.source import Source, file_digest
from swarmseg.jobs import Job, Progress, within
from swarmseg.study.folder import Study
from swarmseg.study.names import files_under, is_image, names_under
from swarmseg.study.nesting import no_results, refuse_a_part


class Relinking(NamedTuple):
    """Both go by the records' names."""

    relinked: dict[str, Path]
    """Where each image lies now."""
    missing: dict[str, Path]
    """Where each image was last seen."""


def relink_job(study: Study, folders: Iterable[str | os.PathLike[str]]) -> Job[Relinking]:
    """Search folders for the images that are gone, or no longer the ones that were fitted.

    Files with the old name are tried first. A record is only ever pointed to the same content.
    """
    roots = [Path(os.path.normpath(Path(folder).expanduser().absolute())) for folder in folders]
    for root in (study.folder, *roots):
        if not root.is_dir():
            raise InputError(f"{root}: there is no such folder")
    refuse_a_part(study.folder)
    digest_of = cache(_digest)
    lost = yield from within(0, 0.3, _lost(study, digest_of))
    missing = {name: source.path for name, source in lost.items() if source.path}
    old_names = {path.name.casefold() for path in missing.values()}
    namesakes: defaultdict[str, list[Path]] = defaultdict(list)
    for root in roots if lost else ():
        for path in files_under(root):
            yield Progress("Listing the folders", 0.3)
            if is_image(path) or path.name.casefold() in old_names:
                namesakes[path.name.casefold()].append(path)

    relinked: dict[str, Path] = {}

    def relink(name: str, path: Path) -> None:
        study.point_to(name, path)
        relinked[name] = path
        del missing[name]

    renamed: defaultdict[str | None, list[str]] = defaultdict(list)
    for index, (name, old) in enumerate(list(missing.items())):
        for path in _likeliest_first(namesakes[old.name.casefold()], old):
            yield Progress("Comparing files of the same name", 0.3 + 0.4 * index / len(lost))
            if digest_of(path) == lost[name].digest:
                relink(name, path)
                break
        else:
            renamed[lost[name].digest].append(name)
    files = [path for paths in namesakes.values() for path in paths]
    for index, path in enumerate(files):
        if not missing:
            break
        yield Progress("Comparing the other files", 0.7 + 0.3 * index / len(files))
        for name in renamed.pop(digest_of(path), ()):
            relink(name, path)
    return Relinking(dict(sorted(relinked.items())), missing)


def _lost(study: Study, digest_of: Callable[[Path], str | None]) -> Job[dict[str, Source]]:
    names, lost = names_under(study.folder), {}
    if not names:
        raise no_results(study.folder)
    for index, name in enumerate(names):
        yield Progress("Checking the study's images", index / len(names))
        with suppress(InputError):  # A damaged record, or someone else's GeoJSON.
            source = study.source(name)
            if source.path and digest_of(source.path) != source.digest:
                lost[name] = source
    return lost


def _likeliest_first(paths: list[Path], old: Path) -> list[Path]:
    """Every mouse may have an `s1.jpg`, so the folders above it count too."""

    def differences(path: Path) -> list[bool]:
        return [ours != theirs for ours, theirs in zip_longest(old.parts[::-1], path.parts[::-1])]

    return sorted(paths, key=differences)


def _digest(path: Path) -> str | None:
    try:
        return file_digest(path)
    except OSError:
        return None
