"""Lung nodule detection: lung masks, sensitivity, slice thickness and kernel, time and memory.

usage: python -m benchmarks.nodule_detection DATA [--only lungs|froc|speed] [--cache FOLDER]

`froc` trains a classifier for each of five folds, without that fold's whole scans and without the
patients whose crops are then blended into them. False positives are counted in the scans as they
are, with nothing blended in.
"""

import argparse
import resource
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from benchmarks.outlined_nodules import rows_of, whole_scans
from scripts.nodule_blending import Graft, blended, hosts
from scripts.nodule_crops import nodule_crops
from scripts.nodule_rescanning import rescanned
from scripts.train_nodule_classifier import THIN_MM, lessons, trained
from swarmseg import Volume, find_nodules, read_volume
from swarmseg.images.grids import on_grid_of
from swarmseg.jobs import drain
from swarmseg.lung.chest import survey_chest
from swarmseg.lung.classifier import Classifier
from swarmseg.lung.findings import list_findings
from swarmseg.lung.froc import Froc, Mark, ScoredScan, froc
from swarmseg.lung.grids import labels_on
from swarmseg.lung.parameters import NoduleParameters
from swarmseg.lung.pipeline import search_job
from swarmseg.lung.simulated import simulated_chest

FOLDS = 5
AS_SCANNED = "as scanned"
CONDITIONS = {
    AS_SCANNED: {},
    "3 mm slices": {"slice_mm": 3.0},
    "sharp and noisy": {"sharpening": 1.5, "noise_hu": 60},
    "0.6 mm slices, interpolated": {"slice_mm": 0.6, "noise_hu": 40},
}
REAL = "real"
MANNERS = {"blended": {}, "blended onto a vessel": {"opacity": 1, "on_vessel": True}}
SIZES = {"all": (0, np.inf), "under 4 mm": (0, 4), "4 to 8 mm": (4, 8), "over 8 mm": (8, np.inf)}


@dataclass(frozen=True)
class Trial:
    fold: int
    condition: str
    kind: str
    scan: Volume
    marks: tuple[Mark, ...]
    is_complete: bool


def folds(data: Path) -> dict[str, int]:
    """Of every patient. Each fold has one of the fully annotated scans."""
    scanned = [row["case"] for row in rows_of(data / "lung" / "cases.csv")]
    cropped = sorted({crop.case for crop in nodule_crops(data)})
    return {case: number % FOLDS for number, case in enumerate(scanned + cropped)}


def trials(data: Path, fold_of: dict[str, int]) -> Iterator[Trial]:
    crops = nodule_crops(data)
    for number, host in enumerate(hosts(data)):
        rng, fold = np.random.default_rng([1000, number]), fold_of[host.case]
        images = [(REAL, host.scan.array, host.marks)]
        own = [crop for crop in crops if fold_of[crop.case] == fold]
        for kind, manner in MANNERS.items() if host.is_complete else ():
            image, placed = blended(host, [Graft(crop, **manner) for crop in own], rng)
            images.append((kind, image, tuple(mark for _, mark in placed)))
        for condition, changes in CONDITIONS.items():
            if changes.get("slice_mm", 3) < THIN_MM < host.scan.voxel_sides[0]:
                continue
            for kind, image, marks in images[: None if condition == AS_SCANNED else 2]:
                scan = rescanned(image, host.scan, rng, **changes)
                yield Trial(fold, condition, kind, scan, marks, host.is_complete and kind == REAL)


def judged(trial: Trial, classifier: Classifier) -> tuple[ScoredScan, ScoredScan]:
    """The findings as `find_nodules` lists them, and all the candidates."""
    found = drain(search_job(trial.scan))
    probabilities, parameters = classifier.probabilities(found.features), NoduleParameters()
    listed = drain(
        list_findings(trial.scan, found.chest, found.candidates, probabilities, parameters, 0)
    )
    centres, likeliest = [each.centre for each in listed], [each.probability for each in listed]
    return (
        ScoredScan(centres, likeliest, trial.marks, trial.is_complete),
        ScoredScan(found.centres, probabilities, trial.marks, trial.is_complete),
    )


