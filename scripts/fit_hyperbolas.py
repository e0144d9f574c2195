"""Fit the published method's hyperbolas, from pheromone to white matter, on a simulated head.

usage: python scripts/fit_hyperbolas.py

It has noise, as users' scans do, and no bias. It owes nothing to BrainWeb, on which
benchmarks/published_tissues.py scores the hyperbolas.
"""

import json

from swarmseg import tissue_fractions
from swarmseg.brain.published import HYPERBOLAS, fit_hyperbola
from swarmseg.brain.simulated import simulated_head


def main() -> None:
    head = simulated_head(spacing=(1, 1, 1), bias=0)
    fits = {}
    for rule in "gaussian", "linear":
        found = tissue_fractions(head.volume, head.mask, method="published", rule=rule)
        fit = fit_hyperbola(found.pheromone["wm"], head.fractions[2])
        fits[rule] = [float(f"{each:.5g}") for each in fit]
    HYPERBOLAS.write_text(json.dumps(fits) + "\n", encoding="utf-8")
    print(fits)


if __name__ == "__main__":
    main()
