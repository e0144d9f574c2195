"""From anthills to a mask."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swarmseg.colony import presets
from swarmseg.colony.colony import Colony
from swarmseg.colony.habitat import Habitat
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.presets import supplied
from swarmseg.colony.results import ColonyRecord, Growth
from swarmseg.colony.site import Site, given_voxels
from swarmseg.colony.snapshots import GrowthProgress
from swarmseg.colony.terrain import Terrain
from swarmseg.colony.territory import merged
from swarmseg.errors import InputError
from swarmseg.images.volume import Volume, check_is_volume
from swarmseg.images.window import Window
from swarmseg.jobs import Job, Progress, drain
from swarmseg.parameters import check_seed
from swarmseg.release import package_version

_HALF_DONE_CYCLES = 60
_HIGHEST_LABEL = 2**16 - 1


def grow(
    volume: Volume,
    anthills: ArrayLike,
    parameters: GrowParameters | None = None,
    *,
    seed: int = 0,
    labels: Sequence[int] | None = None,
    habitat: Any = None,
    barrier: Any = None,
    deposit: Any = None,
    **options: Any,
) -> Growth:
    """Segment the objects that hold the anthills, with a colony of ants for each.

    Parameters
    ----------
    volume
        From `read_volume`, or `Volume(array, spacing)`.
    anthills
        Zero-based voxels (z, y, x), or (y, x) in a 2D image. Fractions are rounded.
    parameters, **options
        Each option, such as `preset="nodule"`, replaces one field of `GrowParameters`.
    seed
        The same volume, anthills, parameters and seed give the same result.
    labels
        A positive label for each anthill. Colonies keep off each other's voxels, so different
        labels compete. Left out, all anthills are of label 1.
    habitat, barrier
        Arrays of the volume's shape. Ants stay where `habitat` is not 0, and neither enter nor
        slip diagonally through where `barrier` is not 0.
    deposit
        An array of the volume's shape to use in place of a deposition rule: high in the object,
        low outside it. Values outside 0 to 1 are scaled to that range.

    Raises
    ------
    InputError
        If an anthill cannot be used, or the image has no contrast.
    """
    extras = {"labels": labels, "habitat": habitat, "barrier": barrier, "deposit": deposit}
    return drain(grow_job(volume, anthills, parameters, seed=seed, **extras, **options))


def grow_job(
    volume: Volume,
    anthills: ArrayLike,
    parameters: GrowParameters | None = None,
    *,
    seed: int = 0,
    labels: Sequence[int] | None = None,
    habitat: Any = None,
    barrier: Any = None,
    deposit: Any = None,
    **options: Any,
) -> Job[Growth]:
    """`grow` as a job, to be watched or stopped. It yields a `GrowthProgress` at each cycle."""
    parameters = (parameters or GrowParameters()).changed(**options)
    check_is_volume(volume)
    check_seed(seed)
    if not (voxels := given_voxels(anthills, len(volume.shape))):
        raise InputError("there is no anthill: give a voxel inside the object")
    labels = _checked_labels(labels, len(voxels))
    where = Habitat(volume, habitat, barrier)
    for voxel in voxels:
        where.check(voxel)

    colonies = []
    for voxel, label, rng in zip(
        voxels, labels, np.random.default_rng(seed).spawn(len(voxels)), strict=True
    ):
        yield Progress("Surveying the anthill", 0.0)
        terrain = _survey(Site(volume, voxel), parameters, deposit, where)
        colonies.append(Colony(label, terrain, where, parameters, rng))
    yield from live(colonies)
    records = tuple(
        ColonyRecord(
            voxel, each.label, each.terrain.rule, tuple(each.population), each.moves, each.ran_away
        )
        for voxel, each in zip(voxels, colonies, strict=True)
    )
    territories = merged(colony.territory() for colony in colonies)
    return Growth(volume, parameters, seed, package_version(), records, territories)


def live(colonies: Sequence[Colony]) -> Job[None]:
    """Let colonies take their cycles in turn, until all have died."""
    anthills = np.array([colony.terrain.anthill for colony in colonies])
    for colony in colonies:
        yield from (Progress("Surveying the anthill", 0.0) for _ in colony.settle())
        colony.keep_off(anthills[(anthills != colony.terrain.anthill).any(axis=1)])
    for colony in colonies:
        colony.found()
        _stake_claims(colony, colonies)
    for cycle in count():
        if not (alive := [colony for colony in colonies if colony.count]):
            return
        fraction = cycle / (cycle + _HALF_DONE_CYCLES)
        yield _snapshot(colonies, cycle, fraction)
        for colony in alive:
            window = colony.window
            yield from (Progress("Growing", fraction) for _ in colony.make_room())
            for rival in _rivals(colony, colonies) if colony.window != window else ():
                colony.keep_off(rival.claims(with_trail=True))
            colony.live_one_cycle()
            _stake_claims(colony, colonies)


def _rivals(colony: Colony, colonies: Sequence[Colony]) -> list[Colony]:
    return [
        other for other in colonies if other is not colony and other.window.meets(colony.window)
    ]


def _stake_claims(colony: Colony, colonies: Sequence[Colony]) -> None:
    if rivals := _rivals(colony, colonies):
        claims = colony.claims(with_trail=False)
        for rival in rivals:
            rival.keep_off(claims)


def _snapshot(colonies: Sequence[Colony], cycle: int, fraction: float) -> GrowthProgress:
    views = [colony.view() for colony in colonies]
    population = sum(colony.count for colony in colonies)
    return GrowthProgress(
        "Growing", fraction, cycle, population, lambda: tuple(view() for view in views)
    )


def _survey(site: Site, parameters: GrowParameters, deposit: Any, habitat: Habitat) -> Terrain:
    if deposit is not None:
        return supplied.survey(site, parameters, deposit)
    terrain = presets.survey(site, parameters)
    # A preset knows nothing of the habitat, and must not carry an anthill across a barrier.
    between = Window.around([site.anthill, terrain.anthill])
    return terrain if habitat.admits(between).all() else replace(terrain, anthill=site.anthill)


def _checked_labels(labels: Sequence[int] | None, anthills: int) -> list[int]:
    if labels is None:
        return [1] * anthills
    if len(labels) != anthills or any(
        label not in range(1, _HIGHEST_LABEL + 1) for label in labels
    ):
        raise InputError(f"each anthill needs a label: a whole number from 1 to {_HIGHEST_LABEL}")
    return [int(label) for label in labels]
