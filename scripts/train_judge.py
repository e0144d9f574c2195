"""Fit the weights with which the default method chooses among its candidates.

usage: python -m scripts.train_judge DATA [--rounds N]

The candidates come from the model-labelled sagittal sections and from variants of them, searched
with the packaged weights. It prints the grades with each source left out of training in turn,
and then writes the weights fitted to all.
"""

import argparse
import json
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.labelled_sections import Case, real_cases
from scripts.section_variants import cropped, elsewhere, emptied, turned
from swarmseg import LocateParameters
from swarmseg.atlas.packaged import load_atlas
from swarmseg.jobs import drain
from swarmseg.sections.default.evidence import evidence
from swarmseg.sections.default.judge import WEIGHTS_PATH, Judge, packaged_judge
from swarmseg.sections.default.method import judge_section
from swarmseg.sections.tissue import find_tissue

WORTH = {"perfect": 1.0, "good": 0.25, "error": 0.0}
SHRINKAGE = 3.0
# A doubting judge lets more searches run, and so meets more of the wrong candidates.
DOUBT = 1.5


@dataclass(frozen=True)
class Hearing:
    """The candidates of one image."""

    source: str
    kind: str
    evidence: list[dict[str, float]]
    grades: list[str]

    def best(self, judge: Judge) -> tuple[float, str]:
        return max(zip(map(judge.score, self.evidence), self.grades, strict=True))


def hear_round(data: Path, number: int) -> list[Hearing]:
    """Round 0 is the images as they are; each later one is a fresh set of variants."""
    rng = np.random.default_rng(number)
    hearings = []
    for case in real_cases(data, "sagittal", "sagittal_crops", "no_hippocampus"):
        if number == 0:
            hearings.append(hear(case, "real" if case.label else "real, none", rng))
        elif case.label:
            makers = [cropped, turned, elsewhere, emptied][: 1 if "plates" not in case.label else 4]
            made = {make.__name__: make(case, rng) for make in makers[: rng.choice([3, 3, 4])]}
            hearings += [hear(variant, kind, rng) for kind, variant in made.items() if variant]
    return [hearing for hearing in hearings if hearing.grades]


def hear(case: Case, kind: str, rng: np.random.Generator) -> Hearing:
    tissue = max(find_tissue(case.section), key=lambda each: each.mask.sum())
    judge = replace(packaged_judge(), offset=packaged_judge().offset - DOUBT)
    verdict = drain(
        judge_section(case.section, tissue, load_atlas(), LocateParameters(), rng, judge)
    )
    return Hearing(
        case.source,
        kind,
        [evidence(candidate, verdict.clues) for candidate in verdict.scores],
        [case.grade(candidate.centre_lines())[0] for candidate in verdict.scores],
    )


def train_weights(hearings: list[Hearing]) -> Judge:
    """A softmax over each image's candidates and "none of them", fitted by maximum likelihood."""
    names = list(hearings[0].evidence[0])
    table = np.array([list(row.values()) for each in hearings for row in each.evidence], float)
    spread = table.std(axis=0) + 1e-9
    table = np.column_stack([(table - table.mean(axis=0)) / spread, np.ones(len(table))])
    worth = np.array([WORTH[grade] for each in hearings for grade in each.grades])
    image = np.repeat(np.arange(len(hearings)), [len(each.grades) for each in hearings])
    none_is_right = np.bincount(image, worth) == 0
    shrinkage = np.append(np.full(len(names), SHRINKAGE), 0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp((table @ weights).clip(-60, 60))
        total, right = (
            np.bincount(image, odds) + 1,
            np.bincount(image, odds * worth) + none_is_right,
        )
        slope = table.T @ (odds / total[image] - odds * worth / right[image])
        return np.log(total / right).sum() + shrinkage @ weights**2 / 2, slope + shrinkage * weights

    weights = minimize(loss, np.zeros(len(names) + 1), jac=True, method="L-BFGS-B").x[:-1] / spread
    return calibrated(
        Judge(dict(zip(names, weights.round(4).tolist(), strict=True)), 1, 0), hearings
    )


def calibrated(judge: Judge, hearings: list[Hearing]) -> Judge:
    scores, grades = zip(*(each.best(judge) for each in hearings), strict=True)
    signs = np.where(np.equal(grades, "error"), 1, -1)
    fitted = minimize(lambda p: np.logaddexp(0, signs * np.polyval(p, scores)).sum(), [1, 0])
    slope, offset = fitted.x.round(4).tolist()
    return replace(judge, slope=slope, offset=offset)


def cross_validate(hearings: list[Hearing]) -> None:
    tally = Counter()
    for source in {each.source for each in hearings}:
        judge = train_weights([each for each in hearings if each.source != source])
        tally.update((each.kind, each.best(judge)[1]) for each in hearings if each.source == source)
    for kind in ("real", "turned", "cropped"):
        print(f"{kind}, source left out:", {grade: tally[kind, grade] for grade in WORTH})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        rounds = pool.map(partial(hear_round, arguments.data), range(arguments.rounds))
        hearings = [hearing for each in rounds for hearing in each]
    cross_validate(hearings)
    WEIGHTS_PATH.write_text(json.dumps(asdict(train_weights(hearings)), indent=1) + "\n")


if __name__ == "__main__":
    main()
