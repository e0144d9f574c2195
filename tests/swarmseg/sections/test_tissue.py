from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from swarmseg.geometry import Box, scale_of, transform
from swarmseg.images.reading import read_section
from swarmseg.images.section import Section
from swarmseg.sections.simulated import simulate_section
from swarmseg.sections.tissue import find_tissue

GLASS = 247


@cache
def simulated(plate=10, stain="ish", pixel_size=40):
    """A grey image and its true silhouette."""
    truth = simulate_section(plate, stain=stain, pixel_size=pixel_size)
    return truth.section.read().pixels.mean(axis=-1), truth.silhouette


def turned(image, degrees, fill):
    picture = Image.fromarray(image.astype(np.float32))
    return np.array(picture.rotate(degrees, Image.BILINEAR, expand=True, fillcolor=fill))


def dice(tissue, silhouette):
    centres = np.argwhere(tissue.mask)[:, ::-1] + 0.5
    columns, rows = transform(tissue.to_section, centres).astype(int).T
    pixel_area = scale_of(tissue.to_section) ** 2
    shared = silhouette[rows, columns].sum() * pixel_area
    return 2 * shared / (len(centres) * pixel_area + silhouette.sum())


def assert_one_section(image, silhouette, least_dice=0.97):
    (tissue,) = find_tissue(Section(image))
    assert tissue.has_outline
    assert dice(tissue, silhouette) > least_dice


@given(st.integers(1, 21), st.sampled_from(["ish", "nissl", "fluorescence"]))
def test_every_plate_is_one_section_with_its_loose_pieces(plate, stain):
    assert_one_section(*simulated(plate, stain))


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(lambda grey: (grey * 16 + 300).astype(np.uint16), id="12 bits in 16"),
        pytest.param(lambda grey: grey / 255 - 2, id="float"),
        pytest.param(lambda grey: (240 + (grey - GLASS) / 12).round(), id="faint"),
        pytest.param(lambda grey: grey * np.linspace(0.7, 1, grey.shape[1]), id="unevenly lit"),
    ],
)
def test_the_grey_scale_does_not_matter(saved):
    grey, silhouette = simulated()
    assert_one_section(saved(grey), silhouette)


@given(st.integers(0, 359), st.sampled_from([0, 255]), st.sampled_from(["ish", "fluorescence"]))
def test_padded_corners_are_no_tissue(degrees, fill, stain):
    grey, silhouette = simulated(stain=stain)
    assert_one_section(turned(grey, degrees, fill), turned(silhouette, degrees, 0) > 0.5)


def test_a_label_a_bubble_and_dust_are_no_tissue():
    margins = (60, 60), (220, 40)
    grey, silhouette = simulated()
    picture = Image.fromarray(np.pad(grey, margins, constant_values=GLASS))
    pen = ImageDraw.Draw(picture)
    pen.rectangle((10, 40, 130, 260), fill=120)
    pen.ellipse((170, 5, 270, 105), outline=40, width=2)
    pen.point(np.random.default_rng(0).integers(0, 300, 200).tolist(), fill=0)
    assert_one_section(np.array(picture), np.pad(silhouette, margins))


def test_a_section_torn_in_half_stays_one():
    grey, silhouette = simulated(15)
    torn = grey.copy()
    torn[:, 195:202] = GLASS
    assert_one_section(torn, silhouette, least_dice=0.95)


def test_scattered_cells_make_a_silhouette():
    _, silhouette = simulated(15)
    cells = silhouette & (np.random.default_rng(0).random(silhouette.shape) < 0.15)
    assert_one_section(cells.astype(np.uint8) * 200, silhouette, least_dice=0.93)


@pytest.mark.parametrize("fill", [None, 0, 255])
def test_a_crop_spans_the_frame(fill):
    crop = simulated(pixel_size=10)[0][130:330, 620:900]
    section = Section(crop if fill is None else turned(crop, 30, fill))
    (tissue,) = find_tissue(section)
    assert not tissue.has_outline
    assert tissue.box == pytest.approx(section.box)


@given(st.integers(1, 400), st.integers(1, 400), st.sampled_from([0, 1, 50]))
def test_a_blank_image_spans_the_frame(rows, columns, noise):
    section = Section(np.random.default_rng(0).normal(100, noise, (rows, columns, 1)))
    (tissue,) = find_tissue(section)
    assert not tissue.has_outline
    assert tissue.box == pytest.approx(section.box)


@given(st.lists(st.integers(3, 19), min_size=2, max_size=20), st.integers(2, 5), st.randoms())
def test_sections_in_ragged_rows_come_apart_in_reading_order(plates, columns, random):
    slide = np.full((40 + 175 * -(-len(plates) // columns), 280 * columns), GLASS, np.float32)
    centres = []
    for index, plate in enumerate(plates):
        if index % columns == 0:
            left = random.randint(10, 60)
        top = 10 + index // columns * 175 + random.randint(0, 40)
        grey, silhouette = simulated(plate, pixel_size=60)
        pixels = np.argwhere(silhouette)[:, ::-1]
        pixels += (left, top) - pixels.min(axis=0)
        slide[pixels[:, 1], pixels[:, 0]] = grey[silhouette]
        centres.append(Box.around(pixels).centre)
        left = pixels[:, 0].max() + 8
    found = find_tissue(Section(slide))
    assert all(tissue.has_outline for tissue in found)
    np.testing.assert_allclose([tissue.box.centre for tissue in found], centres, atol=20)


@pytest.mark.parametrize(
    ("folder", "outlines"),
    [
        ("sagittal", {True}),
        ("coronal", {True}),
        ("sagittal_crops", {False}),
        ("no_hippocampus", {True, False}),
    ],
)
def test_each_real_image_is_one_section(data_dir, folder, outlines):
    paths = (data_dir / "mouse" / folder).iterdir()
    found = {path.name: find_tissue(read_section(path)) for path in paths}
    assert [name for name, tissues in found.items() if len(tissues) > 1] == []
    assert {tissue.has_outline for (tissue,) in found.values()} == outlines
