"""A lung nodule in CT. The deposit is the learned chance that radiologists outline a voxel."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import expit

from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.presets.nodule import features
from swarmseg.colony.presets.nodule.fan import DOUBTFUL, Fan
from swarmseg.colony.presets.nodule.network import Network, packaged_network
from swarmseg.colony.presets.nodule.rays import CELLS, REACH, SAMPLES
from swarmseg.colony.site import Site
from swarmseg.colony.terrain import BREAK_EVEN, Terrain
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.window import Voxel, Window, as_voxel

_RECENTRINGS = 2
_LEAST_KEPT = 0.4
"""A fan that sees less than this share of what the last one saw has left the nodule."""
_FINEST_READ, _ANTHILL_REACH = 0.4, 3.0
"""In mm."""
_LUNG = (-1100, -400)


def survey(site: Site, parameters: GrowParameters) -> Terrain:
    if parameters.rule not in ("auto", "linear"):
        raise InputError(
            f"the nodule preset has its own deposit, and cannot follow the {parameters.rule} rule"
        )
    if site.volume.spacing is None:
        raise InputError("the nodule preset works in mm, but the image has no spacing: give one")
    network = packaged_network()
    fan = _centred_fan(network, site)
    reach = Window.around(np.rint(fan.candidates / site.volume.voxel_sides) + site.anthill)
    extent = Window.spanning([reach.grown(1), site.around(1)]).clipped(site.volume.frame)
    deposit = partial(_deposit, network, site, fan)
    rule = "learned from radiologists' outlines of lung nodules"
    return Terrain(deposit, rule, _fertile_anthill(site, deposit), first=extent, extent=extent)


def _centred_fan(network: Network, site: Site) -> Fan:
    """Look from the click, and then from the middle of what was seen."""
    sides = site.volume.voxel_sides
    window, step = site.around(np.ceil(1.25 * REACH / sides)), np.ceil(_FINEST_READ / sides)
    hounsfield = site.read(window, step)
    _check_units(site, hounsfield)
    image, anthill = features.densities(hounsfield), np.subtract(site.anthill, window.start)

    def fan_at(centre: Array) -> Fan:
        profiles = features.sampled(image, (anthill + (centre + SAMPLES) / sides) / step)
        return Fan(centre, network.outline(features.cell_features(profiles, CELLS, sides)))

    fan = fan_at(np.zeros(3))
    for _ in range(_RECENTRINGS):
        if fan.is_empty or (moved := fan_at(fan.centroid)).mm3 < _LEAST_KEPT * fan.mm3:
            break
        fan = moved
    return fan


def _check_units(site: Site, nearby: Array) -> None:
    def has_lung(values: Array) -> bool:
        return any(((plane > _LUNG[0]) & (plane < _LUNG[1])).any() for plane in values)

    frame = site.volume.frame
    if not has_lung(nearby) and not has_lung(site.read(frame, np.ceil(np.divide(frame.shape, 64)))):
        raise InputError(
            "the nodule preset needs a CT in Hounsfield units, but this image has nothing as dark "
            f"as lung ({_LUNG[0]} to {_LUNG[1]} HU). For other images use the default preset"
        )


def _deposit(network: Network, site: Site, fan: Fan, window: Window) -> Array:
    sides = site.volume.voxel_sides
    points = _points(site, window)
    outline = fan.outline_at(points)
    likely = np.flatnonzero(outline[0] > DOUBTFUL)
    wider = window.grown(features.HALO).clipped(site.volume.frame)
    textures = features.textures(features.densities(site.read(wider)), sides)
    textures = textures[:, *window.within(wider)].reshape(len(textures), -1)
    positions = features.position_features(points[likely] - fan.centre, sides)
    deposit = np.zeros(window.size, np.float32)
    deposit[likely] = expit(network.settle(outline[:, likely], textures[:, likely], positions))
    return deposit.reshape(window.shape)


def _fertile_anthill(site: Site, deposit: Callable[[Window], Array]) -> Voxel:
    """The fertile voxel nearest to the click, which may have fallen in a cavity or off the edge."""
    sides = site.volume.voxel_sides
    near = site.around(np.ceil(_ANTHILL_REACH / sides))
    fertile = _points(site, near)[deposit(near).ravel() >= BREAK_EVEN]
    if not len(fertile):
        return site.anthill
    nearest = fertile[np.linalg.norm(fertile, axis=1).argmin()]
    return as_voxel(np.rint(nearest / sides) + site.anthill)


def _points(site: Site, window: Window) -> Array:
    """A window's voxels in mm from the anthill, shape (n, 3)."""
    return (window.voxels - site.anthill) * site.volume.voxel_sides
