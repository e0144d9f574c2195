import numpy as np
import pytest

from swarmseg.atlas.packaged import load_atlas
from swarmseg.geometry import Box, scale_of, transform
from swarmseg.images.section import Section
from swarmseg.jobs import drain
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.ranking import local_weight, rank
from swarmseg.sections.results import PlateMatch
from swarmseg.sections.simulated import simulate_section
from swarmseg.sections.tissue import Tissue, find_tissue

PIXEL_SIZE = 16.0


def matches_for(section, tissue=None, **options):
    tissue, rng = tissue or find_tissue(section)[0], np.random.default_rng(0)
    return drain(rank(section, tissue, load_atlas(), LocateParameters(**options), rng)).matches


def layers_of(simulated):
    return np.concatenate([line.points for line in simulated.lines if line.part != "ventral"])


@pytest.fixture(scope="module")
def simulated():
    return simulate_section(13, pixel_size=PIXEL_SIZE)


def test_f_weighs_g_and_l_by_alpha():
    match = PlateMatch(load_atlas().plate(9), 0.1, 0.5, 0.25, np.eye(3), Box(0, 0, 1, 1))
    assert match.cost == pytest.approx(0.075 + 0.125)


def test_alpha_is_proportional_to_the_standard_deviation_of_the_roi():
    # These values have a standard deviation of 2, and a range of 20 allows one of 10.
    roi, surroundings = np.array([2, 4, 4, 4, 5, 5, 7, 9, np.nan]), np.array([0, np.nan, 20])
    assert local_weight(roi, surroundings) == pytest.approx(0.2)
    assert local_weight(2 * roi, surroundings) == pytest.approx(0.4)


@pytest.mark.parametrize("value", [3.0, np.nan])
def test_an_empty_roi_has_no_say(value):
    assert local_weight(np.full(4, value), np.full(9, value)) == 0


@pytest.mark.parametrize(("plate", "stain", "angle"), [(5, "nissl", 0), (15, "fluorescence", 2)])
def test_a_sections_own_plate_ranks_first_or_beside_it(plate, stain, angle):
    truth = simulate_section(plate, pixel_size=PIXEL_SIZE, stain=stain, angle=angle)
    matches = matches_for(truth.section)
    assert abs(matches[0].plate.number - plate) <= 1
    assert matches[0].roi.contains(layers_of(truth)).all()
    assert sorted(match.plate.number for match in matches) == list(range(1, 22))
    costs = [match.cost for match in matches]
    assert costs == sorted(costs)
    assert 0 < costs[0] < costs[-1] < 1
    assert 0 < matches[0].alpha < 1


def test_a_given_region_is_every_plates_roi(simulated):
    region = Box.around(layers_of(simulated)).grown(20)
    matches = matches_for(simulated.section, region=region)
    assert {match.roi for match in matches if match.plate.roi} == {region}
    assert abs(matches[0].plate.number - 13) <= 1


def test_a_region_beside_the_tissue_leaves_the_ranking_to_the_silhouettes(simulated):
    best, *_ = matches_for(simulated.section, region=(0, 0, 10, 10))
    assert (best.local_cost, best.cost) == (1, best.global_cost)


def test_a_given_polarity_is_obeyed(simulated):
    dark, bright = (matches_for(simulated.section, polarity=p)[0] for p in ("dark", "bright"))
    assert dark.local_cost < bright.local_cost


def test_the_given_channel_is_the_one_compared(simulated):
    stain = simulated.section.read().pixels.mean(axis=-1)
    section = Section(np.dstack([np.zeros_like(stain), stain]), channels=["empty", "stain"])
    tissue = find_tissue(simulated.section)[0]
    assert matches_for(section, tissue, channel="empty")[0].local_cost == 1
    assert matches_for(section, tissue, channel="stain")[0].local_cost < 0.6


@pytest.mark.parametrize("pixel_size", [None, PIXEL_SIZE])
def test_in_a_turned_and_mirrored_crop_l_alone_ranks(pixel_size):
    truth = simulate_section(13, pixel_size=PIXEL_SIZE, angle=1.3, mirrored=True)
    patch = truth.section.read(Box.around(layers_of(truth)).grown(25))
    crop = Section(patch.pixels)
    frame = Tissue(np.ones(patch.pixels.shape[:2], bool), np.eye(3), has_outline=False)
    best, *_ = matches_for(crop, frame, pixel_size=pixel_size)
    assert (best.cost, best.roi) == (best.local_cost, crop.box)
    assert 10 <= best.plate.number <= 16
    assert 1 / scale_of(best.to_section) == pytest.approx(PIXEL_SIZE, rel=0.2)
    tip = transform(best.to_section, best.plate.curves[0].points[0]) + patch.box[:2]
    assert np.hypot(*(tip - truth.lines[0].points[0])) * PIXEL_SIZE < 300
