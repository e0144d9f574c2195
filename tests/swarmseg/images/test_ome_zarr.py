import shutil

import numpy as np
import pytest
import zarr

from swarmseg import InputError, read_section
from swarmseg.geometry import Box
from swarmseg.study.names import find_images
from tests.stand_in_microscopes import write_ome_zarr

PLANES = np.random.default_rng(0).integers(1, 4000, (2, 160, 192), np.uint16)


@pytest.fixture
def store(tmp_path):
    return write_ome_zarr(tmp_path / "a.ome.zarr", PLANES, chunks=(1, 64, 64))


def test_only_the_chunks_needed_are_read(store):
    (store / "0/c/0/0/0").write_bytes(b"damage")
    section = read_section(store)
    assert section.read(step=4).pixels.shape == (40, 48, 2)
    pixels = section.read(Box(64, 0, 192, 160)).pixels
    np.testing.assert_array_equal(pixels, np.dstack(PLANES[..., 64:]))
    with pytest.raises(InputError, match="damaged"):
        section.read()


@pytest.mark.parametrize("lost", ["0/c/1/2", "0/c", "1/c/0/1", "2/c/1", "2"])
def test_a_copy_that_was_cut_off_is_refused(store, lost):
    shutil.rmtree(store / lost)
    with pytest.raises(InputError, match="cut off"):
        read_section(store)


def test_blank_chunks_and_channels_need_not_be_stored(tmp_path):
    planes = PLANES * np.uint16([[[0]], [[1]]])
    planes[:, :70, :70] = 0
    section = read_section(write_ome_zarr(tmp_path / "a.zarr", planes))
    np.testing.assert_array_equal(section.read().pixels, np.dstack(planes))


def test_a_converted_slide_is_read_without_its_label(tmp_path):
    zarr.open_group(tmp_path / "a.zarr", zarr_format=2).attrs["bioformats2raw.layout"] = 3
    for number, side in enumerate([64, 32]):
        planes = PLANES[None, :, None, :side, :side]
        write_ome_zarr(tmp_path / "a.zarr" / str(number), planes, version="0.4", axes="tczyx")
    pixels = read_section(tmp_path / "a.zarr").read().pixels
    np.testing.assert_array_equal(pixels, np.dstack(PLANES[:, :64, :64]))


def test_the_digest_follows_the_pixels_and_not_the_name_or_later_labels(store, tmp_path):
    copy = store.copy(tmp_path / "b")
    (store / "0").copy(copy / "labels")
    (copy / "Thumbs.db").touch()
    assert read_section(copy).source.digest == read_section(store).source.digest
    zarr.open_array(copy / "0")[1, 159, 191] = 0
    assert read_section(copy).source.digest != read_section(store).source.digest


def test_a_store_is_one_image_among_strays(store, tmp_path):
    for name in "a.ome.zarr/thumbnail.png", "B.CZI", "._B.CZI", "Thumbs.db", "notes.txt":
        (tmp_path / name).touch()
    assert list(find_images([tmp_path]).values()) == ["B.CZI", "a.ome.zarr"]
    assert find_images([store]) == {store: "a.ome.zarr"}
