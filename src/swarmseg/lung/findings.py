"""From a candidate or a click to a finding, outlined on the scan's own voxels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from swarmseg.colony.growing import grow
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.volume import Volume
from swarmseg.images.window import Window, as_voxel
from swarmseg.jobs import Job, Progress
from swarmseg.lung import grids
from swarmseg.lung.candidates import Candidate
from swarmseg.lung.chest import Chest
from swarmseg.lung.parameters import NoduleParameters
from swarmseg.lung.results import Finding

_SOLID_HU = -300
_LARGE_MM = 9
"""A larger nodule's anthill may sit on one lobe of it, so its outline gives the centre."""
_MOST_SWELLING = 3.0
"""An outline with so many times the diameter of the candidate has left it."""
_SAME_MM = 3


def finding_at(volume: Volume, click: ArrayLike, *, seed: int = 0) -> Finding:
    """The nodule at a voxel (z, y, x), for one that the search missed. Its probability is 1."""
    growth = grow(volume, click, preset="nodule", seed=seed)
    if not growth.window_labels.any():
        raise InputError("no nodule could be outlined there: click nearer to its middle")
    return _finding(volume, np.argwhere(growth.window_labels) + growth.window.start, 1.0)


def list_findings(
    scan: Volume,
    chest: Chest,
    candidates: Sequence[Candidate],
    probabilities: Array,
    parameters: NoduleParameters,
    seed: int,
) -> Job[tuple[Finding, ...]]:
    """The likeliest first. A candidate on a likelier finding is part of that one."""
    findings: list[Finding] = []
    likely = np.count_nonzero(probabilities >= parameters.least_probability)
    for rank, index in enumerate(np.argsort(-probabilities, kind="stable")[:likely]):
        if len(findings) == parameters.most_findings:
            break
        yield Progress("Outlining the findings", rank / likely)
        candidate = candidates[index]
        centre = chest.image.to_patient(candidate.centre)
        if not any(_covers(other, scan, centre) for other in findings):
            finding = _outlined(scan, chest, candidate, float(probabilities[index]), seed)
            if not any(_covers(other, scan, np.array(finding.centre)) for other in findings):
                findings.append(finding)
    return tuple(findings)


def _outlined(
    scan: Volume, chest: Chest, candidate: Candidate, probability: float, seed: int
) -> Finding:
    """By a colony of the nodule preset, or by the candidate's own if that one strays."""
    centre = chest.image.to_patient(candidate.centre)
    anthill = _voxels(scan, centre)[0]
    growth = grow(scan, [anthill], preset="nodule", seed=seed)
    voxels = np.argwhere(growth.window_labels) + growth.window.start
    diameter = _diameter(len(voxels) * scan.voxel_sides.prod())
    if len(voxels) and diameter < _MOST_SWELLING * _diameter(len(candidate.voxels)):
        finding = _finding(scan, voxels, probability, None if diameter > _LARGE_MM else centre)
        if _covers(finding, scan, centre):
            return finding
    return _finding(scan, _territory(scan, chest, candidate, anthill), probability, centre)


def _territory(scan: Volume, chest: Chest, candidate: Candidate, anthill: Array) -> Array:
    """The scan's voxels whose centres lie in what the candidate's colony filled."""
    box = Window.around(_voxels(scan, chest.image.to_patient(candidate.voxels)))
    voxels = box.grown(1).clipped(scan.frame).voxels
    shape = chest.image.shape
    places = np.ravel_multi_index(_voxels(chest.image, scan.to_patient(voxels)).T, shape)
    is_filled = np.isin(places, np.ravel_multi_index(candidate.voxels.T, shape))
    return voxels[is_filled | (voxels == anthill).all(axis=1)]


def _finding(
    scan: Volume, voxels: Array, probability: float, centre: Array | None = None
) -> Finding:
    window = Window.around(voxels)
    mask = np.zeros(window.shape, bool)
    mask[*(voxels - window.start).T] = True
    values = np.fmax(scan.read(window)[mask], grids.AIR_HU)
    centre = scan.to_patient(voxels.mean(axis=0)) if centre is None else centre
    mm3 = len(voxels) * float(scan.voxel_sides.prod())
    features = {
        "volume_mm3": mm3,
        "mean_hu": float(values.mean()),
        "peak_hu": float(values.max()),
        "solid_share": float(np.mean(values > _SOLID_HU)),
    }
    x, y, z = centre.tolist()
    voxel = as_voxel(_voxels(scan, centre)[0])
    return Finding(x, y, z, voxel, _diameter(mm3), probability, features, window, mask)


def _covers(finding: Finding, scan: Volume, point: Array) -> bool:
    distance = np.linalg.norm(point - finding.centre)
    if distance < max(_SAME_MM, finding.diameter_mm / 2):
        return True
    if distance > 2 * finding.diameter_mm:
        return False
    voxel = _voxels(scan, point)[0]
    return bool(finding.window.holds(voxel) and finding.mask[*voxel - finding.window.start])


def _voxels(volume: Volume, points: Array) -> Array:
    nearest = np.floor(grids.to_voxels(volume, points) + 0.5).astype(int)
    return nearest.clip(0, np.subtract(volume.frame.shape, 1))


def _diameter(mm3: float) -> float:
    return float(np.cbrt(6 * mm3 / np.pi))
