"""What the candidates of one section add up to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit, softmax

from swarmseg.geometry import Array
from swarmseg.sections.default.candidates import Candidate
from swarmseg.sections.default.evidence import evidence
from swarmseg.sections.default.judge import Judge
from swarmseg.sections.default.searches import Clues
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.results import Status

FOUND, UNCERTAIN = 0.85, 0.2
"""The least confidence for each status."""
MISSING_TWIN = 0.5
"""What is left of the confidence if the other hemisphere's structure is not found."""
# Whoever draws a region has seen the structure there, and wants the best fit to it.
_UNCERTAIN_IN_A_REGION = 0.02

# In plates: the shape changes fast where the dorsal and ventral parts are joined, then slowly.
_SPREAD_JOINED, _SPREAD_APART = 0.6, 1.5
_SILHOUETTE_TOLERANCE = 0.15


@dataclass
class Verdict:
    judge: Judge
    clues: Clues
    scores: dict[Candidate, float] = field(default_factory=dict)

    def hear(self, candidate: Candidate) -> None:
        self.scores[candidate] = self.judge.score(evidence(candidate, self.clues))

    @property
    def best(self) -> Candidate:
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def log_odds(self) -> float:
        return self.judge.log_odds(max(self.scores.values(), default=-np.inf))

    @property
    def confidence(self) -> float:
        return float(expit(self.log_odds))

    def likelihood(self, numbers: list[int]) -> Array:
        """Of each of these plates, from all candidates' shapes."""
        templates = [candidate.lead.template for candidate in self.scores]
        spreads = [[_SPREAD_JOINED if each.is_joined else _SPREAD_APART] for each in templates]
        misses = np.subtract.outer([each.plate for each in templates], numbers) / spreads
        return softmax(list(self.scores.values())) @ np.exp(-0.5 * misses**2)


def status_at(confidence: float, parameters: LocateParameters) -> Status:
    if confidence < (_UNCERTAIN_IN_A_REGION if parameters.region else UNCERTAIN):
        return Status.NOT_FOUND
    return Status.FOUND if confidence >= FOUND else Status.UNCERTAIN


def likeliest_plate(verdicts: Sequence[Verdict], numbers: list[int]) -> int:
    """From the shapes in each hemisphere, and from the silhouette."""
    likelihood, clues = sum(each.likelihood(numbers) for each in verdicts), verdicts[0].clues
    if clues.registrations:
        mismatches = np.array([clues.mismatch(number) for number in numbers])
        likelihood *= np.exp(-mismatches / _SILHOUETTE_TOLERANCE)
    expected = np.average(numbers, weights=likelihood)
    return min(numbers, key=lambda number: abs(number - expected))
