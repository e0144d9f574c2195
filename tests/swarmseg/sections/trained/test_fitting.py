from dataclasses import replace

import numpy as np
import pytest

from swarmseg import InputError, locate, rank_plates, train_atlas
from swarmseg.atlas.tracings import Stroke, Tracing
from swarmseg.sections.simulated import simulate_section
from swarmseg.sections.trained.hippocampus import is_hippocampus
from swarmseg.sections.trained.templates import templates_of
from swarmseg.study.tracings import with_outline
from tests.drawn_bands import NAME, band, distance, in_pixels, section, tracings


@pytest.fixture
def atlas(tmp_path):
    train_atlas(tracings(), tmp_path / "a.json", points=12)
    return tmp_path / "a.json"


@pytest.mark.parametrize("method", ["default", "published"])
def test_a_trained_band_is_found(atlas, method):
    result = locate(section(in_pixels()), atlas=atlas, method=method)
    (line,) = result.lines
    assert (result.status, line.layer) == ("found", NAME)
    assert distance(line.points, in_pixels()) < 3
    assert result.best.estimated_pixel_size == pytest.approx(15, rel=0.15)


@pytest.mark.parametrize("method", ["default", "published"])
@pytest.mark.parametrize("swing", [0, 0.3])
def test_another_band_is_not_found(atlas, method, swing):
    assert locate(section(in_pixels(swing=swing)), atlas=atlas, method=method).status != "found"


def test_a_plain_arc_is_uncertain_at_best(tmp_path):
    arcs = [Tracing(str(n), (Stroke("arc", band(swing=0.01 * n)),), 1) for n in range(5)]
    train_atlas(arcs, tmp_path / "a.json")
    assert locate(section(in_pixels(swing=0)), atlas=tmp_path / "a.json").status == "uncertain"


def test_the_published_method_keeps_to_the_files_bounds(atlas):
    trained = train_atlas(tracings(), points=5).atlas
    trained.save(atlas)
    (template,) = templates_of(trained)[0].published
    assert np.degrees(template.upper[:, 1]) == pytest.approx(
        np.array(trained.plates[0].curves[0].upper)[:, 1]
    )
    (line,) = locate(section(in_pixels()), atlas=atlas, method="published").lines
    assert len(line.points) == 5


def test_wider_bounds_let_the_default_method_bend_more():
    narrow = train_atlas(tracings()).atlas
    wide = narrow.adjusted(0, 0, "upper", 3, 1, narrow.plates[0].curves[0].upper[3][1] + 120)
    less, more = (np.square(templates_of(each)[0].modes).sum() for each in (narrow, wide))
    assert more > 1.2 * less


def test_the_outline_places_a_structure_in_a_turned_section(tmp_path):
    given = []
    for seed in range(5):
        made = simulate_section(12, seed, pixel_size=25, angle=seed, mirrored=seed % 2 == 1)
        strokes = tuple(Stroke(each.layer, each.points) for each in made.lines[:1])
        given.append(with_outline(Tracing(str(seed), strokes, 25), made.section))
    assert train_atlas(given, tmp_path / "a.json").atlas.shade == "denser"
    made = simulate_section(12, 9, pixel_size=25, stain="fluorescence", angle=4)
    result = locate(made.section, atlas=tmp_path / "a.json")
    assert result.status == "found"
    assert distance(result.lines[0].points, made.lines[0].points) < 3


@pytest.mark.parametrize("method", ["default", "published"])
def test_a_traced_hippocampus_is_fitted_with_the_judge(tmp_path, method):
    given = []
    for seed in range(5):
        made = simulate_section(12, seed, pixel_size=40, angle=seed, mirrored=seed % 2 == 1)
        given.append(Tracing(str(seed), tuple(Stroke(e.layer, e.points) for e in made.lines), 40))
    assert is_hippocampus(train_atlas(given, tmp_path / "a.json").atlas)
    assert not is_hippocampus(train_atlas([replace(e, pixel_size=100) for e in given]).atlas)
    made = simulate_section(12, 9, pixel_size=25, angle=4)
    result = locate(made.section, atlas=tmp_path / "a.json", method=method)
    assert (result.status, result.best.plane) == ("found", "sagittal")
    for line, truth in zip(result.lines, made.lines, strict=True):
        assert line.layer == truth.layer
        assert distance(line.points, truth.points) < 2


def test_plates_are_ranked_and_a_missing_one_is_refused(atlas):
    (ranking,) = rank_plates(section(in_pixels()), atlas=atlas)
    assert ranking.matches[0].roi.contains(in_pixels()).all()
    with pytest.raises(InputError, match="has no plate 7"):
        locate(section(in_pixels()), atlas=atlas, plate=7)
