"""The laws of Fiorina et al. 2011, against values worked out by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from swarmseg import Volume
from swarmseg.colony.ants import Ants, Laws, attraction, hatch_around, live_one_cycle, next_energy
from swarmseg.colony.habitat import Habitat
from swarmseg.colony.land import Land
from swarmseg.colony.parameters import AntParameters
from swarmseg.colony.presets.published import published_terrain
from swarmseg.colony.terrain import CEILING

CENTRE = (3, 3, 3)


class World:
    """Ants under the published laws, on a deposit of 7×7×7 voxels."""

    def __init__(self, deposit, habitat=None):
        volume = Volume(np.broadcast_to(np.float32(deposit), (7, 7, 7)))
        terrain = published_terrain(volume.read, "", CENTRE)
        self.land = Land(volume.frame, terrain, Habitat(volume, habitat))
        self.land.survey(volume.frame)
        self.laws = Laws.of(AntParameters(), terrain)
        self.ants, self.count = self._room(), 0
        self.trail, self.ledger = np.empty(343, np.int64), np.zeros(4)

    def _room(self):
        return Ants(np.empty(343, np.int64), np.empty(343))

    def put(self, voxel, energy=1.2):
        place = self.land.places(np.array(voxel))
        self.ants.places[self.count], self.ants.energies[self.count] = place, energy
        self.land.ground.is_open[place] = False
        self.count += 1

    def found(self):
        anthill = self.land.places(np.array([CENTRE]))
        self.count = hatch_around(self.land.ground, self.laws, anthill, self.ants)

    def cycle(self, chances):
        before, self.ants = self.ants, self._room()
        self.count = live_one_cycle(
            self.land.ground,
            self.laws,
            before,
            np.array(chances, float),
            self.ants,
            self.trail,
            self.ledger,
        )

    @property
    def voxels(self):
        return list(map(tuple, self.land.voxels(self.ants.places[: self.count]).tolist()))

    @property
    def energies(self):
        return self.ants.energies[: self.count].tolist()


@pytest.mark.parametrize(
    ("pheromone", "weight"), [(0.0, 1), (5.0, 80.212), (20.0, 279.51), (395.0, 509.96)]
)
def test_attraction_is_equation_2(pheromone, weight):
    # 5 / (1 + 0.2·5) = 2.5, 20 / 5 = 4 and 395 / 80 = 4.9375, each plus 1, to the power 3.5.
    assert attraction(pheromone, World(1).laws) == pytest.approx(weight, rel=1e-3)


def test_moves_are_drawn_by_equation_1():
    world, rng = World(0.5), np.random.default_rng(0)
    smells = rng.uniform(0, 1.5, (3, 3, 3)) * (rng.random((3, 3, 3)) < 0.7)
    taken = world.land.places(np.array((2, 2, 2)))
    landings = np.zeros((7, 7, 7))
    for chance in rng.random(3000):
        world.land.survey(world.land.window)
        world.land.ground.is_open[taken] = False
        world.land.pheromone[2:5, 2:5, 2:5] = smells
        world.count, world.ledger[:] = 0, 0
        world.put(CENTRE)
        world.cycle([chance])
        landings[world.voxels[0]] += 1
    weights = (1 + smells / (1 + 0.2 * smells)) ** 3.5
    weights[1, 1, 1] = weights[0, 0, 0] = 0
    observed = landings[2:5, 2:5, 2:5][weights > 0]
    assert observed.sum() == 3000
    assert stats.chisquare(observed, 3000 * weights[weights > 0] / weights.sum()).pvalue > 0.01


def test_an_ant_releases_by_equation_3_before_it_moves():
    world = World(0.25)
    world.put(CENTRE)
    world.cycle([0.5])
    assert world.land.pheromone[CENTRE] == world.land.pheromone.sum() == pytest.approx(10.01)
    assert world.voxels != [CENTRE]


@pytest.mark.parametrize(
    ("release", "mean", "energy"), [(0.6, 0.6, 1.2), (0.9, 0.6, 1.3), (0.15, 0.6, 1.05), (0, 0, 1)]
)
def test_energy_is_equation_6(release, mean, energy):
    assert next_energy(1.2, float(release), float(mean), World(1).laws) == pytest.approx(energy)


def test_energy_compares_with_all_releases_of_the_colonys_life():
    deposit = np.full((7, 7, 7), 0.8)
    deposit[5, 5, 5], deposit[1, 5, 1] = 0.4, 0.1
    world = World(deposit)
    for voxel, energy in (((1, 1, 1), 1.2), ((5, 5, 5), 1.2), ((1, 5, 1), 1.1)):
        world.put(voxel, energy)
    world.cycle([0.5] * 3)
    # The means are 0.8, 0.6 and 1.3 / 3. The third ant falls to 0.946 and dies.
    assert world.energies == pytest.approx([1.2, 1.2 + 0.2 * (0.4 / 0.6 - 1)])


@pytest.mark.parametrize(("deposit", "offspring"), [(1, 26), (0.5, 13), (0.2, 5)])
def test_a_parent_has_26_times_the_mean_deposit_in_offspring(deposit, offspring):
    world = World(deposit)
    world.put(CENTRE, energy=1.3)
    world.cycle([0.3])
    parent, *children = world.voxels
    assert len(set(children)) == offspring
    assert (abs(np.subtract(children, parent)).max(axis=1) == 1).all()
    assert world.energies == pytest.approx([1.2] * (offspring + 1))


def test_offspring_are_capped_by_the_free_neighbours():
    corridor = np.zeros((7, 7, 7), bool)
    corridor[2:5, 2:5] = True
    world = World(1, corridor)
    for voxel in np.argwhere(corridor)[::2]:
        world.land.ground.is_open[world.land.places(voxel)] = False
    free = world.land.ground.is_open.copy()
    world.put(CENTRE, energy=1.3)
    world.cycle([0.3])
    assert 1 < world.count < 13
    assert free[world.ants.places[: world.count]].all()


def test_26_founders_surround_the_anthill():
    world = World(1)
    world.found()
    assert set(world.voxels) == set(map(tuple, np.argwhere(np.ones((3, 3, 3))) + 2)) - {CENTRE}
    assert world.energies == pytest.approx([1.2] * 26)


def test_an_ant_with_nowhere_to_go_dies():
    cell = np.zeros((7, 7, 7), bool)
    cell[CENTRE] = True
    world = World(1, cell)
    world.put(CENTRE)
    world.cycle([0.5])
    assert world.count == 0


@given(st.integers(0, 2**32 - 1), st.floats(0.3, 1))
def test_invariants_hold_at_every_cycle(seed, habitable):
    rng = np.random.default_rng(seed)
    habitat = rng.random((7, 7, 7)) < habitable
    world = World(rng.random((7, 7, 7)), habitat)
    world.found()
    for _ in range(60):
        before = world.land.pheromone.copy()
        world.cycle(rng.random(world.count))
        pheromone = world.land.pheromone
        assert len(set(world.voxels)) == world.count
        assert all(habitat[voxel] and pheromone[voxel] < CEILING for voxel in world.voxels)
        assert all(1 - 1e-5 <= energy < 1.3 for energy in world.energies)
        assert (before <= pheromone).all()
        assert pheromone.max() <= CEILING
        assert not pheromone[~habitat].any()
