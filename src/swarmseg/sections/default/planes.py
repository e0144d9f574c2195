"""Let the planes compete for a section.

A coronal hippocampus passes for a sagittal one, and its twin would be missed. So even a plane
that was given must hold its own against the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise

from scipy.special import expit

from swarmseg.geometry import scale_of
from swarmseg.jobs import Job, as_one_stage, within
from swarmseg.sections.default.hemispheres import find_twin
from swarmseg.sections.default.inquiry import Inquiry
from swarmseg.sections.default.searches import mismatch, overlap
from swarmseg.sections.default.verdict import FOUND, MISSING_TWIN, UNCERTAIN

# A plane whose silhouettes fit this much worse is searched only if the other fails, or never.
_FAIR_MISMATCH, _HOPELESS_MISMATCH = 0.3, 0.9
# In log-odds.
_MISMATCH_COST, _GIVEN_PLANE, _LONE_CORONAL = 4.0, 4.0, -3.0


@dataclass(frozen=True, eq=False)
class Claim:
    """What one plane has found."""

    first: Inquiry
    twin: Inquiry | None
    """The search in the other hemisphere, if one should be there."""
    misfit: float
    """How much worse this plane's silhouettes fit than the other's, as a share."""
    is_given: bool

    @property
    def hemispheres(self) -> list[Inquiry]:
        is_paired = self.twin and self.twin.verdict.confidence >= UNCERTAIN
        return [self.first, self.twin] if self.twin and is_paired else [self.first]

    @property
    def confidence(self) -> float:
        """That all is right. With a twin missing, a fit is uncertain at best."""
        twin = max(self.twin.verdict.confidence, MISSING_TWIN) if self.twin else 1
        return float(expit(self._log_odds)) * twin

    def standing(self, claims: Sequence[Claim]) -> float:
        """The log-odds with which the planes compete."""
        standing = self._log_odds + _GIVEN_PLANE * self.is_given
        if self.twin:
            # Where a twin is missing, a good fit says nothing for the plane.
            twin = max(self.twin.verdict.log_odds, _LONE_CORONAL)
            return standing + twin - max(self._log_odds, 0) * (len(self.hemispheres) == 1)
        is_lone = self.first.atlas.has_hemispheres and not self.first.verdict.clues.registrations
        # A close-up of one hippocampus suits both planes, and the coronal judge is the milder.
        is_contested = any(self._overlaps(other) for other in claims if other is not self)
        return standing + _LONE_CORONAL * (is_lone and is_contested)

    def _overlaps(self, other: Claim) -> bool:
        ours, theirs = self.first.verdict, other.first.verdict
        if not (ours.scores and theirs.scores):
            return False
        return overlap(ours.best.points, theirs.best.points, 1 / scale_of(ours.best.pose))

    @property
    def _log_odds(self) -> float:
        return self.first.verdict.log_odds - _MISMATCH_COST * self.misfit


def strongest_claim(inquiries: Sequence[Inquiry], given: str | None) -> Job[Claim]:
    """Search in step, the likelier planes first, until a claim convinces or nothing is left."""
    misfits = _misfits(inquiries)
    claims = {
        each: Claim(each, None, misfits[each], each.atlas.plane == given) for each in inquiries
    }
    stretches = pairwise(0.9 * (1 - 0.4**n) for n in count())
    for worst in (_FAIR_MISMATCH, _HOPELESS_MISMATCH):
        admitted = [e for e in inquiries if misfits[e] < worst or claims[e].is_given]
        while all(claim.confidence < FOUND for claim in claims.values()) and (
            unconvinced := [e for e in admitted if e.pending and e.verdict.confidence < FOUND]
        ):
            for each in unconvinced:
                rival = next((c.first for c in claims.values() if c.confidence >= FOUND), None)
                if rival and not each.verdict.clues.registrations and not claims[each].is_given:
                    each.narrow_to(rival.verdict.best)
                claims[each] = yield from within(*next(stretches), _pursue(claims[each]))
    return max(claims.values(), key=lambda claim: claim.standing(list(claims.values())))


def _pursue(claim: Claim) -> Job[Claim]:
    """One more search, and a look at the other hemisphere if that has found something better."""
    verdict = claim.first.verdict
    before = verdict.log_odds
    yield from within(0, 0.7, claim.first.search_further())
    if verdict.log_odds == before or verdict.confidence < UNCERTAIN / 4:
        return claim
    finding = as_one_stage("Looking at the other hemisphere", find_twin(claim.first))
    return replace(claim, twin=(yield from within(0.7, 1, finding)))


def _misfits(inquiries: Sequence[Inquiry]) -> dict[Inquiry, float]:
    costs = {
        e: e.verdict.clues.registrations[0].cost for e in inquiries if e.verdict.clues.registrations
    }
    misfits = {each: mismatch(cost, min(costs.values())) for each, cost in costs.items()}
    # A frame that cuts a section at its midline leaves only the coronal plane a silhouette.
    return {each: misfits.get(each, _FAIR_MISMATCH if costs else 0.0) for each in inquiries}
