"""Fit the weights with which the default method chooses among its candidates.

usage: python -m scripts.train_judge DATA PLANE [--rounds N]

The candidates come from the model-labelled sections and from variants of them, searched with the
packaged weights. It prints the grades with each source left out of training in turn, and then
writes the weights fitted to all. The coronal images are few, so their weights start from the
sagittal ones.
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

from benchmarks.coronal_sections import coronal_photographs, half, symmetric, with_sides
from benchmarks.labelled_sections import Case, real_cases
from scripts.section_variants import cropped, elsewhere, emptied, turned
from swarmseg import LocateParameters
from swarmseg.atlas.packaged import PLANES, load_atlas
from swarmseg.atlas.plates import Atlas
from swarmseg.jobs import drain
from swarmseg.sections.default.evidence import evidence
from swarmseg.sections.default.inquiry import open_inquiry
from swarmseg.sections.default.judge import Judge, packaged_judge, weights_path
from swarmseg.sections.default.planes import strongest_claim
from swarmseg.sections.default.scene import Scene
from swarmseg.sections.results import CentreLine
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


def hear_sagittal(data: Path, number: int) -> list[Hearing]:
    """Round 0 is the images as they are; each later one is a fresh set of variants."""
    rng, atlas = np.random.default_rng(number), load_atlas("sagittal")
    hearings = []
    for case in real_cases(data, "sagittal", "sagittal_crops", "no_hippocampus"):
        if number == 0:
            hearings += hear(case, "real" if case.label else "real, none", atlas, rng)
        elif case.label:
            makers = [cropped, turned, elsewhere, emptied][: 1 if "plates" not in case.label else 4]
            made = {make.__name__: make(case, rng) for make in makers[: rng.choice([3, 3, 4])]}
            for kind, variant in made.items():
                hearings += hear(variant, kind, atlas, rng) if variant else []
    return hearings


def hear_coronal(data: Path, number: int) -> list[Hearing]:
    """The same for the coronal sections, and the photographs each with its plate left out."""
    rng, atlas = np.random.default_rng(number), load_atlas("coronal")
    cases = [(case, atlas) for case in real_cases(data, "coronal")]
    for plate, case in coronal_photographs(data):
        cases.append((symmetric(case) if case.label else case, atlas.without(plate)))
    hearings = []
    for case, atlas in cases:
        if not case.label:
            hearings += hear(case, "real, none", atlas, rng) if number == 0 else []
            continue
        case = with_sides(case)
        made = {"real": case}
        if number:
            one_side = half(case, rng.choice(["left", "right"]))
            made = {
                "turned": turned(case if number % 2 else one_side, rng),
                "cropped": cropped(one_side if number % 2 else case, rng),
                "elsewhere": elsewhere(case, rng) if number % 2 else None,
            }
        for kind, variant in made.items():
            hearings += hear(variant, kind, atlas, rng) if variant else []
    return hearings


def hear(case: Case, kind: str, atlas: Atlas, rng: np.random.Generator) -> list[Hearing]:
    """One hearing for each hemisphere that is searched."""
    tissue = max(find_tissue(case.section), key=lambda each: each.mask.sum())
    judge = packaged_judge(atlas.plane)
    judge = replace(judge, offset=judge.offset - DOUBT)
    scene = Scene(case.section, None)
    first = drain(open_inquiry(scene, tissue, atlas, LocateParameters(), rng, judge))
    claim = drain(strongest_claim([first], None))
    return [
        Hearing(
            case.source,
            kind,
            [evidence(candidate, verdict.clues) for candidate in verdict.scores],
            [grade_one_side(case, candidate.centre_lines()) for candidate in verdict.scores],
        )
        for verdict in (each.verdict for each in (first, claim.twin) if each)
        if verdict.scores
    ]


def grade_one_side(case: Case, lines: tuple[CentreLine, ...]) -> str:
    """The grade against whichever hemisphere the lines lie on."""
    layers = case.label["layers"] if case.label else []
    grades = ["error"]
    for side in {part.get("side") for part in layers}:
        own = [part for part in layers if part.get("side") == side]
        grades.append(replace(case, label=case.label | {"layers": own}).grade(lines)[0])
    return max(grades, key=WORTH.get)


def train_weights(hearings: list[Hearing], prior: dict[str, float]) -> Judge:
    """A softmax over each image's candidates and "none of them", fitted by maximum likelihood.

    The weights are drawn towards `prior`.
    """
    names = list(hearings[0].evidence[0])
    table = np.array([list(row.values()) for each in hearings for row in each.evidence], float)
    spread = table.std(axis=0) + 1e-9
    table = np.column_stack([(table - table.mean(axis=0)) / spread, np.ones(len(table))])
    worth = np.array([WORTH[grade] for each in hearings for grade in each.grades])
    image = np.repeat(np.arange(len(hearings)), [len(each.grades) for each in hearings])
    none_is_right = np.bincount(image, worth) == 0
    shrinkage = np.append(np.full(len(names), SHRINKAGE), 0)
    expected = np.append([prior.get(name, 0) for name in names] * spread, 0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp((table @ weights).clip(-60, 60))
        total, right = (
            np.bincount(image, odds) + 1,
            np.bincount(image, odds * worth) + none_is_right,
        )
        slope = table.T @ (odds / total[image] - odds * worth / right[image])
        drift = weights - expected
        return np.log(total / right).sum() + shrinkage @ drift**2 / 2, slope + shrinkage * drift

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


def cross_validate(hearings: list[Hearing], prior: dict[str, float]) -> None:
    tally = Counter()
    for source in {each.source for each in hearings}:
        judge = train_weights([each for each in hearings if each.source != source], prior)
        tally.update((each.kind, each.best(judge)[1]) for each in hearings if each.source == source)
    for kind in ("real", "turned", "cropped"):
        print(f"{kind}, source left out:", {grade: tally[kind, grade] for grade in WORTH})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("plane", choices=PLANES)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    is_coronal = arguments.plane == "coronal"
    hear_round = hear_coronal if is_coronal else hear_sagittal
    prior = packaged_judge("sagittal").weights if is_coronal else {}
    with ProcessPoolExecutor() as pool:
        rounds = pool.map(partial(hear_round, arguments.data), range(arguments.rounds))
        hearings = [hearing for each in rounds for hearing in each]
    cross_validate(hearings, prior)
    text = json.dumps(asdict(train_weights(hearings, prior)), indent=1)
    weights_path(arguments.plane).write_text(text + "\n")


if __name__ == "__main__":
    main()
