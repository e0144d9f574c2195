"""Grade the fits to coronal sections, with no options given, and time them beside sagittal ones.

usage: python -m benchmarks.coronal_accuracy DATA [--seed N] [--method M] [--verbose]
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.coronal_sections import central_crop, coronal_photographs, half
from benchmarks.labelled_sections import Case, real_cases
from swarmseg import LocateParameters, locate
from swarmseg.atlas.packaged import load_atlas
from swarmseg.jobs import drain
from swarmseg.sections.pipeline import METHODS
from swarmseg.sections.results import Fit
from swarmseg.sections.tissue import find_tissue


def fitted(data: Path, method: str, seed: int) -> Iterator[tuple[str, Case, Fit]]:
    def fit(case: Case, **options) -> Fit:
        return locate(case.section, method=method, seed=seed, **options).best

    for index, case in enumerate(real_cases(data, "coronal")):
        yield "whole", case, fit(case)
        for kind, variant in (
            ("half", half(case, ("left", "right")[index % 2])),
            ("central crop", central_crop(case)),
        ):
            yield kind, variant, fit(variant)
        yield "whole, called sagittal", case, fit(case, plane="sagittal")
    for case in list(real_cases(data, "sagittal"))[::3]:
        yield "sagittal, called coronal", case, fit(case, plane="coronal")
    for number, case in coronal_photographs(data):
        atlases = [load_atlas("sagittal"), load_atlas("coronal").without(number)]
        tissue = max(find_tissue(case.section), key=lambda each: each.mask.sum())
        rng = np.random.default_rng(seed)
        job = METHODS[method](case.section, tissue, atlases, LocateParameters(), rng)
        yield "photograph" if case.label else "photograph, no hippocampus", case, drain(job)


def marks(kind: str, case: Case, fit: Fit) -> list[str]:
    # Only the right hemisphere of a photograph is drawn.
    lines = [line for line in fit.lines if kind != "photograph" or line.side != "left"]
    if not lines:
        return ["images", fit.status.value]
    grade, (first, last) = case.grade(lines)[0], (case.label or {}).get("plates", (0, 0))
    extras = {
        "coronal": fit.plane == "coronal",
        "within two plates": first - 2 <= fit.plate <= last + 2,
        "found but an error": fit.status == "found" and grade == "error",
    }
    return ["images", fit.status.value, grade, *filter(extras.get, extras)]


def median_seconds(cases: list[Case], method: str) -> float:
    times = []
    for case in cases:
        start = time.perf_counter()
        locate(case.section, method=method)
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--method", default="default", choices=list(METHODS))
    parser.add_argument("--verbose", action="store_true", help="list every image")
    arguments = parser.parse_args()
    tallies: dict[str, Counter] = {}
    for kind, case, fit in fitted(arguments.data, arguments.method, arguments.seed):
        own = marks(kind, case, fit)
        tallies.setdefault(kind, Counter()).update(own)
        if arguments.verbose:
            print(f"{kind}: {case.name}: plate {fit.plate}, {fit.confidence:.2f}, {own[1:]}")
    for kind, tally in tallies.items():
        print(f"{kind}: {dict(tally)}")
    coronal, sagittal = (
        median_seconds(list(real_cases(arguments.data, plane))[::step], arguments.method)
        for plane, step in (("coronal", 1), ("sagittal", 3))
    )
    print(f"median: {coronal:.2f} s coronal, {sagittal:.2f} s sagittal, {coronal / sagittal:.2f}×")


if __name__ == "__main__":
    main()
