import dask.array
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from swarmseg import InputError, Volume, grow
from swarmseg.colony.growing import grow_job
from swarmseg.colony.scores import Score, curve, score
from swarmseg.colony.snapshots import GrowthProgress

SHAPE, CENTRE = (40, 40, 60), (20, 20, 20)


def ball(centre=CENTRE, radius=9, shape=SHAPE):
    return np.linalg.norm(np.moveaxis(np.indices(shape), 0, -1) - centre, axis=-1) <= radius


def image(truth, noise=0):
    return 100 + 600 * truth + np.random.default_rng(0).normal(0, noise, truth.shape)


@pytest.mark.parametrize(("preset", "least"), [("default", 1), ("published", 0.95)])
def test_an_anthill_deep_in_a_ball_without_noise_fills_it(preset, least):
    truth = ball(radius=15)
    grown = grow(Volume(image(truth)), [CENTRE], preset=preset)
    assert grown.mask.dtype == bool
    assert score(grown.mask, truth).dice >= least
    assert grown.pheromone[grown.mask].min() >= 200
    assert grown.warning == ""


@pytest.mark.parametrize(("rule", "inside", "rest"), [("inverse", 0, 700), ("gaussian", 400, 700)])
def test_the_published_rules_choose_what_is_marked(rule, inside, rest):
    array = np.where(ball(), inside, np.where(np.indices(SHAPE)[1] < 20, rest, 800 - inside * 2))
    noisy = array + np.random.default_rng(0).normal(0, 10, SHAPE)
    grown = grow(Volume(noisy), [CENTRE], preset="published", rule=rule)
    assert score(grown.mask, ball()).dice > 0.9


@pytest.mark.parametrize("preset", ["default", "published"])
@pytest.mark.parametrize("scale", [1, 255])
def test_a_supplied_deposit_replaces_the_image(preset, scale):
    grown = grow(Volume(np.zeros(SHAPE)), [CENTRE], preset=preset, deposit=scale * ball())
    assert score(grown.mask, ball()).dice > 0.95


def test_the_seed_decides_the_walk():
    volume = Volume(image(ball(), 50))
    maps = [grow(volume, [CENTRE], preset="published", seed=s).pheromone for s in (1, 1, 2)]
    assert np.array_equal(maps[0], maps[1])
    assert not np.array_equal(maps[0], maps[2])


@given(st.integers(0, 2**32 - 1), st.sampled_from([1, 2, 3, 5]))
def test_the_colony_misses_nothing_that_is_joined_to_its_anthill(seed, visits):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).random((10, 14, 90)), 1.5)
    fertile, anthill = field > 0.5, np.unravel_index(field.argmax(), field.shape)
    pieces, _ = ndimage.label(fertile, np.ones((3, 3, 3)))
    options = {"deposit": fertile, "largest_share": 1, "ants": {"visits": visits}}
    assert np.array_equal(grow(Volume(field), [anthill], **options).mask, pieces == pieces[anthill])


def test_anthills_of_one_label_share_the_work():
    truth = ball() | ball((20, 20, 33)) | ball((8, 8, 52), 4)
    volume = Volume(image(truth, 20))
    grown = grow(volume, [CENTRE, (20, 20, 33), (20, 20, 34), (8, 8, 52)])
    assert np.array_equal(grown.mask, truth)
    assert sum(colony.moves for colony in grown.colonies) < 3 * truth.sum()


def test_competing_labels_meet_halfway():
    truth = ball() | ball((20, 20, 34))
    grown = grow(Volume(image(truth, 20), (2, 1, 0.5)), [CENTRE, (20, 20, 34)], labels=[3, 300])
    assert np.array_equal(grown.mask, truth)
    assert set(grown.labels[..., :24].ravel()) == {0, 3}
    assert set(grown.labels[..., 31:].ravel()) == {0, 300}
    assert sum(grown.voxels.values()) == sum(grown.volumes_mm3.values()) == truth.sum()


@pytest.mark.parametrize("preset", ["default", "published"])
def test_ants_do_not_slip_through_a_diagonal_barrier(preset):
    z, y, x = np.indices(SHAPE)
    grown = grow(Volume(image(ball())), [CENTRE], preset=preset, barrier=z + y + x == 64)
    assert not grown.pheromone[z + y + x >= 64].any()
    assert score(grown.mask, ball() & (z + y + x < 64)).dice > 0.95


