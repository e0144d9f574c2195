"""Train the classifier on annotated scans. Fitting needs scikit-learn, the `train` extra."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.volume import Volume
from swarmseg.jobs import Job, Progress, drain
from swarmseg.lung.classifier import Classifier, standardized
from swarmseg.lung.froc import Mark, hits
from swarmseg.lung.pipeline import search_job

_HIDDEN = (96, 32)
_MEMBERS, _EPOCHS, _LEAST_ROWS_AN_EPOCH = 4, 24, 4000
_FALSE_TO_TRUE = 6
_BATCH, _RATE, _DECAY, _JITTER = 256, 2e-3, 0.05, 0.25
_RARITY = 6
"""The odds are divided by this, because training shows far more nodules than a scan does."""
_INVISIBLE = 0.03
"""This share of the nodules, the least likely, is not taught: their candidates are vessels."""
_NEAR_MM = 3
"""A candidate this near to a mark's edge may be part of it, so nothing is learned from it."""


@dataclass(frozen=True, eq=False)
class Examples:
    """The candidates of one scan, and the truth about it."""

    features: Array
    centres: Array
    marks: tuple[Mark, ...]
    is_complete: bool = True
    """Whether every nodule is marked. If not, the other candidates are not taken to be false."""

    @property
    def on_nodules(self) -> list[Array]:
        """For each nodule that has candidates, their rows, in the order of nesting."""
        on_marks = hits(self.centres, [mark for mark in self.marks if mark.counts])
        return [np.flatnonzero(is_on) for is_on in on_marks.T if is_on.any()]

    @property
    def is_nodule(self) -> Array:
        """Of the candidates on each nodule, the first to nest. The others are parts of it."""
        return np.isin(np.arange(len(self.centres)), [rows[0] for rows in self.on_nodules])

    @property
    def is_false(self) -> Array:
        wider = [Mark(m.x_mm, m.y_mm, m.z_mm, 1.3 * m.diameter_mm + _NEAR_MM) for m in self.marks]
        return ~hits(self.centres, wider).any(axis=1) & self.is_complete


def examples_job(
    volume: Volume, marks: Iterable[Mark], *, seed: int = 0, is_complete: bool = True
) -> Job[Examples]:
    """Run the search over one annotated scan."""
    found = yield from search_job(volume, seed)
    return Examples(found.features, found.centres, tuple(marks), is_complete)


def train(scans: Iterable[tuple[Volume, Iterable[Mark]]], *, seed: int = 0) -> Classifier:
    """From scans in which every nodule is marked. Give a generator to hold one at a time.

    `Classifier.save` writes the file that the parameter `classifier` takes.
    """
    examples = [drain(examples_job(volume, marks, seed=seed)) for volume, marks in scans]
    return drain(fit_job(examples, seed=seed))


def fit_job(
    examples: Sequence[Examples], *, seed: int = 0, members: int = _MEMBERS
) -> Job[Classifier]:
    """Each epoch shows each nodule's best candidate, and false ones, the hard more often."""
    from sklearn.neural_network import MLPClassifier

    true = [each.features[rows] for each in examples for rows in each.on_nodules]
    false = [each.features[each.is_false] for each in examples if each.is_false.any()]
    if not true:
        raise InputError(
            "no candidate lies on an annotated nodule: check that the centres are patient "
            "coordinates (LPS, in mm) of these scans"
        )
    if not false:
        raise InputError("there is no false candidate to learn from: add a fully annotated scan")
    parts, others = np.concatenate(true), np.concatenate(false)
    starts = np.cumsum([0, *map(len, true[:-1])])
    nodules = parts[starts]
    mean = (nodules.mean(axis=0) + others.mean(axis=0)) / 2
    deviation = np.sqrt((nodules.var(axis=0) + others.var(axis=0)) / 2) + np.float32(1e-3)
    parts, others = (standardized(each, mean, deviation) for each in (parts, others))

    rng, networks = np.random.default_rng(seed), []
    shown = max(len(nodules), _LEAST_ROWS_AN_EPOCH // (1 + _FALSE_TO_TRUE))
    truth = np.arange(shown * (1 + _FALSE_TO_TRUE)) < shown
    for member in range(members):
        state = np.random.RandomState(rng.integers(2**31))
        network = MLPClassifier(
            _HIDDEN, alpha=_DECAY, batch_size=_BATCH, learning_rate_init=_RATE, random_state=state
        )
        nodules, chances, late = parts[starts], np.full(len(others), 1 / len(others)), []
        for epoch in range(_EPOCHS):
            yield Progress("Training", (member + epoch / _EPOCHS) / members)
            if epoch % 6 == 2:
                chances = 0.03 + network.predict_proba(others)[:, 1].astype(float)
                chances /= chances.sum()
                nodules = parts[_best_parts(network.predict_proba(parts)[:, 1], starts)]
            drawn = rng.choice(len(others), shown * _FALSE_TO_TRUE, p=chances)
            rows = np.concatenate([nodules[np.arange(shown) % len(nodules)], others[drawn]])
            rows += _JITTER * 12**0.5 * (rng.random(rows.shape, np.float32) - 0.5)
            network.partial_fit(rows, truth, classes=[False, True])
            if epoch >= _EPOCHS // 2:
                late.append([each.copy() for each in network.coefs_ + network.intercepts_])
        # The mean of the late epochs' weights is steadier than the last.
        networks.append([np.mean(each, axis=0) for each in zip(*late, strict=True)])
        networks[-1][-1] -= np.log(_RARITY)
    arrays = tuple(np.stack(each) for each in zip(*networks, strict=True))
    return Classifier(mean, deviation, arrays[: len(arrays) // 2], arrays[len(arrays) // 2 :])


def _best_parts(probabilities: Array, starts: Array) -> Array:
    """The likeliest of each nodule's candidates, which need not be the first on a ragged one."""
    best = starts + np.array([each.argmax() for each in np.split(probabilities, starts[1:])])
    return best[np.argsort(probabilities[best])[int(_INVISIBLE * len(best)) :]]
