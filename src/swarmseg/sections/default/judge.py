"""Weigh a candidate's evidence into the odds that it is right.

The weights come from `scripts/train_judge.py`.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Judge:
    weights: dict[str, float]
    slope: float
    offset: float

    def score(self, evidence: dict[str, float]) -> float:
        """Higher is better, among the candidates of one section."""
        return float(sum(weight * evidence[name] for name, weight in self.weights.items()))

    def log_odds(self, best_score: float) -> float:
        """That a section's best candidate is a usable fit."""
        return self.slope * best_score + self.offset


def weights_path(plane: str) -> Path:
    return Path(__file__).with_name(f"judge_{plane}.json")


@cache
def packaged_judge(plane: str) -> Judge:
    return Judge(**json.loads(weights_path(plane).read_bytes()))
