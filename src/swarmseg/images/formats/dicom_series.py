"""Find the one series that a folder or a file stands for."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from swarmseg.errors import InputError
from swarmseg.images.blame import blaming
from swarmseg.images.formats.dicom_slices import Slice, slices_of
from swarmseg.images.formats.signatures import DICOM_START, is_dicom

_DEEPEST_FOLDER = 4
_MOST_LISTED = 12
_MOST_SCOUT_SLICES = 3
_SAME_COSINE = 1e-3
_PLANES = "sagittal", "coronal", "axial"
_NO_SCANS = ("SEG", "RTDOSE")


def series_in(folder: Path) -> list[Slice]:
    """The only scan in a folder or its subfolders. Scouts and screenshots do not count."""
    stacks = _stacks(_files(folder, _DEEPEST_FOLDER))
    if not stacks:
        raise InputError("the folder holds no DICOM images")
    stacks = [stack for stack in stacks if is_scan(stack)] or stacks
    if len(stacks) > 1:
        stacks.sort(key=len, reverse=True)
        listed = "; ".join(_in_words(stack, folder) for stack in stacks[:_MOST_LISTED])
        raise InputError(
            f"the folder holds {len(stacks)} series. To choose one, open one of its files: {listed}"
        )
    return stacks[0]


def series_of(path: Path) -> list[Slice]:
    """The slices that belong with a file, from its own folder."""
    own = slices_of(path)
    if not own:
        raise InputError("this DICOM file holds no image; open its folder")
    if len(own) > 1:
        return own
    others = (other for other in _files(path.parent, 0) if other != path)
    return _stacks([path, *others])[0]


def _files(folder: Path, depth: int) -> Iterator[Path]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        path = Path(entry.path)
        if entry.name.startswith("."):
            continue
        if entry.is_file():
            with path.open("rb") as file:
                start = file.read(DICOM_START)
            # A slice that was cut off before its signature must not pass for a stray file.
            if is_dicom(start) or (len(start) < DICOM_START and path.suffix.lower() == ".dcm"):
                yield path
        elif depth and entry.is_dir():
            yield from _files(path, depth - 1)


def _stacks(paths: Iterable[Path]) -> list[list[Slice]]:
    """Slices of one series, size and orientation, in order of appearance and without copies."""
    series: dict[object, list[list[Slice]]] = defaultdict(list)
    seen = set()
    for path in paths:
        with blaming(path):
            for one in slices_of(path):
                key = one.dataset.get("SeriesInstanceUID"), one.shape
                instance = one.dataset.get("SOPInstanceUID") or path
                identity = key, instance, one.frame, _place(one)
                if identity in seen:
                    continue
                seen.add(identity)
                stack = next((each for each in series[key] if _are_parallel(each[0], one)), [])
                if not stack:
                    series[key].append(stack)
                stack.append(one)
    return [stack for stacks in series.values() for stack in stacks]


def _place(one: Slice) -> object:
    """Careless anonymisers give all files one UID, so a copy must also lie in the same place."""
    position = one.position
    return one.number if position is None else position.tobytes()


def _are_parallel(one: Slice, other: Slice) -> bool:
    first, second = one.orientation, other.orientation
    if first is None or second is None:
        return first is second
    return bool(np.abs(first - second).max() < _SAME_COSINE)


def is_scan(stack: list[Slice]) -> bool:
    dataset = stack[0].dataset
    kinds = dataset.get("ImageType") or ()
    return (
        len(stack) > _MOST_SCOUT_SLICES
        and not any(kind in kinds for kind in ("LOCALIZER", "SCREEN SAVE"))
        and dataset.get("Modality") not in _NO_SCANS
    )


def _in_words(stack: list[Slice], folder: Path) -> str:
    """Only what the scanner sets. A description is typed in, and may hold the patient's name."""
    first, dataset = stack[0], stack[0].dataset
    words = [" ".join(str(dataset.get(key) or "") for key in ("Modality", "SeriesNumber")).strip()]
    if (orientation := first.orientation) is not None:
        words.append(_PLANES[np.abs(np.cross(orientation[:3], orientation[3:])).argmax()])
    if kernel := dataset.get("ConvolutionKernel"):
        words.append(f"kernel {kernel if isinstance(kernel, str) else kernel[0]}")
    if echo := dataset.get("EchoTime"):
        words.append(f"TE {float(echo):g} ms")
    words.append(
        f"{len(stack)} slices" + (f" of {first.thickness:g} mm" if first.thickness else "")
    )
    return f"{first.path.relative_to(folder)} ({', '.join(filter(None, words))})"
