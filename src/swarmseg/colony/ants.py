"""The ants' laws, equations 1 to 6 of Fiorina et al. 2011, and the kernels that apply them.

The kernels work on flat arrays over a window with a closed rim, so that a neighbour is a fixed
offset away and no index needs a check.
"""

from typing import NamedTuple, Self

import numpy as np
from numba import njit

from swarmseg.colony.parameters import AntParameters
from swarmseg.colony.terrain import BREAK_EVEN, CEILING, Terrain
from swarmseg.geometry import Array

RIM = 2
"""Closed voxels around a window. A parent looks this far to count its offspring."""
RELEASES, RELEASED, MARKED, FILLED = range(4)
"""A colony's ledger: how many releases, their sum of Δ, voxels visited, and fertile ones of those."""

_MOST_OFFSPRING = 26
_ROUNDING = 1e-6
"""Energies are sums of tenths, which must not miss a limit by a rounding error."""


class Laws(NamedTuple):
    beta: float
    delta: float
    eta: float
    h_factor: float
    """H_fac of equation 3."""
    alpha: float
    death_energy: float
    breeding_energy: float
    most_visits: float
    """A voxel closes after so many visits, even below the ceiling. The paper has no such limit."""
    break_even: float
    """Stands in for ⟨Δ⟩ in equation 6. With 0 it is the colony's mean release, as in the paper."""

    @classmethod
    def of(cls, ants: AntParameters, terrain: Terrain) -> Self:
        visits = float(ants.visits or terrain.visits)
        return cls(
            ants.beta,
            ants.delta,
            ants.eta,
            CEILING / visits,
            ants.alpha,
            ants.death_energy,
            ants.breeding_energy,
            np.inf if terrain.is_published else visits,
            0.0 if terrain.is_published else BREAK_EVEN,
        )


class Ground(NamedTuple):
    """Flat arrays over a window and its rim."""

    deposit: Array
    """Δ, from 0 to 1."""
    pheromone: Array
    """σ."""
    weight: Array
    """W(σ), or 0 where an ant may not go: taken, closed, or outside the habitat."""
    narrow: Array
    """Beside a barrier, where a diagonal step could slip through it. Empty if there is none."""
    steps: Array
    """The offsets of the neighbours, those that share a face first."""
    faces: int
    """How many of them share a face."""
    surroundings: Array
    """The offsets of the 5×5×5 voxels around one, nearest first."""


class Ants(NamedTuple):
    """Room for ants, of which only the first are alive."""

    places: Array
    energies: Array


@njit(cache=True, nogil=True, inline="always")
def attraction(pheromone: float, laws: Laws) -> float:
    """W(σ), equation 2."""
    return (1 + pheromone / (1 + laws.delta * pheromone)) ** laws.beta


@njit(cache=True, nogil=True, inline="always")
def next_energy(energy: float, release: float, mean_release: float, laws: Laws) -> float:
    """Equation 6. A colony that has never released anything starves."""
    return energy + laws.alpha * ((release / mean_release if mean_release > 0 else 0) - 1)


@njit(cache=True, nogil=True, inline="always")
def _reach(ground: Ground, place: int) -> int:
    """How many of the steps may be taken from here."""
    return ground.faces if len(ground.narrow) and ground.narrow[place] else len(ground.steps)


@njit(cache=True, nogil=True, inline="always")
def destination(ground: Ground, place: int, chance: float) -> int:
    """A neighbour drawn by equation 1, with `chance` from 0 to 1, or -1 if none is open."""
    weight, steps = ground.weight, ground.steps[: _reach(ground, place)]
    total = np.float32(0)
    for step in steps:
        total += weight[np.uint64(place + step)]
    if total == 0:
        return -1
    left, chosen = chance * total, -1
    for step in steps:
        own = weight[np.uint64(place + step)]
        if own > 0:
            chosen, left = place + step, left - own
            if left < 0:
                break
    return chosen


@njit(cache=True, nogil=True, inline="always")
def _release(ground: Ground, laws: Laws, place: int) -> float:
    """Equation 3. Returns the voxel's weight for when the ant has left."""
    amount = laws.eta + laws.h_factor * ground.deposit[place]
    pheromone = ground.pheromone[place] + amount
    ground.pheromone[place] = min(pheromone, CEILING)
    is_closed = pheromone >= min(CEILING, (laws.most_visits - 0.5) * amount)
    return 0.0 if is_closed else attraction(pheromone, laws)


