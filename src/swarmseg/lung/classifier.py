"""A committee of multi-layer perceptrons, and its file of plain arrays."""

import os
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np
from scipy.special import expit

from swarmseg.atomic import write_atomically
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.lung import features

PACKAGED = Path(__file__).with_name("classifier.npz")
FORMAT_VERSION = 1
_LIMIT = 5
"""Standard deviations. A feature far beyond what was learned from must not decide alone."""


def standardized(rows: Array, mean: Array, deviation: Array) -> Array:
    return ((rows - mean) / deviation).clip(-_LIMIT, _LIMIT)


@dataclass(frozen=True, eq=False)
class Classifier:
    mean: Array
    deviation: Array
    weights: tuple[Array, ...]
    """For each layer, shape (members, inputs, outputs)."""
    biases: tuple[Array, ...]
    """For each layer, shape (members, outputs)."""

    def probabilities(self, rows: Array) -> Array:
        """From the members' mean log-odds."""
        if not len(rows):
            return np.empty(0)
        state = standardized(rows, self.mean, self.deviation)
        for layer, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True)):
            state = (state.clip(min=0) if layer else state) @ weights + biases[:, None]
        return expit(state.mean(axis=0, dtype=float)[:, 0])

    def save(self, path: str | os.PathLike[str]) -> None:
        arrays = {f"weights{n}": each.astype(np.float16) for n, each in enumerate(self.weights)}
        arrays |= {f"biases{n}": each for n, each in enumerate(self.biases)}
        arrays |= {"mean": self.mean, "deviation": self.deviation}
        arrays["versions"] = np.array([FORMAT_VERSION, features.VERSION])
        content = BytesIO()
        np.savez_compressed(content, allow_pickle=False, **arrays)
        write_atomically(Path(path), content.getvalue())

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Self:
        """A saved classifier, or the packaged one."""
        path = Path(path or PACKAGED).expanduser()
        try:
            with path.open("rb") as file, np.load(file) as stored:
                arrays = {name: stored[name].astype(np.float32) for name in stored}
            versions = arrays["versions"].tolist()
            layers = range(sum(name.startswith("weights") for name in arrays))
            weights, biases = (
                [arrays[f"{kind}{n}"] for n in layers] for kind in ("weights", "biases")
            )
            loaded = cls(arrays["mean"], arrays["deviation"], tuple(weights), tuple(biases))
            is_current = versions == [FORMAT_VERSION, features.VERSION]
            if is_current and not np.isfinite(loaded.probabilities(np.zeros((1, features.COUNT)))):
                raise ValueError
        except OSError as error:
            raise InputError(f"the classifier {path} cannot be read: {error.strerror}") from None
        except ValueError, KeyError, TypeError, IndexError, EOFError, BadZipFile:
            raise InputError(f"{path} is damaged, or is not a nodule classifier") from None
        if not is_current:
            raise InputError(f"{path} is a classifier for another version: train it again")
        return loaded
