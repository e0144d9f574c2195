"""Let the planes compete for a section.

A coronal hippocampus passes for a sagittal one, and its twin would be missed. So even a plane
that was given must hold its own against the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from swarmseg.jobs import Job, as_one_stage, within
from swarmseg.sections.default.hemispheres import twin_inquiry
from swarmseg.sections.default.inquiry import Inquiry
from swarmseg.sections.default.searches import mismatch
from swarmseg.sections.default.verdict import FOUND, UNCERTAIN

_FAIR_MISMATCH = 0.3
"""A plane whose silhouettes fit worse than this is searched only if the other one fails."""
# In log-odds.
_MISMATCH_COST, _GIVEN_PLANE, _LONE_CORONAL = 4.0, 4.0, -2.0
_MISSING_TWIN = 0.5


@dataclass(frozen=True, eq=False)
class Claim:
    """What one plane has found."""

    first: Inquiry
    twin: Inquiry | None
    """The search in the other hemisphere, if one should be there."""
    prior: float

    @property
    def hemispheres(self) -> list[Inquiry]:
        is_paired = self.twin and self.twin.verdict.confidence >= UNCERTAIN
        return [self.first, self.twin] if self.twin and is_paired else [self.first]

    @property
    def confidence(self) -> float:
        """That all is right. With a twin missing, a fit is uncertain at best."""
        twin = max(self.twin.verdict.confidence, _MISSING_TWIN) if self.twin else 1
        return self.first.verdict.confidence * twin

    @property
    def standing(self) -> float:
        twin = max(self.twin.verdict.log_odds, np.log(UNCERTAIN)) if self.twin else 0
        return float(self.prior + self.first.verdict.log_odds + twin)


def strongest_claim(inquiries: Sequence[Inquiry], given: str | None) -> Job[Claim]:
    """Search in step, the likelier planes first, until a candidate convinces or none is left."""
    costs = [each.verdict.clues.silhouette_cost for each in inquiries]
    misfits = {
        each: mismatch(cost, min(costs)) for each, cost in zip(inquiries, costs, strict=True)
    }
    likely = [e for e in inquiries if misfits[e] < _FAIR_MISMATCH or e.atlas.plane == given]
    shares = (1 - 0.4**n for n in count())
    done = next(shares)
    for searching in (likely, inquiries):
        while any(each.pending for each in searching) and not _is_settled(inquiries):
            for each in (each for each in searching if each.pending):
                start, done = done, 0.8 * next(shares)
                yield from within(start, done, each.search_further())
    claims = []
    for each in inquiries:
        twin = twin_inquiry(each) if each.verdict.confidence >= UNCERTAIN / 4 else None
        if twin:
            searching_twin = as_one_stage("Looking at the other hemisphere", twin.search_further())
            yield from within(0.8, 1, searching_twin)
        prior = _GIVEN_PLANE * (each.atlas.plane == given) - _MISMATCH_COST * min(misfits[each], 2)
        is_lone = each.atlas.has_hemispheres and not each.verdict.clues.registrations
        claims.append(Claim(each, twin, prior + _LONE_CORONAL * is_lone))
    return max(claims, key=lambda claim: claim.standing)


def _is_settled(inquiries: Sequence[Inquiry]) -> bool:
    return any(each.verdict.confidence >= FOUND for each in inquiries)
