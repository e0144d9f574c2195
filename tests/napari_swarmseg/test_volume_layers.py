import numpy as np
import pytest
import tifffile
from napari.layers import Image, Labels

from napari_swarmseg.dock import PLUGIN
from napari_swarmseg.sources import Origin, VolumeOrigin
from napari_swarmseg.volume_layers import layer_of
from swarmseg.colony.phantoms import SHAPES
from swarmseg.errors import InputError
from swarmseg.images.volume import Volume
from swarmseg.images.volume_writing import write_volume

NOISE = np.random.default_rng(0).integers(0, 250, (9, 20, 30), np.uint8)


@pytest.mark.parametrize("suffix", [".nii.gz", ".nrrd", ".mha", ".tif"])
def test_a_volume_is_to_scale_and_its_mask_lies_on_it_as_labels(viewer, tmp_path, suffix):
    volume = Volume(NOISE, (2, 0.5, 0.5), origin=(5, 6, 7), direction=np.diag([-1, -1, 1]))
    mask = np.zeros(volume.shape, bool)
    mask[4, 3:9, 5:8] = True
    (image,) = viewer.open(write_volume(tmp_path / f"a{suffix}", NOISE, volume), plugin=PLUGIN)
    (labels,) = viewer.open(write_volume(tmp_path / f"b{suffix}", mask, volume), plugin=PLUGIN)
    assert (type(image), type(labels)) == (Image, Labels)
    np.testing.assert_allclose(image.scale, (2, 0.5, 0.5))
    np.testing.assert_allclose(labels.extent.world, image.extent.world)
    assert sorted(image.data[labels.data > 0]) == sorted(NOISE[mask])
    np.testing.assert_array_equal(VolumeOrigin.of(image).volume.array, NOISE)


@pytest.mark.parametrize(("name", "shape"), [("mask.nii.gz", (30, 9, 9)), ("mask.tif", (30, 9))])
@pytest.mark.parametrize(("speck", "kind"), [(2, Labels), (0.5, Image), (400, Image), (-1, Image)])
def test_floats_are_labels_only_if_none_would_be_lost(viewer, tmp_path, name, shape, speck, kind):
    mask = np.zeros(shape, np.float32)
    mask[5:20, 2:7] = 1
    mask[1, 1] = speck
    (layer,) = viewer.open(write_volume(tmp_path / name, mask, Volume(mask)), plugin=PLUGIN)
    assert type(layer) is kind
    np.testing.assert_array_equal(layer.data, mask)


def test_a_tiff_of_one_plane_is_a_section_or_its_mask(viewer, tmp_path):
    tifffile.imwrite(tmp_path / "plane.tif", NOISE[0])
    tifffile.imwrite(tmp_path / "mask.tif", np.tri(20, 30, dtype=np.uint8))
    assert Origin.of(*viewer.open(tmp_path / "plane.tif", plugin=PLUGIN))
    assert isinstance(*viewer.open(tmp_path / "mask.tif", plugin=PLUGIN), Labels)


def test_a_ct_is_shown_from_air_to_bone_whatever_its_padding():
    ct = np.random.default_rng(0).choice(np.int16([-3024, -1000, -850, 40, 900]), (5, 20, 20))
    assert layer_of(Volume(ct))[1]["contrast_limits"] == (-1000, 400)


@pytest.mark.parametrize("value", [np.nan, 7.0, 1e20])
def test_a_blank_image_opens(viewer, value):
    data, settings, _ = layer_of(Volume(np.full((3, 4, 5), value, np.float32)))
    low, high = settings["contrast_limits"]
    assert low < high
    assert data.shape == (3, 4, 5)


def test_a_folder_without_dicom_is_refused_by_name(viewer, tmp_path):
    with pytest.raises(InputError, match=tmp_path.name):
        viewer.open(tmp_path, plugin=PLUGIN)


def test_a_dicom_folder_opens_upright(viewer, data_dir):
    (layer,) = viewer.open(data_dir / "lung" / "dicom_12_slices", plugin=PLUGIN)
    assert layer.data.shape == (12, 512, 512)
    assert layer.contrast_limits == [-1000, 400]


def test_the_files_of_a_series_dropped_together_are_one_layer(viewer, data_dir, monkeypatch):
    monkeypatch.setattr("napari.current_viewer", lambda: viewer)
    viewer.open(sorted((data_dir / "lung" / "dicom_12_slices").glob("*.dcm")), plugin=PLUGIN)
    assert [layer.data.shape for layer in viewer.layers] == [(12, 512, 512)]


@pytest.mark.parametrize("name", SHAPES)
def test_each_phantom_is_a_sample_with_a_hidden_truth(viewer, name):
    truth, image = viewer.open_sample(PLUGIN, name.replace("-", "_").replace(" ", "_"))
    assert image.name == f"{name} (phantom)"
    assert not truth.visible
    assert image.data[truth.data > 0].mean() == pytest.approx(700, abs=5)
