"""Two small networks: one outlines the nodule on a fan of rays, and one settles each voxel.

The weights come from `scripts/train_nodule_deposit.py`, which runs this same code on tensors.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from swarmseg.colony.presets.nodule.rays import DIRECTIONS, SHELLS
from swarmseg.geometry import Array

WEIGHTS_PATH = Path(__file__).with_name("weights.npz")
FORMAT_VERSION = 1
BLOCKS = 6


def _rectified(values: Array) -> Array:
    return np.maximum(values, 0, out=values)


@dataclass(frozen=True)
class Network:
    weights: Mapping[str, Any]
    """A matrix and a bias for each layer."""
    library: Any = np
    """NumPy, or PyTorch in training."""
    rectify: Callable[[Array], Array] = _rectified

    def outline(self, cell_features: Array) -> Array:
        """From (features, ..., shells, rays) to each cell's log-odds, followed by its hints."""
        state = self._layer("cells", cell_features)
        for block in range(BLOCKS):
            messages = self.rectify(self._layer(f"send{block}", state))
            state = state + self._layer(f"receive{block}", self._passed_on(messages))
        return self._layer("outline", state)

    def settle(self, outline: Array, textures: Array, positions: Array) -> Array:
        """The log-odds of voxels, from the outline at each, and its own features."""
        state = self.library.concatenate([outline / 4, textures, positions])
        for name in ("voxels", "hidden"):
            state = self.rectify(self._layer(name, state))
        return outline[0] + self._layer("verdict", state)[0]

    def _layer(self, name: str, inputs: Array) -> Array:
        outputs = self.weights[name] @ inputs.reshape(len(inputs), -1)
        outputs += self.weights[f"{name}_bias"][:, None]
        return outputs.reshape(len(outputs), *inputs.shape[1:])

    def _passed_on(self, messages: Array) -> Array:
        """Each eighth of the channels stays put, or travels one way across or along the rays."""
        across, along = self._routes
        own, *groups = messages.reshape(1 + len(across) + len(along), -1, *messages.shape[1:])
        sideways = [group @ route for group, route in zip(groups, across, strict=False)]
        radial = [route @ group for group, route in zip(groups[len(across) :], along, strict=True)]
        return self.library.concatenate([own, *sideways, *radial])

    @cached_property
    def _routes(self) -> tuple[list[Array], list[Array]]:
        cosines = DIRECTIONS @ DIRECTIONS.T
        # To the next rays, to the same side of the fan, and to the opposite side.
        across = [np.exp(focus * cosines) * (cosines < 0.999) for focus in (16, 3, -3)]
        gaps = np.subtract.outer(np.arange(SHELLS), np.arange(SHELLS))
        # To the next shell and to the next few, outwards and inwards.
        outwards = [1.0 * (gaps == 1), (gaps > 0) * 0.25 * 0.75 ** (gaps - 1.0)]
        along = [*outwards, *(route.T for route in outwards)]
        return (
            [self.library.asarray(np.float32(route / route.sum(axis=0))) for route in across],
            [self.library.asarray(np.ascontiguousarray(route, np.float32)) for route in along],
        )


@cache
def packaged_network() -> Network:
    with np.load(WEIGHTS_PATH) as stored:
        weights = dict(stored)
    if weights.pop("format_version") != FORMAT_VERSION:
        raise ValueError(f"{WEIGHTS_PATH} is not of format {FORMAT_VERSION}")
    return Network(weights)
