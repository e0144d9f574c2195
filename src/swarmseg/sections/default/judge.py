"""Weigh a candidate's evidence into the odds that it is right.

The weights come from `scripts/train_judge.py`.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from scipy.special import expit

WEIGHTS_PATH = Path(__file__).with_name("judge.json")


@dataclass(frozen=True)
class Judge:
    weights: dict[str, float]
    slope: float
    offset: float

    def score(self, evidence: dict[str, float]) -> float:
        """Higher is better, among the candidates of one section."""
        return float(sum(weight * evidence[name] for name, weight in self.weights.items()))

    def confidence(self, best_score: float) -> float:
        """The chance that a section's best candidate is a usable fit."""
        return float(expit(self.slope * best_score + self.offset))


@cache
def packaged_judge() -> Judge:
    return Judge(**json.loads(WEIGHTS_PATH.read_bytes()))
