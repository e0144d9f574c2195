import json
from dataclasses import replace

import numpy as np
import pytest

from swarmseg import InputError, train_atlas
from swarmseg.atlas.superposing import superposed
from swarmseg.atlas.tracings import Stroke, Tracing
from swarmseg.atlas.trained import read_trained_atlas
from swarmseg.geometry import arc_lengths
from tests.drawn_bands import NAME, band, tracings


@pytest.mark.parametrize("seed", range(5))
def test_the_model_is_the_band_however_it_was_traced(seed):
    (plate,) = train_atlas(tracings(seed=seed), points=12).atlas.plates
    (curve,) = plate.curves
    assert arc_lengths(curve.points)[-1] == pytest.approx(arc_lengths(band())[-1], rel=0.1)
    shapes = [Tracing("", (Stroke("", points),)) for points in (curve.points, band())]
    assert max(each.misfit for each in superposed(shapes)) < 0.06
    spread = np.subtract(curve.upper, curve.lower)[1:, 1]
    assert 0 < spread.min() <= spread.max() < 40


def test_the_model_is_the_median_and_the_bounds_are_the_extremes():
    def corner(angle):
        arm = 1000 * np.array([np.cos(angle), np.sin(angle)])
        points = np.vstack([np.linspace(arm * [-1, 1], 0, 20), np.linspace(0, arm, 20)])
        return Tracing(str(angle), (Stroke("v", points),), 1)

    given = [corner(np.radians(angle)) for angle in (30, 31, 32, 33, 38)]
    (curve,) = train_atlas(given, points=3).atlas.plates[0].curves
    assert curve.upper[1][1] - curve.lower[1][1] == pytest.approx(8, abs=0.5)
    ends = sorted(abs(bound[1][1] - curve.model[1][1]) for bound in (curve.lower, curve.upper))
    assert ends == pytest.approx([2, 6], abs=0.5)


def test_each_hemisphere_counts():
    twins = tuple(Stroke(NAME, np.add(band(), (2500, 0)) * [side, 1]) for side in (-1, 1))
    atlas = train_atlas([Tracing(str(n), twins, 1) for n in range(3)]).atlas
    assert (atlas.plane, atlas.plates[0].tracings) == ("coronal", 6)


def test_levels_get_plates_of_their_own():
    levels = [4, 4, 5, 5, 6, 14, 14, 14, 15, 15, 20]
    given = [replace(each, level=n) for each, n in zip(tracings(11), levels, strict=True)]
    training = train_atlas(given)
    assert [plate.number for plate in training.atlas.plates] == [5, 14]
    assert training.left_out == ("s10",)
    with pytest.raises(InputError, match="too different levels"):
        train_atlas(given[2:8])


def test_a_thin_series_gets_one_wide_plate_without_the_sections_in_other_pieces():
    given = [replace(each, level=8 + n) for n, each in enumerate(tracings(7))]
    given[2] = replace(given[2], strokes=(*given[2].strokes, Stroke("more", band())))
    training = train_atlas(given)
    assert [plate.tracings for plate in training.atlas.plates] == [6]
    assert training.left_out == ("s2",)
    with pytest.raises(InputError, match=r"^s2 has .*more, while the others"):
        train_atlas(given[:5])


@pytest.mark.parametrize(
    ("strokes", "size", "cause"),
    [
        ([Stroke(NAME, band(swing=0))], 1, "not shaped like"),
        ([Stroke(NAME, band()[:35])], 1, "not shaped like"),
        ([Stroke("other", band())], 1, "while the others have"),
        ([Stroke(NAME, band())], 10, "pixel size"),
        ([Stroke(NAME, np.ones((2, 2)))], 1, "only one point"),
    ],
)
def test_the_odd_tracing_is_named_and_can_be_left_out(strokes, size, cause):
    given = [Tracing("odd", tuple(strokes), size), *tracings()]
    with pytest.raises(InputError, match=f"^odd.*{cause}"):
        train_atlas(given)
    assert train_atlas(given, leave_out=["odd"]).atlas.plates[0].tracings == 6


def test_too_few_tracings_or_no_scale_are_refused():
    with pytest.raises(InputError, match="at least 5 tracings, and has 4"):
        train_atlas(tracings(4))
    with pytest.raises(InputError, match="pixel size"):
        train_atlas([replace(each, pixel_size=None) for each in tracings()])


def test_the_file_keeps_the_atlas_and_replaces_no_other_file(tmp_path):
    path = tmp_path / "a.json"
    assert train_atlas(tracings(), path).atlas == read_trained_atlas(path)
    path.write_text("precious")
    with pytest.raises(InputError, match="left as it is"):
        train_atlas(tracings(), path)
    assert path.read_text() == "precious"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda record, curve: record.pop("format"), "not an atlas"),
        (lambda record, curve: record.update(format_version=2), "format_version is 2"),
        (lambda record, curve: record.update(width=4000), "as long as wide"),
        (lambda record, curve: curve["lower"].pop(), "as many rows"),
        (lambda record, curve: curve.update(upper=curve["lower"]), "between L and U"),
        (lambda record, curve: curve["model"][2].__setitem__(0, np.nan), r"model\.2\.0"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, spoil, cause):
    path = tmp_path / "a.json"
    train_atlas(tracings(), path)
    record = json.loads(path.read_text())
    spoil(record, record["plates"][0]["curves"][0])
    path.write_text(json.dumps(record))
    with pytest.raises(InputError, match=f"a.json: .*{cause}"):
        read_trained_atlas(path)