def sensitivity(data: Path, cache: Path | None) -> None:
    fold_of, taught = folds(data), list(lessons(data, cache))
    classifiers = [
        trained(taught, {case for case in fold_of if fold_of[case] == fold})
        for fold in range(FOLDS)
    ]
    results = defaultdict(list)
    for trial in trials(data, fold_of):
        results[trial.condition, trial.kind].append(judged(trial, classifiers[trial.fold]))
    for (condition, kind), pairs in results.items():
        findings, candidates = zip(*pairs, strict=True)
        real = froc(listed for listed, _ in results[condition, REAL])
        found, nested = froc(findings).nodules, froc(candidates).nodules
        print(f"{condition}, {kind}: candidates on {np.isfinite(nested).sum()} of {len(nested)}")
        if kind == REAL:
            print("  candidates:", [len(each.probabilities) for each in candidates])
            print("  findings:", [len(each.probabilities) for each in findings])
            print(f"  false findings a scan: {len(real.false) / real.scans:.1f}")
            print(f"  false above one half: {np.sum(real.false > 0.5) / real.scans:.1f}")
            print(f"  all: {in_words(real) if len(real.nodules) else 'no nodule'}")
            continue
        sizes = np.array([mark.diameter_mm for each in findings for mark in each.marks])
        for name, (least, most) in SIZES.items():
            nodules = found[(sizes >= least) & (sizes < most)]
            print(f"  {name}: {in_words(replace(real, nodules=nodules))}")
        # The nodule preset has seen these crops, and its outlines place and merge the findings.
        nested[nested < NoduleParameters().least_probability] = -np.inf
        print(f"  all, without outlines: {in_words(replace(real, nodules=nested))}")


def in_words(curve: Froc) -> str:
    points = (
        f"{curve.found_at(rate)} ({curve.sensitivity_at(rate):.0%}) at {rate}"
        for rate in (1, 2, 4, 8)
    )
    return f"of {len(curve.nodules)}, {', '.join(points)}; CPM {curve.cpm:.2f}"


def lung_masks(data: Path) -> None:
    for case, scan, outlines in whole_scans(data):
        chest = drain(survey_chest(scan))
        lungs, words = labels_on(scan, chest.placed(chest.lungs)) > 0, []
        if (path := data / "lung" / "lung_masks" / f"{case}.nii.gz").exists():
            truth = np.isin(on_grid_of(scan, read_volume(path)), (3, 4))
            words.append(f"Dice {2 * (lungs & truth).sum() / (lungs.sum() + truth.sum()):.3f}")
        if outlines.any():
            words.append(f"{lungs[outlines].mean():.1%} of the nodules' voxels inside")
        print(f"{case}: {', '.join(words)}")


def seconds(work: Callable[[], object]) -> str:
    cpu, clock = time.process_time(), time.perf_counter()
    work()
    return f"{time.perf_counter() - clock:.2f} s ({time.process_time() - cpu:.2f} s of CPU)"


def timed(path: Path, slices: int | None) -> str:
    """In a process of its own, so that the peak of memory is this scan's."""
    find_nodules(simulated_chest()[0])
    scan = read_volume(path)
    if slices:
        thickness = scan.shape[0] * scan.voxel_sides[0] / slices
        scan = rescanned(scan.array, scan, np.random.default_rng(0), slice_mm=thickness)
    ours = seconds(lambda: find_nodules(scan))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    image = sitk.GetImageFromArray(scan.array)
    image.SetSpacing(scan.spacing[::-1])
    peer = seconds(lambda: sitk.SmoothingRecursiveGaussian(image, 1.0))
    return f"{scan.shape[0]} slices: {ours}, peak {peak:.2f} GiB; SimpleITK's Gaussian {peer}"


def speed(data: Path) -> None:
    for case, slices in (("0001", None), ("0002", None), ("0002", 500)):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            path = data / "lung" / "scans" / f"LIDC-IDRI-{case}.nii.gz"
            print(pool.submit(timed, path, slices).result())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("lungs", "froc", "speed"))
    parser.add_argument("--cache", type=Path, help="that of scripts.train_nodule_classifier")
    arguments = parser.parse_args()
    if arguments.only in (None, "speed"):
        speed(arguments.data)
    if arguments.only in (None, "lungs"):
        lung_masks(arguments.data)
    if arguments.only in (None, "froc"):
        sensitivity(arguments.data, arguments.cache)


if __name__ == "__main__":
    main()
