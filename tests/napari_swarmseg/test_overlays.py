import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from napari.components import ViewerModel
from napari.layers import Layer

from napari_swarmseg.overlays import Overlays
from napari_swarmseg.planes import Plane
from swarmseg.errors import InputError
from swarmseg.geometry import Box

# From the centre of the pixel in row 3, column 7, to that of the one in row 5, column 2.
LINE = np.array([[7.5, 3.5], [2.5, 5.5]])


def draw(viewer, image, overlays=None):
    overlays = overlays or Overlays(viewer)
    overlays.draw_lines(Plane.on_display(viewer, image), "Line", [LINE], "red", width=2)
    return overlays.find(image, "Line")


def world_ends(layer):
    start, step = layer.data[0]
    return np.array([layer.data_to_world(start), layer.data_to_world(start + step)])


@given(
    scale=st.tuples(st.floats(0.1, 30), st.floats(0.1, 30)),
    shift=st.tuples(st.floats(-500, 500), st.floats(-500, 500)),
    angle=st.floats(-180, 180),
    mirror=st.sampled_from([1, -1]),
)
def test_lines_lie_on_their_pixels_under_any_transform(qapp, scale, shift, angle, mirror):
    viewer = ViewerModel()
    image = viewer.add_image(
        np.zeros((9, 12)),
        scale=(scale[0], mirror * scale[1]),
        translate=shift,
        rotate=angle,
        affine=np.array([[1, 0.2, 4], [0, 1, -7], [0, 0, 1]]),
        units="mm",
    )
    layer = draw(viewer, image)
    pixels = [image.data_to_world(pixel) for pixel in [(3, 7), (5, 2)]]
    np.testing.assert_allclose(world_ends(layer), pixels, atol=1e-2)
    np.testing.assert_allclose(Plane.on_display(viewer, image).from_world(pixels[0]), LINE[0])
    assert layer.units == image.units


@pytest.mark.parametrize(("order", "start"), [((0, 1, 2), (4, 3, 7)), ((1, 0, 2), (3, 4, 7))])
def test_lines_stay_in_their_plane_of_a_stack(viewer, order, start):
    image = viewer.add_image(np.zeros((8, 9, 12)), scale=(5, 2, 2), units="um")
    viewer.dims.order = order
    viewer.dims.set_current_step(order[0], 4)
    layer = draw(viewer, image)
    assert tuple(layer.data[0, 0]) == start
    assert len(layer._view_data) == 1
    viewer.dims.set_current_step(order[0], 5)
    assert len(layer._view_data) == 0


def test_lines_stay_on_display_when_a_stack_is_given_units(viewer, qtbot):
    image, overlays = viewer.add_image(np.zeros((8, 9, 12))), Overlays(viewer)
    layer = draw(viewer, image, overlays)
    image.units, image.scale = "um", (1, 1, 1)
    qtbot.waitUntil(lambda: layer.units == image.units)
    for step in (2, 3):  # napari slices the image itself anew only when a slider moves.
        viewer.dims.set_current_step(0, step)
    assert len(layer._view_data) == 1


def test_a_slider_beyond_the_stack_is_refused(viewer):
    short = viewer.add_image(np.zeros((2, 9, 12)))
    viewer.add_image(np.zeros((8, 9, 12)))
    viewer.dims.set_current_step(0, 6)
    with pytest.raises(InputError, match="Move the sliders"):
        Plane.on_display(viewer, short)


def test_millimetres_beside_micrometres(viewer):
    viewer.add_image(np.zeros((9, 12)), units="um")
    image = viewer.add_image(np.zeros((9, 12)), scale=(0.01, 0.01), units="mm")
    plane = Plane.on_display(viewer, image)
    assert plane.pixel_size == 10
    np.testing.assert_allclose(plane.from_world((30, 70)), LINE[0])


def test_an_overlay_follows_its_image_and_the_zoom_and_goes_with_the_image(viewer, qtbot):
    image, overlays = viewer.add_image(np.zeros((9, 12))), Overlays(viewer)
    layer = draw(viewer, image, overlays)
    assert viewer.layers.selection.active is image
    image.scale, image.translate, viewer.scene.camera.zoom = (4, 4), (10, 0), 5
    qtbot.waitUntil(lambda: layer.edge_width == pytest.approx(2 / (4 * 5)))
    np.testing.assert_allclose(world_ends(layer), [(22, 28), (30, 8)])

    copy = viewer.add_layer(Layer.create(*layer.as_layer_data_tuple()))
    viewer.layers.remove(image)
    qtbot.waitUntil(lambda: list(viewer.layers) == [copy])


def test_an_overlay_is_reused_even_if_renamed(viewer):
    image = viewer.add_image(np.zeros((9, 12)))
    layer = draw(viewer, image)
    layer.name = "mine"
    assert draw(viewer, image) is layer


def test_zooming_to_a_box_turns_to_its_plane(viewer):
    image = viewer.add_image(np.zeros((8, 90, 120)), scale=(1, 2, 2))
    plane = Plane.on_display(viewer, image)
    viewer.dims.set_current_step(0, 0)
    plane.zoom_to(Box(10, 20, 50, 30))
    assert Plane.on_display(viewer, image) == plane
    assert viewer.scene.camera.center[1:] == (49, 59)
    assert viewer.scene.camera.zoom == viewer.canvas.size[1] / 80
