import copy

import numpy as np
import pytest
import tifffile
from npe2 import PluginManifest
from PIL import Image

from napari_swarmseg.dock import PLUGIN
from napari_swarmseg.planes import Plane
from napari_swarmseg.sources import Origin, levels_of, section_of
from swarmseg.errors import InputError
from swarmseg.images.reading import SECTION_SUFFIXES, read_section
from swarmseg.images.volume_reading import VOLUME_SUFFIXES
from tests.stand_in_microscopes import write_czi, write_ome_zarr


@pytest.fixture
def two_channels(tmp_path):
    path = tmp_path / "two.ome.tif"
    pixels = np.random.default_rng(0).integers(0, 4000, (2, 40, 60), np.uint16)
    sizes = {"PhysicalSizeX": 2.5, "PhysicalSizeY": 2.5}
    tifffile.imwrite(
        path, pixels, metadata={"axes": "CYX", "Channel": {"Name": ["DAPI", "GFP"]}, **sizes}
    )
    return path, pixels


def test_the_manifest_is_sound_and_claims_what_the_core_reads():
    manifest = PluginManifest.from_distribution(PLUGIN)
    manifest.validate_imports()
    patterns = manifest.contributions.readers[0].filename_patterns
    assert sorted(patterns) == sorted({f"*{end}" for end in SECTION_SUFFIXES + VOLUME_SUFFIXES})


def test_channels_become_layers_to_scale_that_lead_back_to_the_file(viewer, two_channels):
    path, pixels = two_channels
    layers = viewer.open(path, plugin=PLUGIN)
    assert [layer.name for layer in layers] == ["DAPI (two.ome.tif)", "GFP (two.ome.tif)"]
    assert [layer.colormap.name for layer in layers] == ["blue", "green"]
    for layer, channel in zip(layers, pixels, strict=True):
        np.testing.assert_array_equal(layer.data, channel)
        assert tuple(layer.scale) == (2.5, 2.5)
        assert [str(unit) for unit in layer.units] == ["micrometer"] * 2
        assert section_of(Plane.on_display(viewer, layer))().source == read_section(path).source


def test_a_layer_with_new_data_no_longer_stands_for_its_file(viewer, two_channels):
    layer, _ = viewer.open(two_channels[0], plugin=PLUGIN)
    assert Origin.KEY in copy.deepcopy(layer.metadata)
    layer.data = layer.data[:10]
    assert section_of(Plane.on_display(viewer, layer))().box.height == 10


def test_a_big_image_is_multiscale(viewer, tmp_path):
    Image.new("RGB", (4400, 2000), (200, 30, 90)).save(tmp_path / "big.jpg")
    (layer,) = viewer.open(tmp_path / "big.jpg", plugin=PLUGIN)
    assert layer.rgb
    assert layer.data.shapes[:2] == ((2000, 4400, 3), (1000, 2200, 3))
    assert Origin.of(layer).section.box.width == 4400


def test_a_damaged_file_is_named_with_the_cause(viewer, tmp_path):
    (tmp_path / "empty.png").touch()
    with pytest.raises(InputError, match=r"empty\.png: the file is empty"):
        viewer.open(tmp_path / "empty.png", plugin=PLUGIN)


@pytest.mark.parametrize(
    ("name", "write"), [("a.ome.zarr", write_ome_zarr), ("Côté, 1.CZI", write_czi)]
)
def test_a_microscopes_image_opens_like_its_tiff(viewer, two_channels, tmp_path, name, write):
    path = write(tmp_path / name, two_channels[1], ["DAPI", "GFP"], 2.5)
    layers = viewer.open(path, plugin=PLUGIN)
    assert [layer.name for layer in layers] == [f"DAPI ({name})", f"GFP ({name})"]
    for layer, channel in zip(layers, two_channels[1], strict=True):
        np.testing.assert_array_equal(levels_of(layer)[0], channel)
        assert tuple(layer.scale) == (2.5, 2.5)
