"""From a chest CT to a list of findings: section 4.2 of Fiorina et al. 2011."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from swarmseg.geometry import Array
from swarmseg.images.scan_source import ScanSource
from swarmseg.images.volume import Volume
from swarmseg.jobs import Job, drain, within
from swarmseg.lung.anthills import find_anthills
from swarmseg.lung.candidates import Candidate, nest_candidates
from swarmseg.lung.chest import Chest, survey_chest
from swarmseg.lung.classifier import Classifier
from swarmseg.lung.features import describe
from swarmseg.lung.findings import list_findings
from swarmseg.lung.grids import labels_on, to_voxels
from swarmseg.lung.parameters import NoduleParameters
from swarmseg.lung.results import Anatomy, Detection, StageDone, numbered
from swarmseg.lung.trees import find_hila, grow_airways, grow_vessels
from swarmseg.parameters import check_seed
from swarmseg.release import package_version


@dataclass(frozen=True, eq=False)
class Search:
    """All that comes before the classifier, and so all that training needs."""

    chest: Chest
    anatomy: Anatomy
    candidates: list[Candidate]
    centres: Array
    """Of the candidates in patient coordinates, shape (n, 3)."""
    features: Array


def find_nodules(
    volume: Volume, parameters: NoduleParameters | None = None, *, seed: int = 0, **options: Any
) -> Detection:
    """Find the lung nodules in a chest CT. This is for research, and not for diagnosis.

    Parameters
    ----------
    volume
        From `read_volume`, or `Volume(array, spacing)`, in Hounsfield units.
    parameters, **options
        Each option, such as `least_probability=0.5`, replaces one field of `NoduleParameters`.
    seed
        The same volume, parameters and seed give the same result.

    Raises
    ------
    InputError
        With the reason, if the volume is not a chest CT in Hounsfield units.
    """
    return drain(find_nodules_job(volume, parameters, seed=seed, **options))


def find_nodules_job(
    volume: Volume, parameters: NoduleParameters | None = None, *, seed: int = 0, **options: Any
) -> Job[Detection]:
    """`find_nodules` as a job, to be watched or stopped. Each stage ends with a `StageDone`."""
    parameters = (parameters or NoduleParameters()).changed(**options)
    classifier = Classifier.load(parameters.classifier)
    found = yield from within(0, 0.85, search_job(volume, seed))
    probabilities = classifier.probabilities(found.features)
    listing = list_findings(volume, found.chest, found.candidates, probabilities, parameters, seed)
    findings = yield from within(0.85, 1, listing)
    yield StageDone("Outlining the findings", 1, "nodules", partial(numbered, findings, volume))
    return Detection(
        volume,
        ScanSource.of(volume),
        parameters,
        seed,
        package_version(),
        findings,
        found.anatomy,
        found.centres,
    )


def search_job(volume: Volume, seed: int = 0) -> Job[Search]:
    check_seed(seed)
    rng = np.random.default_rng(seed)
    chest = yield from within(0, 0.25, survey_chest(volume))

    def done(stage: str, fraction: float, layer: str, labels: Array) -> StageDone:
        return StageDone(stage, fraction, layer, partial(labels_on, volume, chest.placed(labels)))

    yield done("Finding the lungs", 0.25, "lungs", chest.lungs)
    hila = find_hila(chest)
    airways = yield from within(0.25, 0.3, grow_airways(chest, hila, rng))
    yield done("Growing the bronchial trees", 0.3, "airways", airways)
    vessels, roots = yield from within(0.3, 0.4, grow_vessels(chest, hila, rng))
    yield done("Growing the vascular trees", 0.4, "vessels", vessels)

    trees = vessels | airways
    anthills = yield from within(0.4, 0.55, find_anthills(chest, trees))
    candidates = yield from within(0.55, 0.8, nest_candidates(chest, trees, anthills, rng))
    centres = chest.image.to_patient(np.reshape([each.centre for each in candidates], (-1, 3)))
    yield StageDone("Nesting", 0.8, "candidates", partial(to_voxels, volume, centres))
    features = yield from within(0.8, 1, describe(chest, candidates))
    lungs, vessel_tree, airway_tree = map(chest.placed, (chest.lungs, vessels, airways))
    hilar = chest.image.to_patient(np.reshape(roots, (-1, 3)))
    return Search(
        chest, Anatomy(lungs, vessel_tree, airway_tree, hilar), candidates, centres, features
    )
