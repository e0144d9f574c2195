"""Carry out a search: scan for leads, let swarms bend the best, and settle those on the ridges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from swarmseg.geometry import Array, fitted_affine, scale_of, transform
from swarmseg.jobs import Job, Progress, within
from swarmseg.optimize.choice import optimizer_named
from swarmseg.optimize.search import Flight, Problem
from swarmseg.sections.default.bending import DIMENSIONS, bending_problem, bent
from swarmseg.sections.default.ends import finish, supported
from swarmseg.sections.default.scan import Lead, scan
from swarmseg.sections.default.scene import Scene
from swarmseg.sections.default.searches import Search
from swarmseg.sections.default.snapping import snap
from swarmseg.sections.default.templates import Template
from swarmseg.sections.default.watching import view_of
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.results import CentreLine
from swarmseg.sections.snapshots import FitProgress

_LEADS_PER_MAP_AND_TEMPLATE = 3
_MOST_LEADS, _FINALISTS = 110, 32
_FIRST_DIMENSIONS, _FIRST_PARTICLES, _FIRST_ITERATIONS = 12, 12, 20
_FIRST_REACH, _FINAL_REACH = 2.0, 1.5
_CORONAL_GIVE = 0.6
"""Coronal plates lie closer than sagittal ones, so one of them needs less bending."""
_SAME_UM = 130.0
_FEWEST_POINTS = 5


@dataclass(frozen=True, eq=False)
class Candidate:
    """One answer to where the layers run."""

    lead: Lead
    particle: Array
    """The best position of its swarm."""
    fitness: float
    snapped: list[Array]
    lines: list[Array]
    """One for each of the template's curves, in the pixels of the lead's map."""

    @cached_property
    def pose(self) -> Array:
        """The affine map from the template's µm to the section's pixels that fits it best."""
        there = transform(self.lead.ridges.to_section, np.concatenate(self.snapped))
        return fitted_affine(self.lead.template.points, there)

    @property
    def points(self) -> Array:
        """Those of all lines, in the section's pixels."""
        return transform(self.lead.ridges.to_section, np.concatenate(self.lines))

    def centre_lines(self) -> tuple[CentreLine, ...]:
        """What lies within the searched frame, in the section's pixels.

        A gap is bridged as a tear or a bubble, except in the SG of a lateral section: that
        appears and then parts within a few sections, so only the image can say where it is.
        """
        ridges, pieces = self.lead.ridges, []
        for curve, line in zip(self.lead.template.curves, self.lines, strict=True):
            inside = ridges.box.contains(line)
            if curve.part == "whole" and curve.layer == "SG":
                inside &= supported(ridges.strength, line, self.lines[0])
            for run in np.split(np.arange(len(line)), np.flatnonzero(np.diff(inside)) + 1):
                if inside[run[0]] and len(run) >= _FEWEST_POINTS:
                    points = transform(ridges.to_section, line[run])
                    pieces.append(CentreLine(curve.layer, points, curve.part))
        return tuple(pieces)


def find_candidates(
    scene: Scene,
    search: Search,
    templates: tuple[Template, ...],
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[list[Candidate]]:
    leads = yield from within(0, 0.4, _find_leads(scene, search, templates, parameters))
    if not leads:
        return []
    leads = [leads[i] for i in _shortlist(leads, [lead.score for lead in leads], _MOST_LEADS)]

    give = _CORONAL_GIVE if templates[0].is_coronal else 1
    start = np.zeros((len(leads), _FIRST_DIMENSIONS))
    problem = bending_problem(leads, start, give * _FIRST_REACH)
    fit, optimizer = parameters.fit, optimizer_named(parameters.fit.optimizer)
    flights = optimizer(problem, rng, particles=_FIRST_PARTICLES, iterations=_FIRST_ITERATIONS)
    placed = yield from within(0.4, 0.55, _watch("Placing templates", leads, problem, flights))
    distinct = _distinct(leads, placed)
    chosen = distinct[
        _shortlist([leads[i] for i in distinct], placed.best_fitness[distinct], _FINALISTS)
    ]
    leads = [leads[i] for i in chosen]

    start = np.pad(placed.best[chosen], ((0, 0), (0, DIMENSIONS - _FIRST_DIMENSIONS)))
    problem = bending_problem(leads, start, give * _FINAL_REACH)
    flights = optimizer(problem, rng, particles=fit.particles, iterations=fit.iterations)
    flown = yield from within(0.55, 0.85, _watch("Bending templates", leads, problem, flights))

    candidates: list[Candidate] = []
    for lead, particle, fitness in zip(leads, flown.best, flown.best_fitness, strict=True):
        yield Progress("Following the layers", 0.85 + 0.15 * len(candidates) / len(leads))
        snapped = snap(lead.ridges, lead.template, bent(lead, particle))
        lines = finish(lead.ridges.strength, snapped)
        candidates.append(Candidate(lead, particle, fitness, snapped, lines))
    return candidates


def _find_leads(
    scene: Scene, search: Search, templates: tuple[Template, ...], parameters: LocateParameters
) -> Job[list[Lead]]:
    leads: list[Lead] = []
    sifted = templates[0].is_coronal
    for index, pixel_size in enumerate(search.pixel_sizes):
        progress = Progress("Looking for cell layers", index / len(search.pixel_sizes))
        yield progress
        for ridges in scene.ridges(search.box, pixel_size, parameters.polarity, sifted):
            if ridges.is_blank:
                continue
            for found in scan(ridges, templates, search.ways, _LEADS_PER_MAP_AND_TEMPLATE):
                leads += found
                yield progress
    return leads


def _shortlist(leads: Sequence[Lead], scores: Sequence[float] | Array, count: int) -> list[int]:
    """The best leads, with each template's best among them: a small one never scores highest."""
    order = np.argsort(np.negative(scores), kind="stable").tolist()
    firsts = {leads[index].template: index for index in reversed(order)}
    return list(dict.fromkeys([*firsts.values(), *order]))[:count]


def _distinct(leads: Sequence[Lead], flight: Flight) -> Array:
    """The swarms that did not end where a better one with the same template did."""
    kept: list[int] = []
    shapes: dict[tuple[Template, str], list[Array]] = {}
    for index in np.argsort(-flight.best_fitness, kind="stable"):
        lead = leads[index]
        shape = transform(lead.ridges.to_section, bent(lead, flight.best[index]))
        near = _SAME_UM * scale_of(lead.ridges.to_section @ lead.pose)
        rivals = shapes.setdefault((lead.template, lead.ridges.polarity), [])
        if all(np.hypot(*(shape - rival).T).mean() > near for rival in rivals):
            rivals.append(shape)
            kept.append(index)
    return np.array(kept)


def _watch(
    stage: str, leads: Sequence[Lead], problem: Problem, flights: Iterator[Flight]
) -> Job[Flight]:
    for flight in flights:
        view = partial(view_of, leads, problem, flight)
        yield FitProgress(stage, flight.fraction, float(flight.best_fitness.max()), view)
    return flight
