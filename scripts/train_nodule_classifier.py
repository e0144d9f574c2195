"""Train the packaged nodule classifier: blend crops into whole scans, and search them.

usage: python -m scripts.train_nodule_classifier DATA [--cache FOLDER]

`benchmarks.nodule_detection` repeats this training with scans and patients left out.
"""

import argparse
import pickle
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from scripts.nodule_blending import KEPT_MM, Graft, Host, blended, hosts
from scripts.nodule_crops import Crop, nodule_crops, normal_crops
from scripts.nodule_rescanning import rescanned
from swarmseg.jobs import drain
from swarmseg.lung.classifier import PACKAGED, Classifier
from swarmseg.lung.training import Examples, examples_job, fit_job

THIN_MM = 1.5
NORMALS_A_NODULE = 0.15
SPECK_MM = 3.5
"""A nodule that was shrunk to this looks like the specks that readers do not count."""
WIDE_MM = 8
"""So much of a crop keeps the vessels that lead to its nodule."""


@dataclass(frozen=True)
class Variant:
    is_shrunk: bool = False
    kept_mm: float = KEPT_MM


@dataclass(frozen=True)
class Lesson:
    host: str
    cases: tuple[str, ...]
    """The patient of each of the examples' marks."""
    examples: Examples

    def without(self, cases: Collection[str]) -> Examples:
        """Nothing is learned from these patients' crops, neither for nor against."""
        marks = [
            replace(mark, diameter_mm=mark.diameter_mm + 8, counts=False)
            if case in cases
            else replace(mark, counts=mark.counts and mark.diameter_mm > SPECK_MM)
            for mark, case in zip(self.examples.marks, self.cases, strict=True)
        ]
        return replace(self.examples, marks=tuple(marks))


def remembered[Value](cache: Path | None, name: str, compute: Callable[[], Value]) -> Value:
    if cache is None:
        return compute()
    path = cache / f"{name}.pickle"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(compute()))
    return pickle.loads(path.read_bytes())


def lessons(data: Path, cache: Path | None = None) -> Iterator[Lesson]:
    crops = nodule_crops(data)
    normal = normal_crops(crops)
    shuffled = [crops[index] for index in np.random.default_rng(0).permutation(len(crops))]
    for_thin = cycle(crop for crop in shuffled if crop.sides[0] <= 2)
    for_thick = cycle(shuffled)
    deep = cycle(crop for crop in shuffled if not crop.margin)
    shallow = cycle(crop for crop in shuffled if crop.margin and crop.sides[0] <= 2)
    for number, host in enumerate(hosts(data)):
        plain, shrunk, wide = Variant(), Variant(is_shrunk=True), Variant(kept_mm=WIDE_MM)
        if host.scan.voxel_sides[0] < THIN_MM:
            plan = [(plain, [(for_thin, 170)])] * 9
        else:
            # Thin slices are common, but only one scan has them, so the others are also shrunk.
            plan = [(plain, [(for_thick, 170)])] * 4 + [(shrunk, [(for_thin, 85)])] * 3
        plan += [(wide, [(deep, 60), (shallow, 40)])] * 2
        for index, (variant, draws) in enumerate(plan):
            rng = np.random.default_rng([number, index])
            chosen = [crop for source, count in draws for crop in islice(source, count)]
            normals = rng.permutation(len(normal))[: int(NORMALS_A_NODULE * len(chosen))]
            teach = partial(_varied, host, chosen + [normal[i] for i in normals], variant, rng)
            yield Lesson(host.case, *remembered(cache, f"lesson-{host.case}-{index}", teach))


def _varied(
    host: Host, crops: Sequence[Crop], variant: Variant, rng: np.random.Generator
) -> tuple[tuple[str, ...], Examples]:
    """One host at another size, thickness, sharpness, noise and depth of breath."""
    if variant.is_shrunk:
        height, width = rng.uniform(1.2, 1.6) / host.scan.voxel_sides[0], rng.uniform(0.72, 0.9)
    else:
        height, width = rng.uniform(0.75, 1.2), rng.uniform(0.88, 1.22)
    host = host.stretched((height, *width * rng.uniform(0.94, 1.06, 2)))
    image, placed = blended(host, [_graft(crop, variant.kept_mm, rng) for crop in crops], rng)
    scan = rescanned(
        image,
        host.scan,
        rng,
        sharpening=rng.choice([0, 0, 0.7, 1.5]),
        noise_hu=8 + rng.choice([10, 30, 70]) * rng.random(),
        haze_hu=rng.uniform(-50, 70),
    )
    cases = (host.case,) * len(host.marks) + tuple(crop.case for crop, _ in placed)
    # Normal lung has no mark, so whatever nests on it or on its seam is taught to be false.
    marks = [m if crop.is_nodule else replace(m, diameter_mm=-3) for crop, m in placed]
    # Where not every nodule is marked, the few that may hide are outweighed by two more patients.
    return cases, drain(examples_job(scan, [*host.marks, *marks]))


def _graft(crop: Crop, kept_mm: float, rng: np.random.Generator) -> Graft:
    """A crop's own vessels end at its seam, so half of the nodules get the host's instead."""
    if not crop.is_nodule or kept_mm > KEPT_MM or rng.random() < 0.5:
        return Graft(crop, _zoom(crop, rng), kept_mm=kept_mm)
    opacity = rng.uniform(0.5, 0.9) if rng.random() < 0.2 else 1
    return Graft(crop, _zoom(crop, rng), opacity, on_vessel=rng.random() < 0.45)


def _zoom(crop: Crop, rng: np.random.Generator) -> float:
    """Large nodules are often shrunk: only their crops show a small one's surroundings in 3D."""
    if 8 < crop.diameter < 18 and rng.random() < 0.4:
        return max(0.42, rng.uniform(4.5, 8) / crop.diameter)
    return rng.uniform(0.8, 1.3)


def trained(taught: Sequence[Lesson], left_out: Collection[str] = ()) -> Classifier:
    """Without these patients' scans and crops."""
    return drain(fit_job([each.without(left_out) for each in taught if each.host not in left_out]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="keeps the searches; empty it after a change")
    arguments = parser.parse_args()
    trained(list(lessons(arguments.data, arguments.cache))).save(PACKAGED)


if __name__ == "__main__":
    main()
