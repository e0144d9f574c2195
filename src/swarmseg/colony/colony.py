"""One colony, from its anthill to its death."""

from collections.abc import Callable, Iterator

import numpy as np

from swarmseg.colony import ants as kernels
from swarmseg.colony.ants import FILLED, MARKED, RELEASES, Ants, Laws
from swarmseg.colony.habitat import Habitat
from swarmseg.colony.land import Land
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.snapshots import ColonyView
from swarmseg.colony.terrain import BREAK_EVEN, Terrain
from swarmseg.colony.territory import Territory
from swarmseg.geometry import Array
from swarmseg.images.window import Window

_FIRST_RADIUS = 20
_LEAST_WIDENING, _WIDENING = 16, 0.5
"""A side of the window moves out by so many voxels, or by this share of the window."""
_PACE = 2
"""How far a cycle can take the colony: a move, and a birth beside it."""
_PIECE = 2**20
"""The most voxels that are surveyed between two chances to stop."""
_MOST_CYCLES = 50_000


class Colony:
    _ants: Ants
    _spare: Ants
    _trail: Array
    """The places that ants have visited, in the order of their first visits."""

    def __init__(
        self,
        label: int,
        terrain: Terrain,
        habitat: Habitat,
        parameters: GrowParameters,
        rng: np.random.Generator,
    ) -> None:
        self.label, self.terrain = label, terrain
        self.population: list[int] = []
        self.count = 0
        """The number of living ants."""
        self.ran_away = False
        self._habitat, self._rng = habitat, rng
        self._laws = Laws.of(parameters.ants, terrain)
        frame = habitat.volume.frame
        self._extent = (terrain.extent or frame).clipped(frame)
        self._largest = min(parameters.largest_size, parameters.largest_share * frame.size)
        self._ledger = np.zeros(4)
        self._settled = 0
        """How much of the trail has nothing left open beside it."""
        self._safe_cycles = 0
        nest = Window.around(terrain.anthill)
        first = terrain.first or nest.grown(_FIRST_RADIUS)
        self._move_to(Window.spanning([first, nest.grown(2 * _PACE)]).clipped(self._extent))

    @property
    def window(self) -> Window:
        return self._land.window

    @property
    def moves(self) -> int:
        return int(self._ledger[RELEASES])

    def settle(self) -> Iterator[None]:
        """Survey the first window, piece by piece."""
        return self._survey(self.window)

    def found(self) -> None:
        """Put an ant on each open neighbour of the anthill, or on the anthill if it has none."""
        anthill = self._land.places(np.array([self.terrain.anthill]))
        self.count = kernels.hatch_around(self._land.ground, self._laws, anthill, self._ants)
        if not self.count:
            self._hatch_on(anthill)

    def make_room(self) -> Iterator[None]:
        """Widen the window, piece by piece, wherever the next cycle could reach its side."""
        self._safe_cycles -= 1
        if self._safe_cycles > 0:
            return
        ants = Window.around(self._land.voxels(self._ants.places[: self.count]))
        if self._room_around(ants).min() < 2 * _PACE:
            yield from self._widen(self._room_around(ants) < _LEAST_WIDENING / 2)
        self._safe_cycles = self._room_around(ants).min() // _PACE - 1

    def live_one_cycle(self) -> None:
        self.population.append(self.count)
        chances = self._rng.random(self.count)
        ground = self._land.ground
        self.count = kernels.live_one_cycle(
            ground, self._laws, self._ants, chances, self._spare, self._trail, self._ledger
        )
        self._ants, self._spare = self._spare, self._ants
        size = self._ledger[MARKED if self.terrain.is_published else FILLED]
        if size > self._largest or len(self.population) >= _MOST_CYCLES:
            self.ran_away, self.count = True, 0
        elif not self.count and not self.terrain.is_published:
            self._nest_again()

    def claims(self, *, with_trail: bool) -> Array:
        """The fertile voxels that ants stand on, or also have stood on. Rivals keep off them."""
        trail = self._trail[: self._marked if with_trail else 0]
        places = np.concatenate([self._ants.places[: self.count], trail])
        return self._land.voxels(places[self._land.ground.deposit[places] >= BREAK_EVEN])

    def keep_off(self, voxels: Array) -> None:
        self._land.close(voxels)

    def view(self) -> Callable[[], ColonyView]:
        land, places = self._land, self._ants.places[: self.count].copy()
        return lambda: ColonyView(self.label, land.window, land.pheromone, land.voxels(places))

    def territory(self) -> Territory:
        visited = self._land.pheromone > 0
        visited[Window.around(self.terrain.anthill).within(self.window)] = True
        window = Window.of(visited).shifted(self.window.start)
        pheromone = self._land.pheromone[window.within(self.window)].copy()
        return Territory(
            self.label, window, pheromone, (self.terrain.anthill,), self.terrain.keeps_islands
        )

    @property
    def _marked(self) -> int:
        """The length of the trail: the number of voxels visited."""
        return int(self._ledger[MARKED])

    def _nest_again(self) -> None:
        """Hatch ants on what the dead have left open: beside their fertile trail, and on it."""
        ground, unsettled = self._land.ground, self._trail[self._settled : self._marked]
        fertile = unsettled[ground.deposit[unsettled] >= BREAK_EVEN]
        self.count = kernels.hatch_around(ground, self._laws, fertile, self._ants)
        self._hatch_on(unsettled)
        self._safe_cycles = 0
        # A newborn adds one visit. Only where a voxel needs more can it stay open again.
        if not self.count or self._laws.most_visits <= 2:
            self._settled = self._marked

    def _hatch_on(self, places: Array) -> None:
        is_open = self._land.ground.is_open
        places = places[is_open[places]]
        newborn = slice(self.count, self.count + len(places))
        self._ants.places[newborn], self._ants.energies[newborn] = places, 1 + self._laws.alpha
        is_open[places], self.count = False, newborn.stop

    def _room_around(self, ants: Window) -> Array:
        """The voxels between the ants and each side that can still move out, shape (2, 3)."""
        window, extent = self.window, self._extent
        room = [np.subtract(ants.start, window.start), np.subtract(window.stop, ants.stop)]
        is_final = np.equal([window.start, window.stop], [extent.start, extent.stop])
        return np.where(is_final, _PACE * _MOST_CYCLES, room)

    def _widen(self, sides: Array) -> Iterator[None]:
        old, ants, trail = self._land, self._ants, self._trail
        steps = sides * np.maximum(_LEAST_WIDENING, _WIDENING * np.array(old.window.shape))
        wider = Window.between(old.window.start - steps[0], old.window.stop + steps[1])
        self._move_to(wider.clipped(self._extent))
        self._land.inherit(old)
        self._ants.energies[: self.count] = ants.energies[: self.count]
        for new, places in (
            (self._ants.places, ants.places[: self.count]),
            (self._trail, trail[: self._marked]),
        ):
            new[: len(places)] = self._land.places(old.voxels(places))
        for part in self.window.without(old.window):
            yield from self._survey(part)

    def _move_to(self, window: Window) -> None:
        self._land = Land(window, self.terrain, self._habitat)
        # There is room for an ant on every voxel, but untouched memory costs nothing.
        self._ants, self._spare = (
            Ants(np.empty(window.size, np.int64), np.empty(window.size)) for _ in range(2)
        )
        self._trail = np.empty(window.size, np.int64)

    def _survey(self, part: Window) -> Iterator[None]:
        for piece in part.pieces(_PIECE):
            self._land.survey(piece)
            yield
