"""Pair each scan with its mask."""

import glob
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from swarmseg.errors import InputError
from swarmseg.images.volume_reading import VOLUME_SUFFIXES
from swarmseg.study.scans.finding import absolute, stem_of


@dataclass(frozen=True)
class Pairing:
    """From a file, a folder of files named as the scans, or a pattern: {name}, {folder}, *."""

    role: str
    given: Path

    def masks_among(self, scans: list[Path]) -> set[str]:
        """The real paths of all that it could stand for, also where the scan is missing."""
        if self._is_pattern:
            folders = {scan.parent for scan in scans}
            return {os.path.realpath(p) for folder in folders for p in self._matches(folder, "*")}
        given = absolute(self.given)
        return {os.path.realpath(scan) for scan in scans if scan.is_relative_to(given)} | {
            os.path.realpath(given)
        }

    def paired(self, scans: Mapping[Path, str]) -> dict[Path, Path | InputError]:
        """Each scan's mask, or why it has none."""
        if not self._is_pattern and not absolute(self.given).is_dir():
            if len(scans) > 1:
                raise InputError(
                    f"one {self.role} cannot serve {len(scans)} scans: give a folder of files "
                    "named as the scans, or a pattern such as '{folder}/{name}_mask.nii.gz'"
                )
            return dict.fromkeys(scans, absolute(self.given))
        found = {scan: self._choices(scan, name) for scan, name in scans.items()}
        uses = Counter(mask for masks in found.values() for mask in masks)
        return {scan: self._only(masks, uses) for scan, masks in found.items()}

    @property
    def _is_pattern(self) -> bool:
        return "{name}" in str(self.given) or "{folder}" in str(self.given)

    def _matches(self, folder: Path, name: str) -> list[Path]:
        pattern = glob.escape(str(self.given.expanduser())).replace("[*]", "*")
        pattern = pattern.replace("{name}", name).replace("{folder}", glob.escape(str(folder)))
        return [absolute(Path(each)) for each in sorted(glob.glob(pattern))]  # noqa: PTH207

    def _choices(self, scan: Path, name: str) -> list[Path]:
        stem = scan.name if scan.is_dir() else stem_of(scan.name)
        if self._is_pattern:
            text = str(self.given).replace("{name}", stem).replace("{folder}", str(scan.parent))
            return self._matches(scan.parent, glob.escape(stem)) or [absolute(Path(text))]
        for each in (name, stem):
            paths = [absolute(self.given) / f"{each}{suffix}" for suffix in VOLUME_SUFFIXES]
            if found := list(filter(os.path.exists, paths)):
                return found
        return [absolute(self.given) / f"{name}.nii.gz"]

    def _only(self, masks: list[Path], uses: Counter[Path]) -> Path | InputError:
        if len(masks) > 1:
            return InputError(f"both {masks[0].name} and {masks[1].name} could be its {self.role}")
        if not os.path.exists(masks[0]):  # noqa: PTH110 (never raises)
            return InputError(f"it has no {self.role}: there is no {masks[0]}")
        if uses[masks[0]] > 1:
            return InputError(f"{masks[0]} would be the {self.role} of {uses[masks[0]]} scans")
        return masks[0]
