"""Sensitivity against false positives a scan, by the rules of LUNA16."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from swarmseg.geometry import Array

RATES = (0.125, 0.25, 0.5, 1, 2, 4, 8)
UNKNOWN_DIAMETER_MM = 10.0


@dataclass(frozen=True)
class Mark:
    """An annotation, in patient coordinates (LPS)."""

    x_mm: float
    y_mm: float
    z_mm: float
    diameter_mm: float = UNKNOWN_DIAMETER_MM
    counts: bool = True
    """If not, it is no nodule to be found, but a finding on it is not false either."""


@dataclass(frozen=True, eq=False)
class ScoredScan:
    centres: ArrayLike
    """Of the findings, in patient coordinates, shape (n, 3)."""
    probabilities: ArrayLike
    marks: Sequence[Mark]
    is_complete: bool = True
    """Whether every nodule is marked. False positives are only counted if so."""


@dataclass(frozen=True, eq=False)
class Froc:
    nodules: Array
    """For each nodule, the highest probability of a finding on it, or −inf."""
    false: Array
    """The probabilities of the false findings, the highest first."""
    scans: int
    """How many scans the false findings come from."""

    def found_at(self, rate: float) -> int:
        """The nodules found at so many false positives a scan."""
        allowed = int(rate * self.scans)
        cut = self.false[allowed] if allowed < len(self.false) else -np.inf
        return int(np.count_nonzero(self.nodules > cut))

    def sensitivity_at(self, rate: float) -> float:
        return self.found_at(rate) / len(self.nodules) if len(self.nodules) else np.nan

    @property
    def cpm(self) -> float:
        """The mean sensitivity at the seven `RATES`."""
        return float(np.mean([self.sensitivity_at(rate) for rate in RATES]))

    def curve(self) -> tuple[Array, Array, Array]:
        """Each threshold from the highest, its false positives a scan, and its sensitivity."""
        scores = np.concatenate([self.nodules, self.false])
        thresholds = np.unique(scores[np.isfinite(scores)])[::-1]
        false, found = (
            len(each) - np.searchsorted(np.sort(each), thresholds)
            for each in (self.false, self.nodules)
        )
        return thresholds, false / max(self.scans, 1), found / max(len(self.nodules), 1)


def hits(centres: ArrayLike, marks: Sequence[Mark]) -> Array:
    """Whether each centre lies within each mark's radius, shape (centres, marks)."""
    balls = np.reshape([(m.x_mm, m.y_mm, m.z_mm, m.diameter_mm / 2) for m in marks], (-1, 4))
    return np.linalg.norm(np.reshape(centres, (-1, 1, 3)) - balls[:, :3], axis=2) <= balls[:, 3]


def froc(scans: Iterable[ScoredScan]) -> Froc:
    nodules, false, complete = [], [], 0
    for scan in scans:
        on_marks, scores = hits(scan.centres, scan.marks), np.asarray(scan.probabilities, float)
        for mark, is_on in zip(scan.marks, on_marks.T, strict=True):
            if mark.counts:
                nodules.append(scores[is_on].max(initial=-np.inf))
        if scan.is_complete:
            complete += 1
            false += scores[~on_marks.any(axis=1)].tolist()
    return Froc(np.array(nodules), np.sort(false)[::-1], complete)
