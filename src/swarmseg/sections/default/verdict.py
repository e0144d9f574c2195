"""What the candidates of one section add up to."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import softmax

from swarmseg.sections.default.candidates import Candidate
from swarmseg.sections.default.evidence import evidence
from swarmseg.sections.default.judge import Judge
from swarmseg.sections.default.searches import Clues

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
    def confidence(self) -> float:
        return self.judge.confidence(max(self.scores.values(), default=-np.inf))

    def plate(self, numbers: list[int]) -> int:
        """The likeliest of these plates, from all candidates' shapes and from the silhouette."""
        templates = [candidate.lead.template for candidate in self.scores]
        spreads = [[_SPREAD_JOINED if each.is_joined else _SPREAD_APART] for each in templates]
        misses = np.subtract.outer([each.plate for each in templates], numbers) / spreads
        likelihood = softmax(list(self.scores.values())) @ np.exp(-0.5 * misses**2)
        if self.clues.registrations:
            mismatches = np.array([self.clues.mismatch(number) for number in numbers])
            likelihood *= np.exp(-mismatches / _SILHOUETTE_TOLERANCE)
        expected = likelihood @ numbers / likelihood.sum()
        return min(numbers, key=lambda number: abs(number - expected))
