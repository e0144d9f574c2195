from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial import KDTree

from swarmseg.atlas.packaged import load_atlas
from swarmseg.geometry import Box, resample_every
from swarmseg.images.reading import read_section
from swarmseg.images.section import Section
from swarmseg.jobs import drain
from swarmseg.optimize.ring import ring_swarm
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.published import method
from swarmseg.sections.published.parameters import PublishedParameters
from swarmseg.sections.simulated import simulate_section
from swarmseg.sections.snapshots import FitProgress
from swarmseg.sections.tissue import find_tissue

PIXEL_SIZE = 16.0
BRIEF = PublishedParameters(particles=10, iterations=7)


def job(section, step=method.fit, **options):
    parameters, rng = LocateParameters(**options), np.random.default_rng(0)
    return step(section, find_tissue(section)[0], load_atlas(), parameters, rng)


def assert_traces(fit, truth):
    assert [line.layer for line in fit.lines] == ["SP", "SG"]
    for line, true_line in zip(fit.lines, truth.lines, strict=True):
        gaps = KDTree(resample_every(line.points, 1)).query(true_line.points)[0] * PIXEL_SIZE
        assert np.percentile(gaps, 70) < 60


@pytest.fixture(scope="module")
def simulated():
    return simulate_section(13, pixel_size=PIXEL_SIZE)


def test_models_of_8_and_7_points_settle_on_the_layers(simulated):
    fit = drain(job(simulated.section))
    assert fit.status == "found"
    assert [len(line.points) for line in fit.lines] == [8, 7]
    assert fit.estimated_pixel_size == pytest.approx(PIXEL_SIZE, rel=0.2)
    assert_traces(fit, simulated)


def test_bright_layers_are_found_in_a_turned_and_mirrored_section():
    truth = simulate_section(
        13, pixel_size=PIXEL_SIZE, stain="fluorescence", angle=2, mirrored=True
    )
    assert_traces(drain(job(truth.section)), truth)


def test_a_given_plate_and_region_are_used(simulated):
    region = Box.around(np.concatenate([line.points for line in simulated.lines])).grown(25)
    fit = drain(job(simulated.section, plate=12, region=region))
    assert fit.plate == 12
    assert_traces(fit, simulated)


def test_nothing_is_found_on_a_plate_without_a_hippocampus(simulated):
    fit = drain(job(simulated.section, plate=20))
    assert (fit.status, fit.plate, fit.lines) == ("not_found", None, ())


def test_each_iteration_on_the_best_three_plates_can_be_watched(simulated):
    snapshots = list(job(simulated.section, published=BRIEF))
    assert all(a.fraction <= b.fraction for a, b in pairwise(snapshots))
    assert snapshots[-1].fraction == pytest.approx(1)
    flying = [each for each in snapshots if isinstance(each, FitProgress)]
    assert (len(flying), len({each.stage for each in flying})) == (3 * 7, 3)
    assert all(a.fitness <= b.fitness for a, b in pairwise(flying[:7]))
    view = flying[0].view()
    assert list(map(len, [view.best, view.particles, view.outer, view.bounds])) == [2, 20, 2, 4]
    assert simulated.section.box.contains(np.concatenate([*view.particles, *view.outer])).all()


def test_a_seed_repeats_its_result(simulated):
    first, second = (drain(job(simulated.section, published=BRIEF)) for _ in range(2))
    assert first.confidence == second.confidence
    assert (first.lines[0].points == second.lines[0].points).all()


def test_another_optimizer_can_solve_the_same_problem(simulated):
    candidate, *_ = drain(job(simulated.section, method.shortlist))
    for energy in candidate.energies:
        *_, last = ring_swarm(energy.problem, np.random.default_rng(0), particles=30, iterations=80)
        assert last.best_fitness > 0.7 * energy.ceiling


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (200, 300)])
def test_a_blank_image_has_no_hippocampus(shape):
    assert drain(job(Section(np.full(shape, 9, np.uint8)), published=BRIEF)).status == "not_found"


def test_noise_is_not_a_hippocampus():
    assert drain(job(Section(np.random.default_rng(0).random((200, 260))))).status != "found"


def test_the_real_prox1_section_is_found(data_dir):
    fit = drain(job(read_section(data_dir / "mouse/sagittal/allen_ish_Prox1.jpg")))
    assert fit.status == "found"
    assert 8 <= fit.plate <= 11


def test_no_real_image_without_a_hippocampus_is_found(data_dir):
    paths = sorted((data_dir / "mouse/no_hippocampus").iterdir())
    assert paths
    assert [path.name for path in paths if drain(job(read_section(path))).status == "found"] == []
