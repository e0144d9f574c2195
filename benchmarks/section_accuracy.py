"""Grade both methods on the real sections, with no options given.

usage: python -m benchmarks.section_accuracy DATA [--seeds N] [--methods M ...] [--verbose]
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.labelled_sections import Case, photograph, real_cases
from swarmseg import LocateParameters, locate
from swarmseg.atlas.packaged import load_atlas
from swarmseg.jobs import drain
from swarmseg.sections.pipeline import METHODS
from swarmseg.sections.results import Fit
from swarmseg.sections.tissue import find_tissue


@dataclass(frozen=True)
class Outcome:
    name: str
    has_hippocampus: bool
    status: str
    grade: str
    plate_is_near: bool | None
    """None where no plate is labelled."""
    remark: str


def outcome(case: Case, fit: Fit) -> Outcome:
    grade, reason = case.grade(fit.lines)
    near = None
    if case.label and "plates" in case.label and not case.name.startswith("sagittal_crops"):
        first, last = case.label["plates"]
        near = fit.plate is not None and first - 1 <= fit.plate <= last + 1
    remark = f"confidence {fit.confidence:.2f}, plate {fit.plate}, {reason}"
    return Outcome(case.name, case.label is not None, fit.status, grade, near, remark)


def on_real_sections(data: Path, method: str, seed: int) -> list[Outcome]:
    cases = real_cases(data, "sagittal", "sagittal_crops", "no_hippocampus")
    return [outcome(case, locate(case.section, method=method, seed=seed).best) for case in cases]


def on_photographs(data: Path, method: str, seed: int) -> list[Outcome]:
    """Each with its own plate left out of the atlas."""
    outcomes = []
    for plate in load_atlas().plates:
        case, atlas = photograph(data, plate), load_atlas().without(plate.number)
        tissue, rng = find_tissue(case.section)[0], np.random.default_rng(seed)
        atlases = [atlas, load_atlas("coronal")]
        job = METHODS[method](case.section, tissue, atlases, LocateParameters(), rng)
        outcomes.append(outcome(case, drain(job)))
    return outcomes


def tally(outcomes: list[Outcome]) -> Counter:
    counts = Counter()
    for each in outcomes:
        found = each.status == "found"
        if each.has_hippocampus:
            counts.update(
                {
                    "sections": 1,
                    "perfect or good": int(each.grade != "error"),
                    "perfect": int(each.grade == "perfect"),
                    "found": int(found),
                    "found but an error": int(found and each.grade == "error"),
                    "whole": int(each.plate_is_near is not None),
                    "plate within one": int(bool(each.plate_is_near)),
                }
            )
        else:
            counts.update({"without hippocampus": 1, "of those found": int(found)})
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--methods", nargs="+", default=list(METHODS))
    parser.add_argument("--verbose", action="store_true", help="list what is not perfect")
    arguments = parser.parse_args()
    runs = product(arguments.methods, (on_real_sections, on_photographs), range(arguments.seeds))
    with ProcessPoolExecutor() as pool:
        futures = {
            f"{method}, {run.__name__}, seed {seed}": pool.submit(run, arguments.data, method, seed)
            for method, run, seed in runs
        }
        for title, future in futures.items():
            print(f"{title}: {dict(tally(future.result()))}", flush=True)
            for each in future.result() if arguments.verbose else ():
                if (each.grade, each.status) != ("perfect", "found") or each.plate_is_near is False:
                    print(f"  {each.grade} {each.status} {each.name}: {each.remark}")


if __name__ == "__main__":
    main()