def test_ants_keep_to_their_habitat_and_off_nan():
    array, habitat = image(ball(), 20), np.indices(SHAPE)[0] < 24
    array[18, 18:22, 18:22], array[0, 0, 0] = np.nan, np.inf
    grown = grow(Volume(array), [CENTRE], habitat=habitat)
    assert np.array_equal(grown.mask, ball() & habitat & np.isfinite(array))


@pytest.mark.parametrize("preset", ["default", "tissue"])
def test_an_object_in_a_sea_of_nan_is_filled(preset):
    array = np.where(ball(), image(ball(), 20), np.nan)
    assert score(grow(Volume(array), [CENTRE], preset=preset).mask, ball()).dice > 0.98


@pytest.mark.parametrize("preset", ["default", "published"])
def test_a_2d_image_gives_a_2d_mask(preset):
    disc = ball()[20]
    grown = grow(Volume(image(disc, 30), (0.5, 0.5)), [(20, 20)], preset=preset)
    assert score(grown.mask, disc).dice > 0.9
    assert grown.pheromone.shape == disc.shape
    assert grown.volumes_mm3 is None


def test_only_the_objects_surroundings_are_read():
    array = dask.array.pad(dask.array.from_array(image(ball())), 500, constant_values=100)
    grown = grow(Volume(array), [np.add(CENTRE, 500)])
    assert grown.voxels == {1: ball().sum()}
    assert grown.window.shape == (19, 19, 19)


@pytest.mark.parametrize("noise", [0, 30])
def test_a_colony_in_the_background_is_stopped_and_says_so(noise):
    grown = grow(Volume(image(ball(), noise)), [(3, 3, 55)])
    assert grown.ran_away
    assert "ran away" in grown.warning


def test_a_published_colony_with_nothing_to_deposit_starves():
    grown = grow(Volume(image(ball())), [(3, 3, 55)], preset="published")
    assert not grown.mask.any()
    assert "died" in grown.warning


def test_a_threshold_is_read_out_with_no_other_run():
    soft = ndimage.gaussian_filter(ball().astype(float), 1.5)
    grown = grow(Volume(soft), [CENTRE], deposit=soft)
    assert np.array_equal(grown.at(0.75).mask, soft >= 0.75)
    sensitivities, contaminations, _ = np.transpose(list(curve(grown, ball()).values()))
    assert (np.diff(sensitivities) <= 0).all()
    assert contaminations[0] > 0.2 > contaminations[9]


def test_scores_are_equations_7_and_8():
    assert score([1, 1, 1, 0, 1, 1], [1, 1, 1, 1, 0, 0]) == Score(0.75, 0.5, 2 / 3)


def test_each_cycle_can_be_watched():
    steps = [s for s in grow_job(Volume(image(ball())), [CENTRE]) if isinstance(s, GrowthProgress)]
    assert [step.cycle for step in steps] == list(range(len(steps)))
    assert steps[0].population == 26
    for step in steps:
        (colony,) = step.view()
        assert len(colony.ants) == step.population
        assert ball()[tuple(colony.ants.T)].all()


@pytest.mark.parametrize(
    ("anthills", "options", "cause"),
    [
        ([], {}, "no anthill"),
        ([(20, 20)], {}, "3 numbers"),
        ([(20, 20, np.nan)], {}, "3 numbers"),
        ([(20, 20, 60)], {}, "outside the image, which has 40 × 40 × 60"),
        ([(-1, 20, 20)], {}, "outside the image"),
        ([(0, 0, 0)], {}, "no value"),
        ([CENTRE], {"habitat": ~ball()}, "outside the habitat"),
        ([CENTRE], {"barrier": ball()}, "on the barrier"),
        ([CENTRE], {"habitat": ball()[1:]}, "habitat has shape"),
        ([CENTRE], {"deposit": np.full(SHAPE, 7)}, "same value everywhere"),
        ([CENTRE], {"labels": [0]}, "needs a label"),
        ([CENTRE], {"preset": "liver"}, "preset"),
        ([CENTRE], {"ants": {"alpha": 0.5}}, "between the two energies"),
    ],
)
def test_bad_input_names_the_cause(anthills, options, cause):
    array = image(ball())
    array[0, 0, 0] = np.nan
    with pytest.raises(InputError, match=cause):
        grow(Volume(array), anthills, **options)


@pytest.mark.parametrize("preset", ["default", "published", "vessel", "tissue"])
def test_a_constant_image_is_refused(preset):
    with pytest.raises(InputError, match="every voxel of the image is 7"):
        grow(Volume(np.full(SHAPE, 7)), [CENTRE], preset=preset)
