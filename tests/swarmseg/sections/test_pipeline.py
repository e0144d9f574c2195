import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

import swarmseg
from swarmseg import InputError, Section
from swarmseg.geometry import Box, resample_every
from swarmseg.sections.pipeline import locate_job
from swarmseg.sections.simulated import simulate_section
from swarmseg.sections.snapshots import FitProgress

UM = 16.0


@pytest.fixture(scope="module")
def truth():
    return simulate_section(12, pixel_size=UM)


def pixels_of(simulated):
    return simulated.section.read().pixels


def points_of(lines, layer):
    pieces = [resample_every(line.points, 1) for line in lines if line.layer == layer]
    return np.concatenate([np.empty((0, 2)), *pieces])


def assert_traces(found, true, shift=(0, 0), share=0.85):
    """Most of each layer is traced, and most of the trace is on its layer."""
    for layer in ("SP", "SG"):
        ours, theirs = points_of(found, layer) - shift, points_of(true, layer)
        assert bool(len(ours)) == bool(len(theirs))
        for one, other in ((ours, theirs), (theirs, ours)) if len(ours) else ():
            assert np.mean(KDTree(one).query(other)[0] < 70 / UM) > share


@settings(max_examples=6)
@given(
    plate=st.integers(12, 16),
    stain=st.sampled_from(["ish", "nissl", "fluorescence"]),
    angle=st.floats(0, 6.28),
    mirrored=st.booleans(),
)
def test_any_stain_turn_and_mirroring_without_a_pixel_size(plate, stain, angle, mirrored):
    true = simulate_section(plate, pixel_size=UM, stain=stain, angle=angle, mirrored=mirrored)
    found = swarmseg.locate(Section(pixels_of(true)))
    assert found.status == "found"
    assert abs(found.plate - plate) <= 1
    assert found.best.estimated_pixel_size == pytest.approx(UM, rel=0.2)
    assert_traces(found.lines, true.lines)


@pytest.mark.parametrize("plate", [2, 6, 8], ids=["no SG", "joined", "ventral apart"])
def test_lateral_sections(plate):
    true = simulate_section(plate, pixel_size=UM)
    assert_traces(swarmseg.locate(true.section).lines, true.lines)


@pytest.mark.parametrize(
    "convert",
    [lambda p: (p * 16).astype(np.uint16), lambda p: p / 255 - 3, lambda p: 255 - p],
    ids=["12 bits", "float", "inverted"],
)
def test_units_and_polarity_do_not_matter(truth, convert):
    assert_traces(swarmseg.locate(Section(convert(pixels_of(truth)))).lines, truth.lines)


def test_a_crop_of_unknown_scale(truth):
    box = Box.around(points_of(truth.lines, "SP")).grown(40)
    left, top, right, bottom = map(int, box)
    found = swarmseg.locate(Section(pixels_of(truth)[top:bottom, left:right]))
    assert_traces(found.lines, truth.lines, shift=(-left, -top))


def test_a_tear_is_bridged(truth):
    pixels = pixels_of(truth).copy()
    x, y = truth.lines[0].points[len(truth.lines[0].points) // 3].astype(int)
    pixels[y - 7 : y + 7, x - 7 : x + 7] = 247
    found = swarmseg.locate(Section(pixels))
    assert [line.layer for line in found.lines] == ["SP", "SG"]
    assert_traces(found.lines, truth.lines)


def test_each_section_of_a_slide_has_its_own_fit_in_the_slides_pixels(truth):
    rows, columns, _ = pixels_of(truth).shape
    slide = Section(np.tile(pixels_of(truth), (2, 2, 1)))
    corners = [(0, 0), (columns, 0), (0, rows), (columns, rows)]
    for fit, corner in zip(swarmseg.locate(slide).fits, corners, strict=True):
        assert_traces(fit.lines, truth.lines, shift=corner)

    region = Box.around(points_of(truth.lines, "SP") + corners[3]).grown(30)
    fits = swarmseg.locate(slide, region=region, plate=11).fits
    assert [fit.plate == 11 for fit in fits] == [False, False, False, True]
    for fit, corner in zip(fits, corners, strict=True):
        assert_traces(fit.lines, truth.lines, shift=corner)


@pytest.mark.parametrize(
    "pixels",
    [
        np.zeros((200, 300)),
        np.ones((1, 1)),
        np.arange(900.0).reshape(3, 300, 1),
        np.full((50, 50), np.nan),
        np.random.default_rng(0).random((300, 400)),
    ],
    ids=["blank", "one pixel", "a strip", "NaN", "noise"],
)
def test_an_image_without_tissue_is_not_found(pixels):
    found = swarmseg.locate(Section(pixels))
    assert (found.status, found.plate, found.lines) == ("not_found", None, ())


def test_a_section_without_a_hippocampus_is_not_found():
    assert swarmseg.locate(simulate_section(20, pixel_size=UM).section).status == "not_found"


def test_a_given_plate_is_kept(truth):
    assert swarmseg.locate(truth.section, plate=14).plate == 14
    assert swarmseg.locate(truth.section, plate=20).status == "not_found"


def test_a_channel_is_chosen_by_name_number_or_stain(truth):
    cells = pixels_of(truth).mean(axis=-1)
    other = np.random.default_rng(0).normal(0, 2000, cells.shape)
    for names, channel in ((["GFP", "DAPI"], None), (["a", "b"], "B"), (["a", "b"], "2")):
        section = Section(np.stack([other, cells]), channels=names)
        assert_traces(swarmseg.locate(section, channel=channel).lines, truth.lines)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"channel": "DAPI"}, "no channel 'DAPI'"),
        ({"region": (9000, 0, 9100, 50)}, "outside the image"),
        ({"region": (50, 50, 10, 90)}, "left must be less"),
        ({"plate": 22, "plane": "sagittal"}, "sagittal plates 1 to 21, and not on plate 22"),
        ({"plate": 12, "plane": "coronal"}, "coronal plates 64 to 91, and not on plate 12"),
        ({"plate": 40}, "or coronal plates 64 to 91, and not on plate 40"),
        ({"plate": 133}, "plate"),
        ({"plates": 3}, "plates"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_options_name_the_cause(truth, options, cause):
    with pytest.raises(InputError, match=cause):
        swarmseg.locate(truth.section, **options)


def test_the_same_seed_gives_the_same_result(truth):
    first, second = (swarmseg.locate(truth.section, seed=3) for _ in range(2))
    assert first.confidence == second.confidence
    assert np.array_equal(points_of(first.lines, "SP"), points_of(second.lines, "SP"))


def test_a_job_advances_and_shows_a_swarm_within_its_bounds(truth):
    snapshots = list(locate_job(truth.section))
    fractions = [snapshot.fraction for snapshot in snapshots]
    assert np.diff([0, *fractions, 1]).min() >= -1e-9
    view = [each for each in snapshots if isinstance(each, FitProgress)][-1].view()
    assert Box.around(view.bounds[0]).contains(np.concatenate(view.particles)).all()
    assert len(view.outer) == 2 * len(view.best)
    assert_traces(view.best, truth.lines, share=0.7)
