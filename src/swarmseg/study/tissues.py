"""Tissue fractions on disk."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from swarmseg.brain.parameters import TissueParameters
from swarmseg.errors import InputError
from swarmseg.images.volume import Volume
from swarmseg.jobs import Job, Progress, within
from swarmseg.study.scans.batch import Notice, Order, ScanBatch, scans_job
from swarmseg.study.scans.folder import Outcome
from swarmseg.study.scans.identity import Identity
from swarmseg.study.scans.products import PARTS, TISSUES

if TYPE_CHECKING:
    from swarmseg.brain.results import TissueFractions

MASK, LESIONS = "mask", "lesion mask"
type Anthills = Mapping[str, Sequence[Sequence[float]]]


def tissues_job(
    order: Order,
    parameters: TissueParameters,
    seed: int = 0,
    anthills: Anthills | None = None,
    notify: Callable[[Notice], object] = lambda notice: None,
) -> Job[ScanBatch]:
    if anthills and len(order.scans()) > 1:
        raise InputError("anthills are voxels of one scan, so give only one")
    recipe = recipe_of(parameters, seed, anthills or {})
    return (yield from scans_job(TISSUES, partial(_analyse, parameters), recipe, order, notify))


def recipe_of(parameters: TissueParameters, seed: int, anthills: Anthills) -> dict[str, Any]:
    given = {tissue: list(map(list, voxels)) for tissue, voxels in anthills.items() if voxels}
    return {"parameters": parameters.model_dump(mode="json"), "seed": seed, "anthills": given}


def outcome_of(
    parts: TissueFractions, scan: Identity, recipe: dict[str, Any], is_in_mm: bool = True
) -> Outcome:
    """`is_in_mm` is false where the spacing came from a layer's scale that has no unit."""
    ml = parts.volumes_ml if is_in_mm else None
    row = [
        *(round(ml[part], 3) if ml else None for part in PARTS),
        *(round(parts.voxels[part], 1) for part in PARTS),
        parts.mask_origin,
        parts.parameters.method,
    ]
    peaks = {tissue: asdict(peak) for tissue, peak in parts.histogram.peaks.items()}
    arrays = zip(TISSUES.volumes, (parts.csf, parts.gm, parts.wm), strict=True)
    details = {"anthills": dict(parts.anthills), "peaks": peaks}
    return Outcome.of(parts.volume, scan, recipe, arrays, [row], details)


def _analyse(
    parameters: TissueParameters,
    volume: Volume,
    masks: dict[str, Volume],
    scan: Identity,
    recipe: dict[str, Any],
) -> Job[Outcome]:
    # The workers start sooner if their parent does not import this first.
    from swarmseg.brain.pipeline import tissue_fractions_job

    job = tissue_fractions_job(
        volume,
        masks.get(MASK),
        recipe["seed"],
        parameters=parameters,
        lesions=masks.get(LESIONS),
        anthills=recipe["anthills"],
    )
    parts = yield from within(0, 0.85, job)
    yield Progress("Saving", 0.85)
    return outcome_of(parts, scan, recipe)
