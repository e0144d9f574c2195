"""Choose the atlas for the paper's steps, which take the plane of section for known.

The default method tells which plane it is, and whether a coronal section has both hemispheres.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from swarmseg.atlas.plates import Atlas
from swarmseg.images.section import Section
from swarmseg.jobs import Job, as_one_stage, within
from swarmseg.sections import ranking
from swarmseg.sections.default.method import claim_section
from swarmseg.sections.default.verdict import UNCERTAIN
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.published import method as published
from swarmseg.sections.results import Fit, Ranking, Status
from swarmseg.sections.tissue import Tissue

_SHARE = 0.3


def fit_published(
    section: Section,
    tissue: Tissue,
    atlases: Sequence[Atlas],
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Fit]:
    atlas = yield from _recognize(section, tissue, atlases, parameters, rng)
    if parameters.plane not in ("auto", atlas.plane):
        return Fit(Status.NOT_FOUND, 0.0, tissue.box, plane=atlas.plane)
    return (yield from within(_SHARE, 1, published.fit(section, tissue, atlas, parameters, rng)))


def rank(
    section: Section,
    tissue: Tissue,
    atlases: Sequence[Atlas],
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Ranking]:
    """A plane that was given is ranked, whatever the section looks like."""
    atlases = [each for each in atlases if parameters.plane in ("auto", each.plane)]
    atlas = yield from _recognize(section, tissue, atlases, parameters, rng)
    ranked = yield from within(_SHARE, 1, ranking.rank(section, tissue, atlas, parameters, rng))
    return replace(ranked, plane=atlas.plane)


def _recognize(
    section: Section,
    tissue: Tissue,
    atlases: Sequence[Atlas],
    parameters: LocateParameters,
    rng: np.random.Generator,
) -> Job[Atlas]:
    """The atlas as the section shows it: a coronal one doubled, unless that is a half."""
    if len(atlases) == 1 and not atlases[0].has_hemispheres:
        return atlases[0]
    claiming = claim_section(section, tissue, atlases, parameters, deepcopy(rng))
    claim = yield from within(0, _SHARE, as_one_stage("Recognizing the plane", claiming))
    atlas = claim.first.atlas
    if claim.confidence < UNCERTAIN:
        atlas = next((each for each in atlases if each.plane == parameters.plane), atlas)
    has_both = claim.twin or claim.first.verdict.clues.is_whole
    return atlas.doubled if atlas.has_hemispheres and has_both else atlas
