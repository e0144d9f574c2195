"""A layer straightened, and its signal from one end to the other."""

import numpy as np

from swarmseg.geometry import Array, Box
from swarmseg.images.section import Patch
from swarmseg.sections.measuring.regions import Gauge, region_offsets
from swarmseg.sections.measuring.results import Profile
from swarmseg.sections.subfields.bands import Band
from swarmseg.sections.subfields.boundaries import OFFSETS
from swarmseg.sections.subfields.outlining import sample


def profile_of(band: Band, planes: list[Array], box: Box, gauge: Gauge) -> Profile:
    """`planes` hold each channel's signal over `box`."""
    offsets = OFFSETS[::2, None] / gauge.um_per_px
    points = band.at(offsets)
    picture = np.dstack([sample(Patch(plane, box), points) for plane in planes])
    is_excluded = gauge.is_excluded(box, planes[0].shape).astype(np.float32)
    counts = sample(Patch(is_excluded, box), points) < 0.5
    counts &= (offsets >= band.reach[0]) & (offsets <= band.reach[1])
    layer, inner, outer = (
        counts & (offsets >= bounds.min(axis=0)) & (offsets <= bounds.max(axis=0))
        for bounds in region_offsets(band, gauge.scales, gauge.um_per_px)
    )
    return Profile(picture, offsets[:, 0], _mean(picture, layer), _mean(picture, inner | outer))


def _mean(picture: Array, where: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return picture.sum(axis=0, where=where[..., None]) / where.sum(axis=0)[:, None]
