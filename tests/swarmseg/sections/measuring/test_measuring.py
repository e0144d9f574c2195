"""Sections that are drawn from the atlas with known widths and signals."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import KDTree

from swarmseg import InputError, LocateParameters, Section, locate, measure_section, read_section
from swarmseg.atlas.packaged import load_atlas
from swarmseg.geometry import Box, affine, arc_lengths, resample_every, rotation, transform
from swarmseg.sections.measuring.edits import Edits
from swarmseg.sections.measuring.features import texture_of
from swarmseg.sections.polygons import pixels_in
from swarmseg.sections.results import CentreLine, Fit, Localization, Status

THICKNESS = {"SP": 56, "SG": 72}
SIGNAL = {"CA1sp": 0.35, "CA2sp": 0.35, "CA3sp": 0.3, "DG-sg": 0.7, "neuropil": 0.1}


@dataclass
class Drawn:
    signal: np.ndarray
    fields: np.ndarray
    lines: tuple
    um: float

    def measure(self, pixels=None, lines=None, given=(), known=True, channels=None, **options):
        pixels = 255 * 10**-self.signal if pixels is None else pixels
        section = Section(pixels, pixel_size=self.um if known else None, channels=channels)
        fit = Fit(Status.FOUND, 1, section.box, 12, lines or self.lines, self.um * 1.1)
        found = Localization(section.source, LocateParameters(**dict(given)), 0, "", (fit,))
        return measure_section(section, found, **options)

    def box_on(self, field):
        x, y = np.argwhere(self.fields == field)[np.sum(self.fields == field) // 2][::-1]
        return Box(x, y, x, y).grown(70 / self.um)


def draw(um=4.0, angle=0.0, mirrored=False):
    curves = load_atlas().plate(12).main_curves
    linear = rotation(angle, mirrored=mirrored) / um
    frame = Box.around(np.concatenate([c.points for c in curves]) @ linear.T).grown(250 / um)
    to_image = affine(linear, target=(-frame.left, -frame.top))
    centres = np.moveaxis(np.indices((round(frame.height), round(frame.width)))[::-1], 0, -1) + 0.5
    fields = np.full(centres.shape[:2], "neuropil")
    lines = tuple(CentreLine(c.layer, transform(to_image, c.points)) for c in curves)
    for curve, line in zip(curves, lines, strict=True):
        dense = resample_every(np.column_stack([line.points, np.arange(len(line.points))]), 2 / um)
        reach = THICKNESS[curve.layer] / 2 / um
        _, nearest = KDTree(dense[:, :2]).query(centres, distance_upper_bound=reach)
        inside = (nearest > 0) & (nearest < len(dense) - 1)
        fields[inside] = np.array(curve.subfields)[dense[nearest[inside], 2].round().astype(int)]
    signal = sum(level * (fields == name) for name, level in SIGNAL.items())
    return Drawn(np.random.default_rng(0).normal(signal, 0.01), fields, lines, um)


@pytest.fixture(scope="module")
def drawn():
    return draw()


def by_subfield(measurement, region="layer", channel=None):
    channel = channel or measurement.channels[0]
    return {
        r.subfield: r for r in measurement.readings if (r.region, r.channel) == (region, channel)
    }


@pytest.mark.parametrize("pose", [(4.0, 0, False), (2.5, 2.0, True), (8.0, 4.0, False)])
def test_known_values_are_recovered_within_5_percent(pose):
    drawn = draw(*pose)
    readings = by_subfield(drawn.measure())
    for name in ("CA1sp", "CA3sp", "DG-sg"):
        sizes, expression = readings[name].sizes, readings[name].expression
        thickness = THICKNESS["SG" if name == "DG-sg" else "SP"]
        assert sizes.thickness_um == pytest.approx(thickness, rel=0.05)
        assert sizes.area_um2 == pytest.approx(np.sum(drawn.fields == name) * drawn.um**2, rel=0.05)
        assert expression.mean == pytest.approx(SIGNAL[name], rel=0.05)
        assert expression.mean_above_neuropil == pytest.approx(SIGNAL[name] - 0.1, rel=0.05)
        assert expression.expressing_share > 0.95
        assert (sizes.excluded_share, sizes.atlas_width_share, sizes.cut_by_frame) == (0, 0, False)
    length = arc_lengths(drawn.lines[1].points)[-1] * drawn.um
    assert readings["DG-sg"].sizes.length_um == pytest.approx(length, rel=0.05)


def test_lines_traced_backwards_and_off_centre_give_the_same(drawn):
    traced = tuple(replace(line, points=line.points[::-3] + 2.5) for line in drawn.lines)
    ours, theirs = drawn.measure(), drawn.measure(lines=traced)
    for band, other in zip(ours.bands, theirs.bands, strict=True):
        assert band.fields == other.fields
        assert np.abs(band.border_points - other.border_points).max() * drawn.um < 60
    assert by_subfield(theirs)["CA1sp"].sizes.thickness_um == pytest.approx(56, rel=0.05)


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_inner_side_of_sp_and_the_upper_blade_face_each_other(mirrored):
    sp, sg = draw(8.0, 1.0, mirrored).measure().bands
    middle_of_ca1 = len(sp.centre) // 5
    to_blades = sg.centre[[len(sg.centre) // 4, -len(sg.centre) // 4]] - sp.centre[middle_of_ca1]
    upper, lower = to_blades @ sp.inwards[middle_of_ca1]
    assert sg.fields == ("suprapyramidal", "infrapyramidal")
    assert 0 < upper < lower


def test_an_unstained_layer_has_the_atlass_width_and_says_so(drawn):
    only_dg = np.random.default_rng(0).normal(np.where(drawn.fields == "DG-sg", 0.7, 0.1), 0.01)
    readings = by_subfield(drawn.measure(255 * 10**-only_dg))
    curve = load_atlas().plate(12).main_curves[0]
    width = 2 * curve.half_widths[np.array(curve.subfields) == "CA1sp"].mean()
    assert readings["CA1sp"].sizes.thickness_um == pytest.approx(width, rel=0.05)
    assert [readings[name].sizes.atlas_width_share for name in ("CA1sp", "DG-sg")] == [1, 0]
    assert readings["CA1sp"].expression.expressing_share < 0.01


def test_the_outline_comes_from_one_channel_and_the_signal_from_others(drawn):
    marker = np.where(drawn.fields == "CA3sp", 4095, 200)
    pixels = np.dstack([marker, 4000 * drawn.signal]).astype(np.uint16)
    measurement = drawn.measure(pixels, channels=["GFP", "DAPI"])
    readings = by_subfield(measurement, channel="GFP")
    assert measurement.signal_unit == "intensity"
    assert readings["DG-sg"].sizes.thickness_um == pytest.approx(72, rel=0.05)
    assert readings["CA1sp"].expression.ratio_to_neuropil == pytest.approx(1)
    assert readings["CA3sp"].expression.saturated_share > 0.93
    profile = measurement.profiles[0]
    assert (profile.layer[20, 0], profile.layer[-20, 0]) == pytest.approx((200, 4095), rel=0.06)


def test_sizes_are_in_pixels_only_until_a_pixel_size_is_given(drawn):
    sizes = by_subfield(drawn.measure(known=False))["DG-sg"].sizes
    assert (sizes.area_um2, sizes.length_um, sizes.thickness_um) == (None, None, None)
    assert sizes.thickness_px == pytest.approx(18, rel=0.05)
    assert drawn.measure(known=False, pixel_size=4.4).pixel_size == 4.4
    assert drawn.measure(pixel_size=4.4).pixel_size == 4


@pytest.mark.parametrize("how", ["torn", "painted out"])
def test_what_is_torn_or_painted_out_does_not_count(drawn, how):
    box, signal = drawn.box_on("CA1sp"), drawn.signal.copy()
    where = np.s_[int(box.top) + 1 : int(box.bottom), int(box.left) + 1 : int(box.right)]
    signal[where] = 0.01 if how == "torn" else 2
    edits = Edits(exclusions=() if how == "torn" else (box.corners,))
    reading = by_subfield(drawn.measure(255 * 10**-signal, edits=edits))["CA1sp"]
    lost = np.sum(drawn.fields[where] == "CA1sp") / np.sum(drawn.fields == "CA1sp")
    assert reading.sizes.excluded_share == pytest.approx(lost, abs=0.03)
    assert reading.expression.mean_above_neuropil == pytest.approx(0.25, rel=0.05)
    assert reading.sizes.thickness_um == pytest.approx(56, rel=0.05)


def test_a_painted_stretch_gets_its_neighbours_width_and_not_the_atlass(drawn):
    whole = drawn.measure()
    band = whole.bands[0]
    points = list(band.stretches())[2].points
    gap = slice(points.start + 20, points.start + 45)
    edits = Edits(exclusions=(band.ring(band.edges * 2, gap),))
    painted = drawn.measure(edits=edits)
    widths = np.diff(painted.bands[0].edges, axis=0)[0, gap] * drawn.um
    assert widths == pytest.approx(56, rel=0.08)
    before, after = (by_subfield(each)["CA3sp"].sizes for each in (whole, painted))
    assert after.thickness_um == pytest.approx(before.thickness_um, rel=0.02)
    assert after.atlas_width_share == 0


def test_a_subfield_that_is_painted_out_all_along_has_no_thickness(drawn):
    band = drawn.measure().bands[0]
    points = list(band.stretches())[1].points
    ring = band.ring(band.edges * 2, slice(points.start - 2, points.stop + 2))
    sizes = by_subfield(drawn.measure(edits=Edits(exclusions=(ring,))))["CA2sp"].sizes
    assert (sizes.excluded_share, sizes.area_um2) == (1, 0)
    assert np.isnan(sizes.thickness_um)


@pytest.mark.parametrize(("beyond_um", "takes_neuropil"), [(60, True), (130, False)])
def test_bare_slide_is_marked_only_where_it_takes_from_a_region(drawn, beyond_um, takes_neuropil):
    edge = round(drawn.lines[0].points[:, 1].min() - beyond_um / drawn.um)
    signal = drawn.signal.copy()
    signal[:edge] = 0.01
    measurement = drawn.measure(255 * 10**-signal)
    marked = pixels_in(measurement.tears, Box(0, 0, *signal.shape[::-1]), signal.shape)
    strip = by_subfield(measurement, "outer neuropil")["CA1sp"]
    assert marked.any() == (strip.sizes.excluded_share > 0) == takes_neuropil
    assert not marked[: round(drawn.lines[0].points[:, 1].min() - 120 / drawn.um)].any()
    assert strip.expression.mean == pytest.approx(0.1, rel=0.05)


def test_a_layer_that_the_frame_cuts_is_flagged(drawn):
    right = int(drawn.lines[1].points[:, 0].max()) - 20
    readings = by_subfield(drawn.measure(255 * 10 ** -drawn.signal[:, :right]))
    assert [readings[name].sizes.cut_by_frame for name in ("CA2sp", "DG-sg")] == [False, True]


def test_a_dragged_border_moves_length_from_one_subfield_to_the_next(drawn):
    before = drawn.measure()
    band = before.bands[0]
    first = np.linalg.norm(band.centre - band.border_points[0], axis=1).argmin()
    edits = Edits(borders={0: np.array([band.centre[first - 20] + 1, band.border_points[1]])})
    old, new = by_subfield(before), by_subfield(drawn.measure(edits=edits))
    gains = [new[name].sizes.length_um - old[name].sizes.length_um for name in old]
    assert gains == pytest.approx([-200, 200, 0, 0], abs=11)


def test_blades_have_rows_of_their_own_on_request(drawn):
    rows = [r for r in drawn.measure(blades=True).readings if r.region == "layer" and r.blade]
    whole = by_subfield(drawn.measure())["DG-sg"].sizes.area_um2
    assert [row.blade for row in rows] == ["suprapyramidal", "infrapyramidal"]
    assert sum(row.sizes.area_um2 for row in rows) == pytest.approx(whole)


def test_texture_tells_grain_from_clumps_whatever_the_contrast():
    grain, mask = np.random.default_rng(0).normal(size=(60, 60)), np.ones((60, 60), bool)
    fine, bold = texture_of([(grain, mask)]), texture_of([(9 * grain + 5, mask)])
    assert fine[1:] == pytest.approx(bold[1:])
    assert abs(fine.glcm_correlation) < 0.05
    assert texture_of([(ndimage.gaussian_filter(grain, 2), mask)]).glcm_correlation > 0.8


def test_an_unknown_channel_is_named(drawn):
    with pytest.raises(InputError, match="no channel 'Cy5'"):
        drawn.measure(given={"channel": "Cy5"})


def measured(path, pixel_size=None):
    section = read_section(path)
    return by_subfield(measure_section(section, locate(section), pixel_size=pixel_size))


def test_prox1_is_strongest_in_the_granule_layer_at_both_resolutions(data_dir):
    crops = data_dir / "mouse/sagittal_crops"
    fine = measured(crops / "allen_ish_Prox1_hires.jpg", 1.05)
    coarse = measured(crops / "allen_ish_Prox1_series08.png", 4.2)
    for readings in (fine, coarse, measured(data_dir / "mouse/sagittal/allen_ish_Prox1.jpg")):
        assert max(readings, key=lambda n: readings[n].expression.mean_above_neuropil) == "DG-sg"
    fine, coarse = fine["DG-sg"], coarse["DG-sg"]
    assert fine.sizes.thickness_um == pytest.approx(coarse.sizes.thickness_um, rel=0.1)
    assert fine.expression[:3] == pytest.approx(coarse.expression[:3], rel=0.1)
