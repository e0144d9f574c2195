"""Which files and folders are scans, and the name under which each one's results are filed."""

import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from swarmseg.errors import InputError
from swarmseg.images.formats.signatures import DICOM_START, is_dicom
from swarmseg.images.volume_reading import VOLUME_SUFFIXES
from swarmseg.study.growths import RECORD_SUFFIX
from swarmseg.study.names import plain_name
from swarmseg.study.scans.products import PRODUCTS

SCAN_SUFFIXES = (".nii", ".nii.gz", ".nrrd", ".nhdr", ".mha", ".mhd", ".mnc", ".mnc.gz")
"""What folders are searched for, beside DICOM. Pictures and TIFFs in them are seldom scans."""


def find_scans(
    inputs: Iterable[Path], masks_of: Callable[[list[Path]], set[str]] = lambda scans: set()
) -> dict[Path, str]:
    """Each scan once, with its name. `masks_of` gives the real paths of what are only masks."""
    given = [absolute(path) for path in inputs]
    unique: dict[str, Path] = {}
    for path in _without_fellow_slices(given):
        for scan in _scans_in(path, len(given) > 1) if path.is_dir() else [path]:
            if not _is_a_result(scan):
                unique.setdefault(os.path.realpath(scan), scan)
    # A skull-stripped scan that is named alone may serve as its own mask.
    masks = set() if len(given) == 1 and given[0].is_file() else masks_of(list(unique.values()))
    scans = [scan for real, scan in unique.items() if real not in masks]
    if not scans:
        raise InputError(
            f"no scans (DICOM, {' '.join(SCAN_SUFFIXES)}) in {', '.join(map(str, given))}; "
            "masks and swarmseg's own results do not count"
        )
    return _named(scans)


def absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.expanduser().absolute()))


def stem_of(name: str) -> str:
    """Without a format's suffix. Other dots stay, as those of a series' UID."""
    suffix = next((each for each in VOLUME_SUFFIXES if name.lower().endswith(each)), "")
    return name[: len(name) - len(suffix)] or name


def names_for(scan: Path) -> Iterator[str]:
    """Its plain name, and then that with more and more of its folders before it."""
    parts = [*scan.parts[1:-1], scan.name if scan.is_dir() else stem_of(scan.name)]
    for depth in range(1, len(parts) + 1):
        # A name with a dot first would hide its folder, or lead out of the results.
        yield "/".join(plain_name(part.strip(". ") or "scan") for part in parts[-depth:])


def is_dicom_file(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return is_dicom(file.read(DICOM_START))
    return False


def _named(scans: list[Path]) -> dict[Path, str]:
    """Results may be copied to a file system that ignores case."""
    choices = {scan: list(names_for(scan)) for scan in scans}
    twins = Counter(names[-1].casefold() for names in choices.values())
    for scan, names in choices.items():
        if twins[names[-1].casefold()] > 1:  # They differ only in their format.
            choices[scan] = [name + scan.name[len(stem_of(scan.name)) :] for name in names]
    uses = Counter(name.casefold() for names in choices.values() for name in names)
    return {
        scan: next((name for name in names if uses[name.casefold()] == 1), names[0])
        for scan, names in choices.items()
    }


def _scans_in(folder: Path, has_fellows: bool) -> list[Path]:
    """`data/*` gives the same scans and names as `data`."""
    found = _scans_under(folder)
    if has_fellows:
        found = _outermost(folder, found)
    if not found and any(map(is_dicom_file, filter(Path.is_file, folder.rglob("[!.]*")))):
        return [folder]  # Some archives give each slice a folder of its own.
    return found


def _scans_under(folder: Path, above: frozenset[str] = frozenset()) -> list[Path]:
    real = os.path.realpath(folder)
    if real in above:  # A link that leads back up.
        return []
    try:
        entries = sorted(each for each in folder.iterdir() if not each.name.startswith("."))
    except OSError:
        return [folder]  # It fails with the cause when it is read, and the others go on.
    others = [each for each in entries if not each.name.lower().endswith(SCAN_SUFFIXES)]
    if _holds_a_series(filter(Path.is_file, others)):
        return [folder]
    scans = []
    for entry in entries:
        if entry.is_dir():
            scans += _scans_under(entry, above | {real})
        elif entry.name.lower().endswith(SCAN_SUFFIXES) and not _is_a_result(entry):
            scans.append(entry)
    return _outermost(folder, scans) if above else scans


def _outermost(folder: Path, scans: list[Path]) -> list[Path]:
    """An archive's patient/study/series goes by the outermost folder that holds no other scan."""
    is_one_series = len(scans) == 1 and scans[0].is_dir() and not scans[0].is_symlink()
    return [folder] if is_one_series else scans


def _holds_a_series(files: Iterable[Path]) -> bool:
    """A scout, a segmentation, a report or a DICOMDIR is none."""
    from swarmseg.images.formats.dicom_series import is_scan
    from swarmseg.images.formats.dicom_slices import Slice, slices_of

    by_series: defaultdict[object, list[Slice]] = defaultdict(list)
    for path in filter(is_dicom_file, files):
        try:
            with warnings.catch_warnings(action="ignore"):  # pydicom's may quote a patient's name.
                for one in slices_of(path):
                    stack = by_series[one.dataset.get("SeriesInstanceUID")]
                    stack.append(one)
                    if is_scan(stack):
                        return True
        except Exception:  # The reader will name the fault.
            return True
    return False


def _without_fellow_slices(paths: list[Path]) -> Iterator[Path]:
    """A DICOM file stands for its series, so `*.dcm` is one scan."""
    from swarmseg.images.formats.dicom_series import series_of

    taken: set[Path] = set()
    for path in paths:
        if path in taken:
            continue
        if len(paths) > 1 and is_dicom_file(path):
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                taken |= {each.path for each in series_of(path)}
        yield path


def _is_a_result(path: Path) -> bool:
    owners = [each.record for each in PRODUCTS if path.name in each.files]
    return any(os.path.lexists(path.parent / name) for name in (*owners, path.name + RECORD_SUFFIX))
