"""A preset is a module here, with a function `survey(site, parameters) -> Terrain`.

It shapes the deposit, the habitat and the read-out. The colony alone grows the region.
"""

from importlib import import_module

from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.site import Site
from swarmseg.colony.terrain import Terrain


def survey(site: Site, parameters: GrowParameters) -> Terrain:
    return import_module(f"{__name__}.{parameters.preset}").survey(site, parameters)
