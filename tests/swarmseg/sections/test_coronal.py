import numpy as np
import pytest
from scipy.spatial import KDTree

import swarmseg
from benchmarks.coronal_accuracy import marks
from benchmarks.labelled_sections import real_cases
from swarmseg import Section
from swarmseg.geometry import Box, resample_every
from swarmseg.sections.pipeline import locate_job
from swarmseg.sections.simulated import simulate_section
from swarmseg.sections.snapshots import FitProgress

UM = 16.0


def simulated(plate=73, **options):
    return simulate_section(plate, plane="coronal", pixel_size=UM, stain="nissl", **options)


@pytest.fixture(scope="module")
def truth():
    return simulated()


def points_of(lines):
    return np.concatenate([resample_every(line.points, 1) for line in lines])


def assert_traces(found, true, shift=(0, 0)):
    for layer in ("SP", "SG"):
        ours, theirs = (
            points_of([e for e in lines if e.layer == layer]) for lines in (found, true)
        )
        for one, other in ((ours + shift, theirs), (theirs, ours + shift)):
            assert np.mean(KDTree(one).query(other)[0] < 70 / UM) > 0.85


@pytest.mark.parametrize(
    ("plate", "angle", "mirrored"), [(69, 0.3, True), (75, 3.0, False), (85, -0.5, False)]
)
def test_both_hemispheres_are_named_by_their_side_of_the_image(plate, angle, mirrored):
    true = simulated(plate, angle=angle, mirrored=mirrored)
    fit = swarmseg.locate(Section(true.section.read().pixels)).best
    assert (fit.status, fit.plane) == ("found", "coronal")
    assert abs(fit.plate - plate) <= 2
    assert_traces(fit.lines, true.lines)
    for line in fit.lines:
        is_left = line.points[:, 0].mean() < true.section.box.centre[0]
        assert line.side == ("left" if is_left else "right")


def test_the_hemispheres_of_a_section_on_its_side_have_different_names(truth):
    fit = swarmseg.locate(Section(np.rot90(truth.section.read().pixels).copy())).best
    assert sorted(e.side for e in fit.lines if (e.layer, e.part) == ("SP", "dorsal")) == [
        "left",
        "right",
    ]


def test_a_flat_image_lets_no_swarm_fly():
    job = locate_job(Section(np.full((300, 400), 255, np.uint8)))
    assert not any(isinstance(snapshot, FitProgress) for snapshot in job)


def test_a_half_that_the_frame_cuts_at_the_midline(truth):
    middle = int(truth.to_section[0, 2])
    fit = swarmseg.locate(Section(truth.section.read().pixels[:, :middle])).best
    assert (fit.status, fit.plane) == ("found", "coronal")
    assert {line.side for line in fit.lines} == {"left"}
    assert_traces(fit.lines, [line for line in truth.lines if line.points[:, 0].mean() < middle])


def test_a_central_crop(truth):
    left, top, right, bottom = map(int, Box.around(points_of(truth.lines)).grown(25))
    fit = swarmseg.locate(Section(truth.section.read().pixels[top:bottom, left:right])).best
    assert (fit.status, fit.plane) == ("found", "coronal")
    assert_traces(fit.lines, truth.lines, shift=(left, top))


def test_a_hemisphere_without_its_hippocampus_makes_the_fit_uncertain(truth):
    pixels = truth.section.read().pixels.copy()
    left, top, right, bottom = map(int, Box.around(points_of(truth.lines[:2])).grown(8))
    pixels[top:bottom, left:right] = pixels[bottom : 2 * bottom - top, left:right]
    fit = swarmseg.locate(Section(pixels)).best
    assert (fit.status, {line.side for line in fit.lines}) == ("uncertain", {"left"})


@pytest.mark.parametrize("method", ["default", "published"])
def test_a_section_of_the_other_plane_is_named_and_not_fitted(truth, method):
    sagittal = simulate_section(12, pixel_size=UM).section
    for section, given, true in (
        (truth.section, "sagittal", "coronal"),
        (sagittal, "coronal", "sagittal"),
    ):
        fit = swarmseg.locate(section, plane=given, method=method).best
        assert (fit.status, fit.plane, fit.lines) == ("not_found", true, ())


def test_a_given_plate_settles_the_plane(truth):
    fit = swarmseg.locate(truth.section, plate=72).best
    assert (fit.plane, fit.plate, len(fit.lines)) == ("coronal", 72, 4)


def test_the_published_method_and_the_ranking_take_both_hemispheres(truth):
    fit = swarmseg.locate(truth.section, method="published").best
    assert (fit.plane, {line.side for line in fit.lines}) == ("coronal", {"left", "right"})
    (ranking,) = swarmseg.rank_plates(truth.section)
    assert len(ranking.matches) == 132
    assert abs(ranking.matches[0].plate.number - 73) <= 2


def test_each_side_is_measured_on_its_own(truth):
    measured = swarmseg.measure_section(truth.section, swarmseg.locate(truth.section))
    rows = list(dict.fromkeys((each.side, each.subfield) for each in measured.readings))
    fields = "CA1sp", "CA2sp", "CA3sp", "DG-sg"
    assert rows == [(side, field) for side in ("left", "right") for field in fields]


def test_another_optimizer_gives_other_lines(truth):
    ours, theirs = (
        swarmseg.locate(truth.section, plate=73, fit={"optimizer": name, "iterations": 30}).best
        for name in ("ring-swarm", "genetic")
    )
    assert ours.confidence != theirs.confidence
    assert_traces(theirs.lines, truth.lines)


def test_real_sections(data_dir):
    for case in list(real_cases(data_dir, "coronal"))[::2]:
        own = marks("whole", case, swarmseg.locate(case.section).best)
        assert {"found", "coronal", "within two plates"} <= set(own), case.name
        assert "error" not in own, case.name
