import dask.array
import numpy as np
import pytest

from napari_swarmseg.dock import PLUGIN
from napari_swarmseg.scans.scene import Scene
from swarmseg import InputError, Volume, read_volume, write_volume

KINDS = {
    "2D": lambda bar: {"data": bar[6]},
    "RGB": lambda bar: {"data": np.stack([bar[6] / 800] * 3, axis=-1), "rgb": True},
    "dask": lambda bar: {"data": dask.array.from_array(bar, chunks=12)},
    "multiscale": lambda bar: {"data": [bar, bar[::2, ::2, ::2]]},
    "4D": lambda bar: {"data": np.stack([0 * bar, bar, 0 * bar])},
    "moved": lambda bar: {"data": bar, "scale": (2, 1, 1), "translate": (3, -9, 50)},
}


@pytest.mark.parametrize("kind", KINDS)
def test_layers_of_other_readers_grow_and_are_accepted(dock, viewer, bar, grow, settle, kind):
    image = viewer.add_image(**KINDS[kind](bar))
    is_flat = image.ndim == 2
    truth = bar[6] > 400 if is_flat else bar > 400
    growth = grow((0 if is_flat else 6, 9, 10))
    assert np.mean(growth.mask == truth) > 0.99
    mask = dock.overlays.find(image, "Mask")
    drawn = mask.data_to_world(np.argwhere(mask.data)[0])
    dock.accept.click()
    settle(dock)
    objects = dock.objects.into.layer
    assert objects.data_to_world(np.argwhere(objects.data)[0]) == pytest.approx(drawn)
    np.testing.assert_array_equal(objects.data[1] if kind == "4D" else objects.data, growth.mask)


def test_a_scale_gives_volumes_only_if_it_has_a_unit(viewer, bar):
    layer = viewer.add_image(bar, scale=(500, 100, 100))
    assert Scene.on_display(viewer, layer).voxel_mm3 is None
    layer.units = ("um",) * 3
    assert Scene.on_display(viewer, layer).voxel_mm3 == pytest.approx(0.005)


def test_labels_count_where_they_are_drawn(viewer, bar):
    scene = Scene.on_display(viewer, viewer.add_image(bar, translate=(10, 0, 0)))
    patch = viewer.add_labels(np.ones((2, 3, 4), np.uint8), translate=(14, 5, 6))
    expected = np.zeros(bar.shape, np.uint8)
    expected[4:6, 5:8, 6:10] = 1
    np.testing.assert_array_equal(scene.on_grid(patch)(), expected)
    np.testing.assert_array_equal(scene.on_grid(viewer.add_labels(expected))(), expected)


def test_labels_with_no_place_are_not_guessed_onto_a_turned_scan(viewer, scan):
    scene = Scene.on_display(viewer, viewer.layers[0])
    labels = viewer.add_labels(np.ones(scan.shape, np.uint8), units=("mm",) * 3)
    with pytest.raises(InputError, match="does not lie on the image"):
        scene.on_grid(labels)


def test_a_nifti_whose_voxel_size_was_changed_is_saved_with_the_new_one(viewer, bar, tmp_path):
    path = write_volume(tmp_path / "scan.nii", bar, Volume(bar, (1, 1, 1)))
    (layer,) = viewer.open(path, plugin=PLUGIN)
    layer.scale = (3, 2, 1)
    volume = Scene.on_display(viewer, layer).volume
    assert read_volume(write_volume(tmp_path / "mask.nii", bar > 400, volume)).spacing == (3, 2, 1)
