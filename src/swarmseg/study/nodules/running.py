"""Find the nodules in many scans."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from swarmseg.images.volume import Volume
from swarmseg.jobs import Job, Progress, within
from swarmseg.lung.parameters import NoduleParameters
from swarmseg.study.nodules.listing import Listed
from swarmseg.study.scans.batch import Notice, Order, ScanBatch, scans_job
from swarmseg.study.scans.finding import absolute
from swarmseg.study.scans.folder import Outcome
from swarmseg.study.scans.identity import Identity, content_of
from swarmseg.study.scans.products import NODULES

if TYPE_CHECKING:
    from swarmseg.lung.results import Detection


def nodules_job(
    order: Order,
    parameters: NoduleParameters,
    seed: int = 0,
    notify: Callable[[Notice], object] = lambda notice: None,
) -> Job[ScanBatch]:
    if parameters.classifier:
        from swarmseg.lung.classifier import Classifier

        parameters = parameters.changed(classifier=absolute(parameters.classifier))
        Classifier.load(parameters.classifier)  # One message, and not one for each scan.
    recipe = recipe_of(parameters, seed)
    return (yield from scans_job(NODULES, partial(_analyse, parameters), recipe, order, notify))


def recipe_of(parameters: NoduleParameters, seed: int) -> dict[str, Any]:
    """Weights count by their content, wherever their file lies."""
    return {
        "parameters": parameters.model_dump(mode="json", exclude={"classifier"}),
        "seed": seed,
        "classifier": parameters.classifier and content_of(absolute(parameters.classifier)),
    }


def outcome_of(found: Detection, scan: Identity, recipe: dict[str, Any]) -> Outcome:
    listed = list(map(Listed.of, found.findings))
    arrays = zip(NODULES.volumes, (found.lungs, found.vessels, found.nodules), strict=True)
    rows = [each.row(number) for number, each in enumerate(listed, 1)]
    details = {"findings": [each.model_dump(mode="json") for each in listed]}
    return Outcome.of(found.volume, scan, recipe, arrays, rows, details)


def _analyse(
    parameters: NoduleParameters,
    volume: Volume,
    masks: dict[str, Volume],
    scan: Identity,
    recipe: dict[str, Any],
) -> Job[Outcome]:
    # The workers start sooner if their parent does not import this first.
    from swarmseg.lung.pipeline import find_nodules_job

    found = yield from within(0, 0.9, find_nodules_job(volume, parameters, seed=recipe["seed"]))
    yield Progress("Saving", 0.9)
    return outcome_of(found, scan, recipe)
