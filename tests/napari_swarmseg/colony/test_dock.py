import numpy as np
import pytest

import swarmseg
from swarmseg.images.volume_reading import read_volume
from swarmseg.tables import read_table

ANTHILL = (6, 9, 10)


def overlay(dock, role):
    return dock.overlays.find(dock.image.layer, role)


def under(layer, image):
    """The image's values under a layer's nonzero voxels, going by where napari draws them."""
    points = [image.world_to_data(layer.data_to_world(at)) for at in np.argwhere(layer.data)]
    return image.data[tuple(np.round(points).astype(int).T)]


def test_the_result_is_the_headless_one_drawn_and_saved_in_place(
    dock, scan, grow, settle, tmp_path
):
    dock.options.seed.setValue(3)
    grow(ANTHILL)
    headless = swarmseg.grow(scan, ANTHILL, seed=3)
    drawn = under(overlay(dock, "Mask"), dock.image.layer)
    assert sorted(drawn) == sorted(scan.array[headless.mask])
    assert f"{headless.volumes_mm3[1]:,.0f} mm³" in dock.message.text()
    assert len(dock.plot.curves["Population"]) == len(headless.colonies[0].population)
    for what, array in ("mask", headless.labels), ("pheromone", headless.pheromone):
        dock.save.write(what, tmp_path / f"{what}.nrrd")
        settle(dock)
        saved = read_volume(tmp_path / f"{what}.nrrd")
        np.testing.assert_array_equal(saved.array, array)
        np.testing.assert_allclose(saved.affine, scan.affine)
    dock.save.write("mask", scan.path)
    settle(dock)
    assert "the image itself" in dock.message.text()


def test_the_slider_reads_the_same_run_out_again_and_the_scores_follow(
    dock, viewer, bar, grow, settle
):
    viewer.add_image(bar)
    dock.truth.truth.choose(viewer.add_labels(bar > 400))
    dock.preset.show_entries({"preset": "published"})
    first = grow(ANTHILL)
    for step in (20, 90, 1):
        dock.threshold.slider.setValue(step)
    settle(dock)
    assert dock.outcome.growth.territories is first.territories
    mask = first.at(0.01).mask
    assert np.count_nonzero(overlay(dock, "Mask").data) == mask.sum() > first.mask.sum()
    assert f"S {mask[bar > 400].mean():.3f}" in dock.scores.text()
    assert list(dock.truth.plot.curves) == ["S", "C", "Dice"]


def test_accept_spares_paint_and_can_be_taken_back(dock, scan, grow, settle, tmp_path):
    size = grow(ANTHILL).voxels[1]
    dock.accept.click()
    settle(dock)
    objects = dock.objects.into.layer
    assert np.count_nonzero(objects.data) == size
    assert not len(overlay(dock, "Anthills").data)
    dock.objects.take_back.click()
    settle(dock)
    assert not objects.data.any()

    painted = tuple(dock.objects.scene().to_points((7, 9, 20))[0])
    objects.data[painted] = 5
    grow(ANTHILL)
    dock.accept.click()
    settle(dock)
    assert objects.data[painted] == 5
    assert dock.objects.table.topLevelItemCount() == 2
    dock.save.write("table", tmp_path / "table.csv")
    dock.save.write("labels", tmp_path / "labels.nrrd")
    settle(dock)
    rows = read_table(tmp_path / "table.csv", ["label"])
    assert [(row.number("label"), row.number("voxels")) for row in rows] == [(5, 1), (6, size - 1)]
    assert rows[1].number("volume_mm3") == pytest.approx(1.2 * (size - 1))
    assert rows[1].text("anthills_zyx") == "6, 9, 10"
    assert read_volume(tmp_path / "labels.nrrd").array[7, 9, 20] == 5

    grow(ANTHILL)
    dock.accept.click()
    settle(dock)
    assert "nothing to add" in dock.message.text()
    dock.viewer.layers.remove(dock.image.layer)
    dock.overlays.refit()
    assert list(dock.viewer.layers) == [objects]


def test_labels_compete(dock, scan, grow):
    dock.anthills.place(dock.objects.scene().to_points(ANTHILL)[0])
    dock.anthills.label.setValue(2)
    sizes = grow((6, 9, 25)).voxels
    assert min(sizes.values()) > 300
    assert "Label 2" in dock.message.text()


