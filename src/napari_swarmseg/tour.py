"""A first visit: a sample for each job, side by side, until one opens an image or a study."""

from functools import partial

from napari.layers import Image
from napari.utils.events import Event
from napari.viewer import Viewer
from qtpy.QtCore import QObject

from napari_swarmseg.controls import STEPS_A_SECOND
from napari_swarmseg.dock import PLUGIN, open_dock
from napari_swarmseg.overlays import FOR_DISPLAY
from napari_swarmseg.planes import turn_to
from napari_swarmseg.reader import image_read
from napari_swarmseg.scans.dock import ScanDock
from napari_swarmseg.section_layers import PARTICLES
from napari_swarmseg.sources import VolumeOrigin

_ANTHILL = (35, 35, 56)
"""Within the toroid."""
_VOXEL_UM = 100
_DOCKS_OF_SAMPLES = {"simulated_chest": "Nodules", "simulated_head": "Tissues"}


class Tour(QObject):
    def __init__(self, viewer: Viewer) -> None:
        colony, reference, localize = (
            open_dock(viewer, name) for name in ("Colony", "Reference slice", "Localize")
        )
        super().__init__(colony)
        self._viewer, self._colony, self._speeds = viewer, colony, (localize.speed, colony.speed)
        (section,) = viewer.open_sample(PLUGIN, "simulated_section")
        truth, phantom = viewer.open_sample(PLUGIN, "toroid")
        self._samples = section, truth, phantom
        # napari's own tools go astray among layers in different units.
        for layer in (truth, phantom):
            layer.units, layer.scale = ("um",) * 3, (_VOXEL_UM,) * 3
            layer.translate = (0, section.extent.world[1, 0] + 2 * _VOXEL_UM, 0)
        colony.anthills.of(phantom).add(_ANTHILL, 1)
        turn_to(viewer, phantom, _ANTHILL)
        viewer.reset_view()
        viewer.layers.selection.active = section

        # At full speed the swarms would be done before a newcomer has seen them.
        localize.speed.slider.setValue(STEPS_A_SECOND.index(40))
        localize.parts[PARTICLES].setChecked(True)
        colony.speed.slider.setValue(STEPS_A_SECOND.index(15))
        colony.show_ants.setChecked(True)
        for dock, sample in (reference, section), (localize, section), (colony, phantom):
            dock.parent().visibilityChanged.connect(partial(self._select, sample))
        colony.listen(viewer.layers.events.inserted, self._on_inserted)
        # Before the layer is added, or napari would warn of its pixels beside the samples' µm.
        colony.listen(image_read, self._on_read)

    def _select(self, sample: Image, is_in_front: bool) -> None:
        if is_in_front and sample in self._viewer.layers:
            self._viewer.layers.selection.active = sample

    def _on_read(self, event: Event) -> None:
        if event.viewer is self._viewer:
            self._remove_samples()

    def _remove_samples(self) -> None:
        for layer in self._samples:
            if layer in self._viewer.layers:
                self._viewer.layers.remove(layer)
        self._colony.overlays.refit()

    def _on_inserted(self, event: Event) -> None:
        layer = event.value
        if isinstance(layer, Image) and (
            layer.source.path
            or layer.source.sample
            or FOR_DISPLAY in layer.metadata
            or VolumeOrigin.of(layer)
        ):
            self._viewer.layers.events.inserted.disconnect(self._on_inserted)
            self._colony.later(0, partial(self._end, layer))

    def _end(self, opened: Image) -> None:
        viewer, camera = self._viewer, self._viewer.scene.camera
        center, zoom = camera.center, camera.zoom
        self._remove_samples()
        for speed in self._speeds:
            speed.slider.setValue(speed.slider.maximum())
        self._colony.show_ants.setChecked(False)
        if FOR_DISPLAY in opened.metadata:  # A dock has framed it, and is in front.
            camera.center, camera.zoom = center, zoom
            return
        turn_to(viewer, opened, [side // 2 for side in opened.data.shape[: opened.ndim]])
        viewer.reset_view()
        sample = opened.source.sample[1] if opened.source.sample else ""
        docks = viewer.window.dock_widgets.values()
        if sample in _DOCKS_OF_SAMPLES:
            open_dock(viewer, _DOCKS_OF_SAMPLES[sample])
        elif opened.ndim == 2:
            open_dock(viewer, "Localize")
        elif not any(isinstance(d, ScanDock) and not d.visibleRegion().isEmpty() for d in docks):
            open_dock(viewer, "Colony")
