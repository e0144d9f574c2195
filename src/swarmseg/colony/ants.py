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
"""A colony's ledger: its releases, their sum of Δ, the voxels visited, and the fertile ones."""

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
    is_open: Array
    """False where an ant may not go: taken, closed, or outside the habitat."""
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


_kernel = njit(cache=True, nogil=True, error_model="numpy")
_inlined = njit(cache=True, nogil=True, error_model="numpy", forceinline=True)


@_inlined
def attraction(pheromone: float, laws: Laws) -> float:
    """W(σ), equation 2."""
    smell = np.float32(1 + pheromone / (1 + laws.delta * pheromone))
    return float(smell ** np.float32(laws.beta))


@_inlined
def next_energy(energy: float, release: float, mean_release: float, laws: Laws) -> float:
    """Equation 6. A colony that has never released anything starves."""
    return energy + laws.alpha * ((release / mean_release if mean_release > 0 else 0) - 1)


@_inlined
def open_neighbours(is_open: Array, steps: Array, reach: int, place: int, free: Array) -> int:
    """List in `free` where the first `reach` steps lead to open voxels, and return how many."""
    room = np.uint64(0)
    for step in range(reach):
        # Unsigned indices spare a test for negative ones, and a sum spares a branch.
        free[room] = neighbour = np.uint64(place + steps[step])
        room += np.uint64(is_open[neighbour])
    return int(np.int64(room))


@_inlined
def destination(
    pheromone: Array, laws: Laws, free: Array, room: int, chance: float, sums: Array
) -> int:
    """One of the open neighbours, drawn by equation 1 with a `chance` from 0 to 1."""
    total, passed = 0.0, 0
    for each in range(room if room > 1 else 0):
        smell = pheromone[free[each]]
        total += attraction(smell, laws) if smell else 1
        sums[each] = total
    for each in range(room - 1):
        passed += sums[each] <= chance * total
    return int(np.int64(free[passed]))


@_inlined
def offspring(deposit: Array, surroundings: Array, place: int, room: int) -> int:
    """26 times the mean deposit around a voxel, but no more than there is room for."""
    share, brood = _MOST_OFFSPRING / len(surroundings), 0.5
    for step in range(len(surroundings)):
        if brood >= room:
            break
        brood += share * deposit[np.uint64(place + surroundings[step])]
    return min(int(brood), room)


@_kernel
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
    deposit, pheromone, is_open, narrow, steps, faces, surroundings = ground
    (old_places, old_energies), (places, energies) = ants, survivors
    count, marked, filled = 0, int(ledger[MARKED]), 0
    releases, released = ledger[RELEASES], ledger[RELEASED]
    free, sums = np.empty(len(steps), np.uint64), np.empty(len(steps))
    for ant in range(len(chances)):
        place, chance = old_places[ant], chances[ant]
        release = deposit[place]
        if pheromone[place] == 0:
            trail[marked] = place
            marked, filled = marked + 1, filled + (release >= BREAK_EVEN)
        amount = laws.eta + laws.h_factor * release  # Equation 3.
        total = pheromone[place] + amount
        pheromone[place] = min(total, CEILING)
        is_open[place] = total < min(CEILING, (laws.most_visits - 0.5) * amount)

        releases, released = releases + 1, released + release
        mean_release = laws.break_even or released / releases
        energy = next_energy(old_energies[ant], release, mean_release, laws)
        if energy < laws.death_energy - _ROUNDING:
            continue
        reach = faces if len(narrow) and narrow[place] else len(steps)
        room = open_neighbours(is_open, steps, reach, place, free)
        if not room:
            continue
        place = destination(pheromone, laws, free, room, chance, sums)
        breeds = energy >= laws.breeding_energy - _ROUNDING
        places[count], energies[count] = place, 1 + laws.alpha if breeds else energy
        is_open[place], count = False, count + 1
        if not breeds:
            continue

        reach = faces if len(narrow) and narrow[place] else len(steps)
        room = open_neighbours(is_open, steps, reach, place, free)
        # The draw's low digits are still unused, and say where the brood starts.
        first = int(chance * 2**20 * room) % max(room, 1)
        for child in range(offspring(deposit, surroundings, place, room)):
            cradle = free[first - child if child <= first else first - child + room]
            places[count], energies[count] = cradle, 1 + laws.alpha  # Equation 5.
            is_open[cradle], count = False, count + 1
    ledger[RELEASES], ledger[RELEASED], ledger[MARKED] = releases, released, marked
    ledger[FILLED] += filled
    return count


@_kernel
def hatch_around(ground: Ground, laws: Laws, nests: Array, ants: Ants) -> int:
    """Put a newborn on each open neighbour of the nests, and return how many there are."""
    _, _, is_open, narrow, steps, faces, _ = ground
    places, energies = ants
    count, free = 0, np.empty(len(steps), np.uint64)
    for nest in nests:
        reach = faces if len(narrow) and narrow[nest] else len(steps)
        for child in range(open_neighbours(is_open, steps, reach, nest, free)):
            places[count], energies[count] = free[child], 1 + laws.alpha
            is_open[free[child]], count = False, count + 1
    return count
