"""The leading swarm as lines in the section, for those who watch."""

from collections.abc import Sequence

import numpy as np

from swarmseg.geometry import Array, Box, normals, transform
from swarmseg.optimize.search import Flight, Problem
from swarmseg.sections.default.bending import bent
from swarmseg.sections.default.ridges import NEUROPIL_REACH
from swarmseg.sections.default.scan import Lead
from swarmseg.sections.results import CentreLine
from swarmseg.sections.snapshots import SwarmView


def view_of(leads: Sequence[Lead], problem: Problem, flight: Flight) -> SwarmView:
    swarm = int(flight.best_fitness.argmax())
    lead = leads[swarm]
    split, curves = lead.template.split, lead.template.curves

    def placed(lines: Sequence[Array]) -> tuple[Array, ...]:
        return tuple(transform(lead.ridges.to_section, line) for line in lines)

    best = split(bent(lead, flight.best[swarm]))
    particles = [line for shape in bent(lead, flight.positions[swarm]) for line in split(shape)]
    outer = [line + side * NEUROPIL_REACH * normals(line) for line in best for side in (-1, 1)]
    return SwarmView(
        tuple(
            CentreLine(c.layer, line, c.part) for c, line in zip(curves, placed(best), strict=True)
        ),
        placed(particles),
        placed(outer),
        placed([_reach(lead, problem.low[swarm], problem.high[swarm]).ring]),
    )


def _reach(lead: Lead, low: Array, high: Array) -> Box:
    """The rectangle that no point of any particle can leave."""
    middle = bent(lead, (low + high) / 2)
    spread = np.abs(bent(lead, (low + high) / 2 + np.diag(high - low) / 2) - middle).sum(axis=0)
    return Box.around(np.concatenate([middle - spread, middle + spread]))
