"""Run one colony of `swarmseg.colony` to its death."""

from collections.abc import Iterator

import numpy as np

from swarmseg.colony.colony import Colony
from swarmseg.colony.habitat import Habitat
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.terrain import Terrain

_PARAMETERS = GrowParameters(largest_share=1)


def nest(
    terrain: Terrain,
    habitat: Habitat,
    rng: np.random.Generator,
    parameters: GrowParameters = _PARAMETERS,
) -> Iterator[Colony]:
    """Yield the colony at each chance to stop. It has no rivals, and so needs no claims."""
    colony = Colony(1, terrain, habitat, parameters, rng)
    yield from (colony for _ in colony.settle())
    colony.found()
    while colony.count:
        yield from (colony for _ in colony.make_room())
        colony.live_one_cycle()
        yield colony
