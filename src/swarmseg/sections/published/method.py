"""Hippocampus localization (section 5): fit the best-ranked plates' templates, keep the fittest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from swarmseg.atlas.chains import to_points
from swarmseg.atlas.plates import Atlas, Plate
from swarmseg.errors import InputError
from swarmseg.geometry import Array, Box, affine, scale_of, transform
from swarmseg.images.section import Patch, Section
from swarmseg.jobs import Job, within
from swarmseg.optimize.choice import optimizer_named
from swarmseg.optimize.search import Flight
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.published.confidence import confidence_in, status_of
from swarmseg.sections.published.contrast import binarized
from swarmseg.sections.published.energy import Energy
from swarmseg.sections.published.parameters import PublishedParameters
from swarmseg.sections.published.templates import GRID_UM, Template, atlas_template
from swarmseg.sections.ranking import select
from swarmseg.sections.results import CentreLine, Fit, Status
from swarmseg.sections.roi import read_tissue, resampled
from swarmseg.sections.sides import with_side
from swarmseg.sections.snapshots import FitProgress, SwarmView
from swarmseg.sections.tissue import Tissue


@dataclass(frozen=True, eq=False)
class Candidate:
    """One plate's templates, each with its fitness on that plate's ROI."""

    plate: Plate
    energies: tuple[Energy, ...]
    to_section: Array
    """The affine map from the fitting grid to the section's pixels."""

    @classmethod
    def of(cls, plate: Plate, stain: Patch, aligned: Array, weights: PublishedParameters) -> Self:
        """Cut a plate's ROI from a stain with bright layers, and take the contrast step.

        `aligned` maps the plate's µm to the section's pixels. The ROI is resampled through it, so
        it has the scale and orientation that the templates expect.
        """
        roi = plate.roi
        if not roi:
            raise InputError(f"plate {plate.number} has no hippocampus")
        templates = [atlas_template(curve, roi) for curve in plate.main_curves]
        return cls.within(roi, plate, templates, stain, aligned, weights)

    @classmethod
    def within(
        cls,
        roi: Box,
        plate: Plate,
        templates: Sequence[Template],
        stain: Patch,
        aligned: Array,
        weights: PublishedParameters,
    ) -> Self:
        """The same for ready templates, whose chains start at the corner of `roi`."""
        to_section = aligned @ affine(np.eye(2) * GRID_UM, target=roi[:2])
        shape = round(roi.height / GRID_UM), round(roi.width / GRID_UM)
        image = binarized(resampled(stain, to_section, shape))
        return cls(plate, tuple(Energy(each, image, weights) for each in templates), to_section)

    def fitness(self, chains: Sequence[Array]) -> float:
        """The sum of F as a share of the greatest E, since plates differ in their layers."""
        total = sum(e.fitness(chain[None])[0] for e, chain in self._paired(chains))
        return float(total / sum(energy.ceiling for energy in self.energies))

    def lines(self, chains: Sequence[Array]) -> tuple[CentreLine, ...]:
        return tuple(
            CentreLine(energy.template.layer, self._placed(chain), energy.template.part)
            for energy, chain in self._paired(chains)
        )

    def with_sides(self, lines: Sequence[CentreLine]) -> tuple[CentreLine, ...]:
        """For a coronal plate, whose midline is x = 0."""
        return tuple(
            sided
            for line, curve in zip(lines, self.plate.main_curves, strict=True)
            for sided in with_side([line], self.to_section[:2, 0] * curve.points[:, 0].mean())
        )

    def view(self, flights: Sequence[Flight]) -> SwarmView:
        """The swarms of all the layers. The bounds are the boundary models L and U."""
        best = _best_chains(flights)
        templates = [energy.template for energy in self.energies]
        return SwarmView(
            best=self.lines(best),
            particles=tuple(
                self._placed(position.reshape(-1, 2))
                for flight in flights
                for position in flight.positions[0]
            ),
            outer=tuple(
                transform(self.to_section, energy.template.outer_set(to_points(chain)))
                for energy, chain in self._paired(best)
            ),
            bounds=tuple(self._placed(bound) for t in templates for bound in (t.lower, t.upper)),
        )

    def _paired(self, chains: Sequence[Array]) -> list[tuple[Energy, Array]]:
        return list(zip(self.energies, chains, strict=True))

    def _placed(self, chain: Array) -> Array:
        return transform(self.to_section, to_points(chain))


def fit(
    section: Section,
    tissue: Tissue,
    atlas: Atlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Fit]:
    """Locate the hippocampus in one piece of tissue by the published method."""
    candidates = yield from within(0, 0.5, shortlist(section, tissue, atlas, parameters, rng))
    if not candidates:
        return Fit(Status.NOT_FOUND, 0.0, tissue.box)

    fitted, share = [], 0.5 / len(candidates)
    for index, candidate in enumerate(candidates):
        flying = fly(candidate, parameters.published, rng)
        start = 0.5 + index * share
        fitted.append((candidate, (yield from within(start, start + share, flying))))
    best, chains = max(fitted, key=lambda pair: pair[0].fitness(pair[1]))

    confidence = confidence_in(best.energies, chains)
    status = status_of(confidence)
    if status is Status.NOT_FOUND:
        return Fit(status, confidence, tissue.box)
    lines = best.lines(chains)
    return Fit(
        status,
        confidence,
        tissue.box,
        best.plate.number,
        best.with_sides(lines) if atlas.has_hemispheres else lines,
        estimated_pixel_size=GRID_UM / scale_of(best.to_section),
        plane=atlas.plane,
    )


def shortlist(
    section: Section,
    tissue: Tissue,
    atlas: Atlas,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[list[Candidate]]:
    """The best-ranked plates that have a hippocampus, or the given plate, ready to be fitted."""
    given = [atlas.plate(parameters.plate)] if parameters.plate else []
    selection = yield from select(section, tissue, atlas, parameters, rng)
    ranked = given or [match.plate for match in selection.ranking.matches]
    plates = [plate for plate in ranked if plate.roi][: parameters.published.plates]
    if not plates:
        return []
    maps = {plate: selection.alignments[plate].to_section for plate in plates}
    box = Box(*parameters.region) if parameters.region else tissue.box
    step = GRID_UM * scale_of(maps[plates[0]])
    stain = read_tissue(section, tissue, parameters.channel, box, step)
    stain = Patch(selection.sign * stain.pixels, stain.box)
    return [Candidate.of(plate, stain, maps[plate], parameters.published) for plate in plates]


def fly(
    candidate: Candidate, parameters: PublishedParameters, rng: np.random.Generator
) -> Job[list[Array]]:
    """Fit each layer with a swarm of its own, side by side, then search around each point."""
    optimizer = optimizer_named(parameters.optimizer)
    swarm = partial(optimizer, particles=parameters.particles, iterations=parameters.iterations)
    for flights in zip(*(swarm(energy.problem, rng) for energy in candidate.energies), strict=True):
        yield FitProgress(
            f"Fitting plate {candidate.plate.number}",
            flights[0].fraction,
            sum(float(flight.best_fitness[0]) for flight in flights),
            partial(candidate.view, flights),
        )
    return list(map(Energy.refined, candidate.energies, _best_chains(flights), strict=True))


def _best_chains(flights: Sequence[Flight]) -> list[Array]:
    return [flight.best.reshape(-1, 2) for flight in flights]
