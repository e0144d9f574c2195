import sys
from functools import partial

import numpy as np
import pytest

from swarmseg import InputError, Section, read_section
from swarmseg.geometry import Box
from tests.stand_in_microscopes import halved, write_czi, write_lif, write_nd2, write_ome_zarr

PLANES = np.random.default_rng(0).integers(1, 4000, (2, 72, 90), np.uint16)
COLOURS = np.random.default_rng(0).integers(128, 256, (3, 72, 90), np.uint8)
NAMES = "GFP", "DAPI"
FILES = {"a.czi": write_czi, "a.ND2": write_nd2, "a.lif": write_lif}
WRITERS = FILES | {
    "old.ome.zarr": partial(write_ome_zarr, version="0.4"),
    "new.ome.zarr": write_ome_zarr,
    "sharded": partial(write_ome_zarr, shards=(1, 64, 64)),
}


def assert_reads_like(section, pixels):
    for box in None, Box(11, 7, 80, 66):
        np.testing.assert_array_equal(section.read(box).pixels, Section(pixels).read(box).pixels)


@pytest.mark.parametrize("size", [None, 0.65])
@pytest.mark.parametrize("name", WRITERS)
def test_pixels_channel_names_and_pixel_size_are_read(tmp_path, name, size):
    section = read_section(WRITERS[name](tmp_path / f"Côté, {name}", PLANES, NAMES, size))
    assert (section.channels, section.pixel_size) == (NAMES, size)
    assert_reads_like(section, PLANES)


@pytest.mark.parametrize(
    "write",
    [
        write_nd2,
        write_ome_zarr,
        partial(write_lif, names=["Red", "Green", "Blue"]),
        lambda path, planes: write_czi(path, (), tiles=[(np.dstack(planes[::-1]), {}, 1)]),
    ],
)
def test_a_colour_camera_gives_red_green_and_blue(tmp_path, write):
    section = read_section(write(tmp_path / "a", COLOURS))
    assert section.is_rgb
    assert_reads_like(section, COLOURS)


def test_a_czi_mosaic_is_put_together_and_its_pyramid_is_used(tmp_path):
    tiles = [
        (PLANES[c, y : y + 40, x : x + 50], {"X": x - 1000, "Y": y + 6, "C": c, "M": x + y}, 1)
        for c in (0, 1)
        for y in (0, 32)
        for x in (0, 40)
    ]
    coarse = halved(PLANES) + 1
    tiles += [
        (coarse[c, y : y + 20, x : x + 25], {"X": 2 * x - 1000, "Y": 2 * y + 6, "C": c, "M": 0}, 2)
        for c in (0, 1)
        for y in (0, 20)
        for x in (0, 25)
    ]
    section = read_section(write_czi(tmp_path / "a.czi", (), NAMES, tiles=tiles))
    assert_reads_like(section, PLANES)
    patch = section.read(Box(10, 20, 60, 70), step=2)
    np.testing.assert_array_equal(patch.pixels, np.dstack(coarse[:, 10:35, 5:30]))


def test_a_pyramids_corner_tile_of_odd_size_belongs_to_its_level(tmp_path):
    tiles = [(np.ones((799, 799), np.uint8), {}, 1)]
    for x, y in (0, 0), (0, 400), (400, 0), (400, 400):
        shrinkage = 399 / 200 if x and y else 2
        tiles.append((np.full((200, 200), 2, np.uint8), {"X": x, "Y": y}, shrinkage))
    assert (
        read_section(write_czi(tmp_path / "a.czi", (), tiles=tiles)).read(step=2).pixels == 2
    ).all()


def test_what_a_bright_field_scan_left_out_is_white(tmp_path):
    tiles = [(np.dstack(COLOURS), {"X": at, "Y": at, "M": at}, 1) for at in (0, 100)]
    section = read_section(write_czi(tmp_path / "a.czi", (), tiles=tiles))
    assert (section.read(Box(100, 0, 190, 72)).pixels == 255).all()


def test_a_lif_mosaic_is_read_from_its_merged_image(tmp_path):
    series = ("TileScan 1", 10), ("TileScan 1_Merged", None)
    assert_reads_like(read_section(write_lif(tmp_path / "a.lif", PLANES, series=series)), PLANES)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (partial(write_czi, axis="Z"), "z-stack of 2"),
        (partial(write_czi, axis="T"), "time series of 2"),
        (partial(write_czi, axis="S"), "2 scenes"),
        (partial(write_nd2, depth=5), "z-stack of 5"),
        (partial(write_lif, series=[("a", 3)]), "z-stack of 2"),
        (partial(write_lif, series=[("a", 10)]), "mosaic of 2 tiles that were not merged"),
        (partial(write_lif, series=[("a", None), ("b", None)]), "2 series"),
        (partial(write_ome_zarr, axes="zyx"), "z-stack of 2"),
        (partial(write_ome_zarr, axes="tyx"), "time series of 2"),
        (partial(write_ome_zarr, version="0.9"), "OME-Zarr 0.9"),
    ],
)
def test_what_is_not_one_section_is_refused_with_the_cause(tmp_path, write, cause):
    with pytest.raises(InputError, match=f"^a: .*{cause}"):
        read_section(write(tmp_path / "a", PLANES, NAMES))


@pytest.mark.parametrize("share", [0.001, 0.02, 0.5, 0.98, 0.9999])
@pytest.mark.parametrize("name", FILES)
def test_a_cut_off_file_is_refused(tmp_path, name, share):
    path = FILES[name](tmp_path / name, PLANES, NAMES)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=f"^{name}: .*cut off"):
        read_section(path).read()


@pytest.mark.parametrize(
    ("name", "module"), list(zip(FILES, ["czifile", "nd2", "liffile"], strict=True))
)
def test_a_missing_extra_is_installed_from_the_clone(tmp_path, monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf'pip install "\.\[{name[2:].lower()}\]"'):
        read_section(FILES[name](tmp_path / name, PLANES, NAMES))
