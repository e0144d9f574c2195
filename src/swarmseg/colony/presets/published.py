"""The model of Fiorina et al. 2011, with nothing added."""

from collections.abc import Callable
from functools import partial

from swarmseg.colony import rules
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.peaks import peak_at
from swarmseg.colony.site import Site
from swarmseg.colony.terrain import Terrain
from swarmseg.geometry import Array
from swarmseg.images.window import Voxel, Window

_VISITS = 10


def survey(site: Site, parameters: GrowParameters) -> Terrain:
    """Equation 4, over the image's range so that Δ runs from 0 to 1, or its two variants."""
    low, high = site.contrast_range()
    if parameters.rule == "gaussian":
        mean, deviation = peak_at(site)
        rule = partial(rules.gaussian, mean=mean, deviation=deviation)
        words = f"gaussian, {mean:.4g} ± {deviation:.3g}"
    elif parameters.rule == "inverse":
        rule = partial(rules.ramp, barren=high, fertile=low)
        words = f"inverse, from {high:.4g} down to {low:.4g}"
    else:
        rule = partial(rules.ramp, barren=low, fertile=high)
        words = f"linear, from {low:.4g} up to {high:.4g}"
    return published_terrain(site.filtered(rule), words, site.anthill)


def published_terrain(deposit: Callable[[Window], Array], rule: str, anthill: Voxel) -> Terrain:
    return Terrain(
        deposit, rule, anthill, barren=0, visits=_VISITS, keeps_islands=True, is_published=True
    )