@njit(cache=True, nogil=True, inline="always")
def _offspring(ground: Ground, place: int, room: int) -> int:
    """26 times the mean deposit around a voxel, but no more than there is room for."""
    share, brood = _MOST_OFFSPRING / len(ground.surroundings), 0.5
    for step in ground.surroundings:
        brood += share * ground.deposit[np.uint64(place + step)]
        if brood >= room:
            return room
    return int(brood)


@njit(cache=True, nogil=True, inline="always")
def _hatch(ground: Ground, laws: Laws, place: int, ants: Ants, count: int) -> int:
    """Equation 5: put a newborn on an open voxel, and return the new count."""
    ground.weight[place] = 0
    ants.places[count], ants.energies[count] = place, 1 + laws.alpha
    return count + 1


@njit(cache=True, nogil=True)
def found(ground: Ground, laws: Laws, anthill: int, ants: Ants) -> int:
    """Put an ant on each open neighbour of the anthill, or on the anthill if it has none."""
    count = 0
    for step in ground.steps[: _reach(ground, anthill)]:
        if ground.weight[anthill + step] > 0:
            count = _hatch(ground, laws, anthill + step, ants, count)
    if count == 0 and ground.weight[anthill] > 0:
        count = _hatch(ground, laws, anthill, ants, count)
    return count


@njit(cache=True, nogil=True)
def live_one_cycle(
    ground: Ground,
    laws: Laws,
    ants: Ants,
    chances: Array,
    survivors: Ants,
    trail: Array,
    ledger: Array,
) -> int:
    """Each ant releases pheromone, and then dies, or moves and perhaps breeds.

    `chances` has a random number for each living ant. Voxels that are visited for the first time
    are added to `trail`. Returns the number of survivors, newborns included.
    """
    count, marked, filled = 0, int(ledger[MARKED]), 0
    releases, released = ledger[RELEASES], ledger[RELEASED]
    free = np.empty(_MOST_OFFSPRING, np.int64)
    for ant in range(len(chances)):
        place = ants.places[ant]
        release = ground.deposit[place]
        if ground.pheromone[place] == 0:
            trail[marked] = place
            marked, filled = marked + 1, filled + (release >= BREAK_EVEN)
        weight = _release(ground, laws, place)
        releases, released = releases + 1, released + release
        energy = next_energy(
            ants.energies[ant], release, laws.break_even or released / releases, laws
        )
        ground.weight[place] = weight
        if energy < laws.death_energy - _ROUNDING:
            continue
        place = destination(ground, place, chances[ant])
        if place < 0:
            continue
        count = _hatch(ground, laws, place, survivors, count)
        if energy < laws.breeding_energy - _ROUNDING:
            survivors.energies[count - 1] = energy
            continue
        room = 0
        for step in ground.steps[: _reach(ground, place)]:
            free[room] = place + step
            room += ground.weight[np.uint64(place + step)] > 0
        # The draw's low digits are still unused, and pick where a small brood goes.
        chance = chances[ant] * 2**20 % 1
        for _ in range(_offspring(ground, place, room)):
            pick, chance = divmod(chance * room, 1)
            count = _hatch(ground, laws, free[int(pick)], survivors, count)
            room -= 1
            free[int(pick)] = free[room]
    ledger[RELEASES], ledger[RELEASED], ledger[MARKED] = releases, released, marked
    ledger[FILLED] += filled
    return count


@njit(cache=True, nogil=True)
def nest_again(ground: Ground, laws: Laws, trail: Array, ants: Ants) -> int:
    """Hatch ants on what a dead colony has left open: on its trail, and beside the fertile part."""
    count = 0
    for place in trail:
        if ground.weight[place] > 0:
            count = _hatch(ground, laws, place, ants, count)
        if ground.deposit[place] >= BREAK_EVEN:
            for step in ground.steps[: _reach(ground, place)]:
                if ground.weight[np.uint64(place + step)] > 0:
                    count = _hatch(ground, laws, place + step, ants, count)
    return count
