from napari_builtins.io import napari_write_points

from swarmseg.study.anthills import read_anthills


def test_anthills_that_napari_saves_name_the_same_voxels(viewer, scan, dock, tmp_path):
    scene, voxels = dock.objects.scene(), [(5, 7, 9), (6, 8, 20)]
    clicked, added = scene.to_points(voxels)
    dock.anthills.place(clicked)
    layer = dock.anthills.of(scene.layer).layer
    layer.add(added)
    napari_write_points(str(tmp_path / "points.csv"), *layer.as_layer_data_tuple()[:2])
    assert read_anthills(tmp_path / "points.csv", scan) == (voxels, [1, 1])
