"""Train a hippocampus atlas on a study's Perfect fits, and fit it to other brains.

python benchmarks/own_hippocampus.py DATA FOLDER [--method published]

The grader stands in for the user who grades the study. FOLDER keeps the studies and the atlases.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from labelled_sections import Case, real_cases

import swarmseg
from swarmseg.study.grades import Grade

TRAINED_ON = {"sagittal": ("brainmaps",), "coronal": ("allen",)}
"""How the names of each study's files begin."""
FITTED = {
    "sagittal": ("sagittal", "sagittal_crops", "no_hippocampus", "coronal"),
    "coronal": ("coronal", "no_hippocampus"),
}


def graded_study(cases: list[Case], folder: Path) -> Path:
    by_name = {Path(case.name).name: case for case in cases}
    swarmseg.locate_all([case.section.source.path for case in cases], folder, workers=1)
    study = swarmseg.Study(folder)
    for entry in study.listing().entries:
        if by_name[entry.name].grade(study.load(entry.name).lines)[0] == "perfect":
            study.grade(entry, "grader", Grade.PERFECT)
    return folder


def group_of(case: Case) -> str:
    """Lateral of plate 8 the layers have other shapes, of which the study has too few."""
    is_lateral = case.label and min(case.label.get("plates") or [8]) < 8
    return "lateral" if is_lateral else case.name.split("/")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--method", default="default")
    parser.add_argument("--only", default="", help="fit the files whose path begins so")
    given = parser.parse_args()
    for plane in TRAINED_ON:
        cases = list(real_cases(given.data, *FITTED[plane]))
        seen = tuple(f"{plane}/{start}" for start in TRAINED_ON[plane])
        study = graded_study([e for e in cases if e.name.startswith(seen)], given.folder / plane)
        atlas = given.folder / f"{plane}.json"
        print(swarmseg.train_atlas(study, atlas))
        tallies: dict[str, Counter[str]] = defaultdict(Counter)
        for case in (each for each in cases if not each.name.startswith(seen)):
            if not case.name.startswith(given.only):
                continue
            fit = swarmseg.locate(case.section, atlas=atlas, method=given.method).best
            grade, reason = case.grade(fit.lines)
            print(f"{case.name}: {fit.status.value} {fit.confidence:.2f}, {grade}: {reason}")
            tallies[group_of(case)][f"{fit.status.value} {grade}"] += 1
        for group, tally in tallies.items():
            print(plane, group, dict(sorted(tally.items())))


if __name__ == "__main__":
    main()
