"""A deposit that the user has worked out."""

from typing import Any

import numpy as np

from swarmseg.colony.habitat import check_shape
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.presets.published import published_terrain
from swarmseg.colony.site import Site
from swarmseg.colony.terrain import Terrain
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.volume import Volume
from swarmseg.images.window import Window

_RULE = "the deposit supplied"


def survey(site: Site, parameters: GrowParameters, deposit: Any) -> Terrain:
    check_shape("deposit", deposit, site.volume)
    supplied = Volume(deposit)
    low, high = supplied.extremes
    if low >= 0 and high <= 1:
        low, high = 0, 1
    if not low < high:
        raise InputError("the deposit has the same value everywhere")

    def scaled(window: Window) -> Array:
        return np.nan_to_num((supplied.read(window) - low) / (high - low), posinf=0, neginf=0)

    if parameters.preset == "published":
        return published_terrain(scaled, _RULE, site.anthill)
    return Terrain(scaled, _RULE, site.anthill)
