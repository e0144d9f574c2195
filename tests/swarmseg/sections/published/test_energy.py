import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmseg.optimize.modified import modified_swarm
from swarmseg.sections.published.energy import Energy
from swarmseg.sections.published.parameters import PublishedParameters
from swarmseg.sections.published.templates import Template, to_chain, to_points

# An L whose arms are 21 and 42 pixels long, so that the 20 points between fall on pixel centres.
INNER = np.array([[10.5, 10.5], [31.5, 10.5], [31.5, 52.5]])
MODEL = np.array([[10.5 * 2**0.5, np.pi / 4], [21, 0], [42, np.pi / 2]])
LEEWAY = np.array([8, 0.5])


def energy_of(image, layer="SP", **weights):
    """The outer set is 5 pixels above the inner one."""
    above = np.tile([5, -np.pi / 2], (3, 1))
    template = Template(layer, "dorsal", MODEL, above, MODEL - LEEWAY, MODEL + LEEWAY)
    return Energy(template, np.asarray(image, np.float32), PublishedParameters(**weights))


def spots(*pixels):
    image = np.zeros((64, 64))
    for x, y in pixels:
        image[y, x] = 1
    return image


def test_punctual_energy_is_the_3x3_mean_inside_less_that_outside():
    # Three pixels touch the first inner point, one the last, and one the second outer point.
    image = spots((10, 10), (9, 9), (9, 11), (32, 53), (32, 4), (8, 10))
    assert energy_of(image).external(INNER[None]) == pytest.approx([5 * (3 + 1 - 1) / 9])


def test_continuous_energy_takes_20_points_between_each_pair_and_not_their_ends():
    squares = np.tile(np.arange(64.0)[:, None] ** 2, 64)
    inside = 20 * 10**2 + sum(y**2 for y in range(12, 51, 2))
    outside = 20 * 5**2 + sum(y**2 for y in range(7, 46, 2))
    energy = energy_of(squares, punctual_weight=0, continuous_weight=2)
    assert energy.external(INNER[None]) == pytest.approx([2 * (inside - outside)])


def test_beyond_the_roi_there_is_no_layer():
    # Moved up by 8, the first arm's outer points leave the image: 2 points, and 20 + 1 between.
    external = energy_of(np.ones((64, 64))).external(INNER[None] - [0, 8])
    assert external == pytest.approx([5 * 2 + 21])


@pytest.mark.parametrize("shift", [(-1e9, 0), (1e9, 0), (0, -1e9), (0, 1e9)])
def test_a_model_far_beyond_the_roi_has_no_external_energy(shift):
    assert energy_of(np.ones((64, 64))).external(INNER[None] + shift) == 0


def test_a_point_just_beyond_the_roi_still_sees_its_edge():
    # The first point lies in column -1, beside three pixels of the layer.
    energy = energy_of(spots((0, 9), (0, 10), (0, 11)))
    assert energy.external(INNER[None] - [11, 0]) == pytest.approx([5 * 3 / 9 + 1])


def test_models_score_the_same_together_as_alone():
    rng = np.random.default_rng(0)
    energy, chains = energy_of(rng.random((64, 64))), MODEL + rng.normal(0, LEEWAY, (37, 3, 2))
    assert energy.fitness(chains).tolist() == [energy.fitness(each[None])[0] for each in chains]


def test_internal_energy_is_two_weighted_norms_that_leave_out_the_first_shift():
    chain = MODEL + np.array([[100, 1], [3, 0.05], [-4, 0.12]])
    energy = energy_of(spots(), length_stiffness=2, angle_stiffness=10, sp_contraction=0)
    assert energy.fitness(chain[None]) == pytest.approx([-(2 * 5 + 10 * 0.13)])


@pytest.mark.parametrize(("layer", "expected"), [("SP", 0.12 * 50), ("SG", -0.07 * 50)])
def test_the_ends_of_sp_attract_and_those_of_sg_repel(layer, expected):
    inner = np.array([[[1.0, 2], [9, 9], [31, 42]]])
    energy = energy_of(spots(), layer, length_stiffness=0, angle_stiffness=0)
    assert energy.fitness(to_chain(inner)) == pytest.approx([-expected])


def test_fitness_is_external_less_internal_and_contraction():
    chain = MODEL - [[0, 0], [0, 0], [14, 0]]
    # E = 5·1/9 + 1, from a pixel at a point and one between. The ends are √(21² + 28²) = 35 apart.
    energy = energy_of(spots((10, 10), (20, 10)), length_stiffness=0.5)
    assert energy.fitness(chain[None]) == pytest.approx([5 / 9 + 1 - (0.5 * 14 + 0.12 * 35)])


def test_the_ceiling_counts_every_point():
    assert energy_of(spots()).ceiling == 5 * 3 + 2 * 20


def test_the_final_search_moves_one_point_by_at_most_two_pixels_and_leaves_the_others():
    free = {"length_stiffness": 0, "angle_stiffness": 0, "sp_contraction": 0}
    # Only the 3×3 neighbourhood of the move (2, -2) reaches the first pixel; none the second.
    energy = energy_of(spots((34, 7), (6, 10)), **free)
    assert to_points(energy.refined(MODEL)) == pytest.approx(
        INNER + np.array([[0, 0], [2, -2], [0, 0]])
    )


@given(st.integers(0, 1000))
def test_the_final_search_never_lowers_the_fitness(seed):
    rng = np.random.default_rng(seed)
    energy = energy_of(rng.random((64, 64)))
    chain = to_chain(INNER + rng.normal(0, 3, (3, 2)))
    before, after = energy.fitness(np.array([chain, energy.refined(chain)]))
    assert after >= before - 1e-9


def test_a_swarm_given_the_problem_moves_the_model_onto_a_shifted_layer():
    image = np.zeros((64, 64))
    image[13:16, 13:37] = image[13:58, 34:37] = 1
    problem = energy_of(image).problem
    *_, last = modified_swarm(problem, np.random.default_rng(0), particles=40, iterations=100)
    columns, rows = to_points(last.best.reshape(3, 2)).astype(int).T
    assert image[rows, columns].all()
