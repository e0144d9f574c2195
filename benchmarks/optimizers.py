"""Compare the optimizers on the published fitness, as tables 1 and 2 of Ugolotti et al. 2011 do.

usage: python -m benchmarks.optimizers DATA [--repeats N] [--tuning] [--picture FILE]

Needs the `benchmark` dependency group. Every third section was used for tuning, and is left out.
"""

import argparse
import contextlib
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from benchmarks.labelled_sections import Case, real_cases
from swarmseg.atlas.packaged import load_atlas
from swarmseg.jobs import drain
from swarmseg.optimize.choice import OptimizerName, optimizer_named
from swarmseg.optimize.ring import ATTRACTION, CONSTRICTION
from swarmseg.optimize.search import Problem
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.published.method import shortlist
from swarmseg.sections.tissue import find_tissue

PARTICLES, ITERATIONS = 80, 300
OURS, PAPERS, SCIPYS = "ring-swarm", "modified-swarm", "differential-evolution"
NAMES = get_args(OptimizerName)


@dataclass(frozen=True)
class Runs:
    """All runs of one optimizer on one layer."""

    curves: np.ndarray
    """The best fitness so far, shape (sections, repeats, iterations)."""
    milliseconds: float
    """The median CPU time of a run."""

    @property
    def means(self) -> np.ndarray:
        """Each section's mean result. Sections are the independent samples, repeats are not."""
        return self.curves[..., -1].mean(axis=1)

    @property
    def spread(self) -> float:
        return self.curves[..., -1].std(axis=1, ddof=1).mean()


