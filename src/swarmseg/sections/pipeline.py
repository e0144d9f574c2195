"""From an image to its results: find each section in it, then rank plates or fit the layers."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from swarmseg.atlas.trained import TrainedAtlas
from swarmseg.errors import InputError
from swarmseg.geometry import Box
from swarmseg.images.section import Section
from swarmseg.jobs import Job, Progress, drain, within
from swarmseg.parameters import check_seed
from swarmseg.release import package_version
from swarmseg.sections import recognition
from swarmseg.sections.atlases import competing_atlases, own_atlas
from swarmseg.sections.default import method as default
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.results import Fit, Localization, Ranking
from swarmseg.sections.tissue import Tissue, find_tissue
from swarmseg.sections.trained import method as own_templates

type _Step[Result] = Callable[[Tissue, LocateParameters, np.random.Generator], Job[Result]]
METHODS = {"default": default.fit, "published": recognition.fit_published}


def locate(
    section: Section, parameters: LocateParameters | None = None, *, seed: int = 0, **options: Any
) -> Localization:
    """Find the pyramidal (SP) and granule (SG) layers of the hippocampus.

    Parameters
    ----------
    section
        From `read_section`, or `Section(array)`. It may be a crop, or a slide of several sections.
    parameters, **options
        What is known already. Each option replaces one field of `LocateParameters`.
    seed
        The same section, parameters and seed give the same result.

    Raises
    ------
    InputError
        If the image cannot be decoded, or an option does not suit it.
    """
    return drain(locate_job(section, parameters, seed=seed, **options))


def locate_job(
    section: Section,
    parameters: LocateParameters | None = None,
    seed: int = 0,
    *,
    trained: TrainedAtlas | None = None,
    **options: Any,
) -> Job[Localization]:
    """`locate` as a job, to be watched or stopped. `trained` stands in for the atlas's file."""
    parameters = (parameters or LocateParameters()).changed(**options)
    trained = trained or own_atlas(parameters)
    fits = yield from _for_each_section(partial(_fit, section, trained), section, parameters, seed)
    return Localization(section.source, parameters, seed, package_version(), fits, trained)


def refit_job(
    section: Section,
    number: int,
    parameters: LocateParameters,
    seed: int = 0,
    trained: TrainedAtlas | None = None,
) -> Job[Fit]:
    """Fit one section of an image again. `number` counts from 1 in reading order."""
    yield Progress("Finding the tissue", 0.0)
    tissues = find_tissue(section, parameters.channel)
    if not 1 <= number <= len(tissues):
        raise InputError(f"there is no section {number}: the image has {len(tissues)}")
    tissue = tissues[number - 1]
    if parameters.region and _holder(Box(*parameters.region), section, tissues) is not tissue:
        raise InputError(f"the region does not lie on section {number}")
    trained, rng = trained or own_atlas(parameters), np.random.default_rng(seed)
    return (yield from _fit(section, trained, tissue, parameters, rng))


def rank_plates(
    section: Section, parameters: LocateParameters | None = None, *, seed: int = 0, **options: Any
) -> tuple[Ranking, ...]:
    """Rank the atlas's plates for each section in an image. The arguments are those of `locate`."""
    return drain(ranking_job(section, parameters, seed=seed, **options))


def ranking_job(
    section: Section, parameters: LocateParameters | None = None, seed: int = 0, **options: Any
) -> Job[tuple[Ranking, ...]]:
    """`rank_plates` as a job, to be watched or stopped."""
    parameters = (parameters or LocateParameters()).changed(**options)
    step = partial(_rank, section, own_atlas(parameters))
    return (yield from _for_each_section(step, section, parameters, seed))


def _fit(
    section: Section,
    trained: TrainedAtlas | None,
    tissue: Tissue,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Fit]:
    if trained:
        return own_templates.fit(section, tissue, trained, parameters, rng)
    return METHODS[parameters.method](
        section, tissue, competing_atlases(parameters), parameters, rng
    )


def _rank(
    section: Section,
    trained: TrainedAtlas | None,
    tissue: Tissue,
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Ranking]:
    if trained:
        return own_templates.rank(section, tissue, trained, parameters, rng)
    return recognition.rank(section, tissue, competing_atlases(parameters), parameters, rng)


def _for_each_section[Result](
    step: _Step[Result], section: Section, parameters: LocateParameters, seed: int
) -> Job[tuple[Result, ...]]:
    if not isinstance(section, Section):
        raise InputError("expected a Section: use read_section(path) or Section(array)")
    check_seed(seed)
    yield Progress("Finding the tissue", 0.0)
    tissues = find_tissue(section, parameters.channel)
    holder = _holder(Box(*parameters.region), section, tissues) if parameters.region else None
    results = []
    for index, tissue in enumerate(tissues):
        # A region, and the plate given with it, are about one section. The rest keep their results.
        own = (
            parameters if holder in (None, tissue) else parameters.changed(region=None, plate=None)
        )
        # A generator of its own keeps a section's result free of the others on its slide.
        job = step(tissue, own, np.random.default_rng(seed))
        results.append((yield from within(index / len(tissues), (index + 1) / len(tissues), job)))
    return tuple(results)


def _holder(region: Box, section: Section, tissues: tuple[Tissue, ...]) -> Tissue:
    """The section of a slide that a region was drawn on."""
    region = region.clipped(section.box)
    if region.is_empty:
        size = f"{section.box.width:.0f} × {section.box.height:.0f}"
        raise InputError(f"the region lies outside the image, which has {size} pixels")
    return min(
        tissues,
        key=lambda tissue: (
            not tissue.box.contains(region.centre),
            np.hypot(*(tissue.box.centre - region.centre)),
        ),
    )
