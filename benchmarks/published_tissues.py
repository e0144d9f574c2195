"""Figures 7 to 11 of Fiorina et al. 2011: white matter from one colony's pheromone.

usage: python -m benchmarks.published_tissues DATA [--picture FILE]
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.tissue_scans import mixed_from, scan, true_fractions
from swarmseg import tissue_fractions
from swarmseg.brain.published import coefficients, hyperbola
from swarmseg.colony.scores import score
from swarmseg.colony.terrain import CEILING

PAPER = {"linear": (0.955, 0.09, 0.035), "gaussian": (0.989, 0.03, 0.05)}
"""S, C, and the share of the brain's voxels that are off by more than one half."""
COLOURS = {"linear": "black", "gaussian": "tab:red"}
PANELS = (
    ("7, 11a: pure white matter", "contamination C", "sensitivity S"),
    ("8: unsaturated voxels", "pheromone", "mean share of white matter"),
    ("9, 11b: error", "estimate − truth", "share of the brain"),
    ("10: histogram", "intensity", "voxels"),
)


def draw(axes, rule, pheromone, white, errors):
    """All three are of the brain's voxels."""
    roc, fit, spread, _ = axes
    colour = COLOURS[rule]
    curve = np.array([score(pheromone >= each, white == 1) for each in np.linspace(1, CEILING, 40)])
    roc.plot(curve[:, 1], curve[:, 0], color=colour, label=rule, marker="o", markevery=[-1])
    roc.plot(PAPER[rule][1], PAPER[rule][0], "*", color=colour, label=f"{rule}, paper", ms=9)

    used = (pheromone > 0) & (pheromone < CEILING)
    counts, edges = np.histogram(pheromone[used], 20, (0, CEILING))
    sums, _ = np.histogram(pheromone[used], edges, weights=white[used])
    seen, centres = counts > 0, (edges[1:] + edges[:-1]) / 2
    fit.plot(centres[seen], sums[seen] / counts[seen], ".", color=colour)
    marks = np.linspace(0, CEILING, 400)
    fit.plot(marks, hyperbola(marks, coefficients(rule)).clip(0, 1), color=colour)

    counts, edges = np.histogram(errors, 41, (-1.025, 1.025))
    spread.stairs(counts / len(errors), edges, color=colour)
    spread.set_yscale("log")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--picture", type=Path)
    arguments = parser.parse_args()
    fractions, mask = true_fractions(arguments.data)
    white = fractions[2][mask]
    images = {
        "Mixed from the true fractions, without noise": mixed_from(fractions, 0, 0),
        "BrainWeb T1": scan(arguments.data, "brainweb/t1_1mm"),
    }
    figure = Figure((12, 6), layout="constrained")
    print("| Image | Rule | S | C | Off by more than ½ | RMSE |\n|---|---|---|---|---|---|")
    for rule, (s, c, off) in PAPER.items():
        print(f"| The paper | {rule} | {s} | {c} | {off:.1%} | |")
    for (title, volume), row in zip(images.items(), figure.subfigures(2), strict=True):
        axes = row.subplots(1, 4)
        row.suptitle(title, weight="bold")
        for rule in PAPER:
            found = tissue_fractions(volume, mask, method="published", rule=rule)
            pheromone, errors = found.pheromone["wm"][mask], found.wm[mask] - white
            s, c, _ = score(pheromone >= CEILING, white == 1)
            off, rmse = np.mean(abs(errors) > 0.5), np.sqrt(np.mean(errors**2))
            print(f"| {title} | {rule} | {s:.3f} | {c:.3f} | {off:.1%} | {rmse:.3f} |", flush=True)
            draw(axes, rule, pheromone, white, errors)
        histogram = found.histogram
        axes[3].stairs(histogram.counts, histogram.edges, fill=True, color="silver")
        axes[3].plot(histogram.centres, histogram.peaks["wm"].curve(histogram.centres), "tab:red")
        axes[0].legend(fontsize="small", loc="lower right")
        for panel, (name, across, up) in zip(axes, PANELS, strict=True):
            panel.set(title=f"Fig. {name}", xlabel=across, ylabel=up)
    if arguments.picture:
        figure.savefig(arguments.picture, dpi=90)


if __name__ == "__main__":
    main()