def test_a_painted_barrier_and_habitat_hold_the_ants(dock, scan, grow):
    filed = dock.objects.scene().upright.filed
    dock.limits.paint["Barrier"].click()
    filed(dock.limits.barrier.layer.data)[:, :, 15] = 1
    assert np.argwhere(grow(ANTHILL).mask)[:, 2].max() == 14
    image, barrier = dock.image.layer, dock.limits.barrier.layer
    dock.viewer.add_image(scan.array)
    assert dock.limits.barrier.layer is None
    dock.image.choose(image)
    assert dock.limits.barrier.layer is barrier
    dock.limits.paint["Habitat"].click()
    assert grow() is None
    assert "outside the habitat" in dock.message.text()


def test_anthills_are_undone_saved_and_loaded(dock, scan, settle, tmp_path):
    scene = dock.objects.scene()
    for point in scene.to_points([ANTHILL, (5, 8, 20)]):
        dock.anthills.place(point)
        settle(dock)
    assert "Anthill 2 at z,y,x = 5, 8, 20" in dock.message.text()
    layer = overlay(dock, "Anthills")
    layer.selected_data = {0}
    layer.remove_selected()
    dock.anthills.undo.click()
    dock.anthills.save_to(tmp_path / "anthills.csv")
    dock.anthills.clear.click()
    dock.anthills.load_from(tmp_path / "anthills.csv")
    settle(dock)
    voxels, labels = dock.anthills.in_scene(scene)
    assert (voxels.tolist(), labels) == ([[*ANTHILL], [5, 8, 20]], [1, 1])


def test_a_click_can_grow(dock, scan, qtbot):
    dock.grow_at_click.setChecked(True)
    dock.anthills.place(dock.objects.scene().to_points(ANTHILL)[0])
    qtbot.waitUntil(lambda: dock.outcome is not None, timeout=300_000)


@pytest.mark.parametrize("end", ["stop", "remove", "close"])
def test_stepping_draws_into_one_buffer_and_can_be_cut_off(dock, scan, qtbot, end):
    image = dock.image.layer
    dock.show_ants.setChecked(True)
    dock.anthills.place(dock.objects.scene().to_points(ANTHILL)[0])
    buffers = []
    for cycle in range(3):
        dock.bar.step.click()
        qtbot.waitUntil(lambda: f"Cycle {cycle}:" in dock.message.text(), timeout=300_000)  # noqa: B023
        buffers.append(overlay(dock, "Pheromone").data)
    assert buffers[1] is buffers[2]
    assert buffers[2].any()
    assert len(overlay(dock, "Ants").data)
    ends = {"stop": dock.bar.stop.click, "close": dock.closed.emit}
    ends.get(end, lambda: dock.viewer.layers.remove(image))()
    assert not dock.runner.running
    assert dock.outcome is None
    assert not dock.overlays.find(image, "Pheromone").data.any()


def test_bad_input_and_runaways_are_named(dock, viewer, bar, grow):
    assert not dock.bar.run.isEnabled()
    viewer.add_image(np.ones((8, 9, 10)))
    assert grow() is None
    assert "no anthill" in dock.message.text()
    assert grow((4, 4, 4)) is None
    assert "Every voxel" in dock.message.text()
    bar[0, 0, 0] = np.nan
    viewer.add_image(bar)
    assert grow((0, 0, 0)) is None
    assert "NaN" in dock.message.text()
    dock.anthills.undo.click()
    dock.options.show_entries({"largest_size": 50})
    assert grow(ANTHILL).ran_away
    assert "ran away" in dock.message.text()


def test_a_typed_voxel_size_gives_volumes_and_moves_the_labels_too(dock, viewer, bar, grow):
    image, labels = viewer.add_image(bar), viewer.add_labels(bar > 400)
    grow(ANTHILL)
    assert "give the voxel size" in dock.message.text()
    dock.options.spacing.insert("2, 1, 1")
    dock.options.spacing.editingFinished.emit()
    assert f"{2 * grow().voxels[1]:,} mm³" in dock.message.text()
    assert tuple(labels.scale) == tuple(image.scale) == (2, 1, 1)