def problems_of(cases: Iterable[Case]) -> dict[str, list[Problem]]:
    """Each layer's first template, on the labelled plate or else on the best-ranked one."""
    problems = defaultdict(list)
    for case in cases:
        plates = case.label.get("plates")
        parameters = LocateParameters(plate=sum(plates) // 2 if plates else None)
        tissues = find_tissue(case.section, None)
        tissue = max(tissues, key=lambda each: each.box.width * each.box.height)
        rng = np.random.default_rng(0)
        candidates = drain(shortlist(case.section, tissue, load_atlas("sagittal"), parameters, rng))
        for candidate in candidates[:1]:
            firsts = {each.template.layer: each for each in reversed(candidate.energies)}
            for layer, energy in firsts.items():
                problems[layer].append(energy.problem)
    return problems


def own_curve(name: OptimizerName, problem: Problem, rng: np.random.Generator) -> list[float]:
    flights = optimizer_named(name)(problem, rng, particles=PARTICLES, iterations=ITERATIONS)
    return [flight.best_fitness[0] for flight in flights]


def pyswarms_curve(problem: Problem, rng: np.random.Generator) -> np.ndarray:
    """Its global-best swarm, with our swarm's constants, first positions and rule at the bounds."""
    from pyswarms.single import GlobalBestPSO  # Even the import writes report.log.

    np.random.seed(rng.integers(2**32))  # noqa: NPY002
    pull = CONSTRICTION * ATTRACTION
    swarm = GlobalBestPSO(
        PARTICLES,
        problem.low.shape[1],
        {"w": CONSTRICTION, "c1": pull, "c2": pull},
        bounds=(problem.low[0], problem.high[0]),
        bh_strategy="nearest",
        init_pos=problem.scatter(PARTICLES, rng)[0],
    )
    swarm.optimize(
        lambda positions: -problem.fitness(positions[None])[0], ITERATIONS, verbose=False
    )
    return np.negative(swarm.cost_history)


def race(problems: list[Problem], repeats: int) -> dict[str, Runs]:
    """The optimizers take turns, so that a change in the machine's load touches them all."""
    runners = {name: partial(own_curve, name) for name in NAMES} | {"pyswarms": pyswarms_curve}
    curves = {name: np.empty((len(problems), repeats, ITERATIONS)) for name in runners}
    seconds = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for section, repeat in np.ndindex(len(problems), repeats):
            for name, run in runners.items():
                rng, start = np.random.default_rng([section, repeat]), time.process_time()
                curves[name][section, repeat] = run(problems[section], rng)
                seconds[name].append(time.process_time() - start)
    return {name: Runs(curves[name], 1000 * np.median(seconds[name])) for name in runners}


def blocked_anova(means: np.ndarray) -> str:
    """Whether optimizers (rows) differ, once the differences between sections are taken out."""
    effects = means.mean(axis=1, keepdims=True) - means.mean()
    residuals = means - means.mean(axis=0) - effects
    between = len(means) - 1
    within = between * (means.shape[1] - 1)
    ratio = (means.shape[1] * np.sum(effects**2) / between) / (np.sum(residuals**2) / within)
    return f"F({between}, {within}) = {ratio:.1f}, p = {stats.f.sf(ratio, between, within):.1g}"


def print_table(layer: str, runs: dict[str, Runs]) -> None:
    sections, repeats, _ = runs[OURS].curves.shape
    print(f"\n{layer}: {sections} sections × {repeats} repeats\n")
    print(f"| Optimizer | Mean | Spread | p against `{PAPERS}` | p against `{OURS}` | CPU, ms |")
    print("|---|---|---|---|---|---|")
    for name, each in runs.items():
        tests = " | ".join(
            "–" if name == rival else f"{stats.ttest_rel(each.means, runs[rival].means).pvalue:.2g}"
            for rival in (PAPERS, OURS)
        )
        figures = f"{each.means.mean():.2f} | {each.spread:.2f} | {tests} | {each.milliseconds:.0f}"
        print(f"| `{name}` | {figures} |")
    print(f"\nANOVA of the six: {blocked_anova(np.array([runs[name].means for name in NAMES]))}")


def print_target(runs: dict[str, Runs]) -> None:
    ours, scipys = runs[OURS].means, runs[SCIPYS].means
    lead, (low, high) = (ours - scipys).mean(), stats.ttest_rel(ours, scipys).confidence_interval()
    share = runs[OURS].milliseconds / runs["pyswarms"].milliseconds
    print(
        f"\nTarget on SP: {'met' if lead >= 0 and share <= 0.5 else 'MISSED'}. "
        f"Our fitness less scipy's: {lead:+.2f} (95%: {low:+.2f} to {high:+.2f}; at least 0). "
        f"Our share of pyswarms's time: {share:.2f} (at most 0.5)."
    )


def draw_convergence(layers: dict[str, dict[str, Runs]], path: Path) -> None:
    evaluations = PARTICLES * np.arange(1, ITERATIONS + 1)
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (layer, runs) in zip(figure.subplots(1, 2), layers.items(), strict=True):
        for name, each in runs.items():
            curve = each.curves.mean(axis=(0, 1))
            axes.plot(evaluations, curve, label=name, lw=2.5 if name == OURS else 1.2)
        top = max(each.means.mean() for each in runs.values())
        axes.set(title=layer, xlabel="Evaluations", ylabel="Mean best fitness")
        axes.set(xlim=(0, PARTICLES * ITERATIONS), ylim=(0.75 * top, 1.01 * top))
    axes.legend(loc="lower right", fontsize="small")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--repeats", type=int, default=8, help="at least 2; the paper has 50")
    parser.add_argument("--tuning", action="store_true", help="run on the tuning sections instead")
    parser.add_argument("--picture", type=Path, help="where to draw the convergence curves")
    options = parser.parse_args()
    cases = enumerate(real_cases(options.data, "sagittal", "sagittal_crops"))
    problems = problems_of(case for index, case in cases if (index % 3 == 0) == options.tuning)
    layers = {layer: race(problems[layer], options.repeats) for layer in ("SP", "SG")}
    for layer, runs in layers.items():
        print_table(layer, runs)
    print_target(layers["SP"])
    if options.picture:
        draw_convergence(layers, options.picture)


if __name__ == "__main__":
    main()
