"""Anthills that the user places in a tissue, in place of the automatic ones."""

from napari.layers import Image
from napari.utils.events import Event
from qtpy.QtWidgets import QComboBox, QHBoxLayout, QLabel, QWidget

from napari_swarmseg.colours import label_colours
from napari_swarmseg.controls import button, ignore_wheel
from napari_swarmseg.scans.anthill_tool import AnthillTool
from napari_swarmseg.scans.anthills import Anthills
from napari_swarmseg.scans.dock import ScanDock
from napari_swarmseg.scans.scene import Scene
from napari_swarmseg.tissues.layers import COLOURS, TITLES
from swarmseg.brain.parameters import TISSUES
from swarmseg.geometry import Array

_ROLE = "Tissue anthills"
_COLOURS = label_colours(*COLOURS.values())


class TissueAnthills(QWidget):
    def __init__(self, dock: ScanDock) -> None:
        super().__init__()
        self._dock = dock
        self._by_image: dict[Image, Anthills] = {}
        self.tissue = QComboBox()
        self.tissue.addItems(
            ["choose a tissue (optional)", *(f"click in {t}" for t in TITLES.values())]
        )
        self.tissue.setToolTip(
            "<p>Optional: click where a tissue is pure. Drag an anthill to move it, and "
            "right-click it to delete it. Tissues without one get theirs automatically.</p>"
        )
        ignore_wheel(self.tissue)
        self.clear = button("Clear", "Delete the anthills that you placed.", self._clear)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (QLabel("Anthills"), self.tissue, self.clear):
            layout.addWidget(widget, int(widget is self.tissue))
        self.tool = AnthillTool(dock, self._target)
        self.tool.clicked.connect(self.place)
        dock.listen(dock.viewer.layers.events.removed, self._forget_removed)

    def in_scene(self, scene: Scene) -> dict[str, list[list[float]]]:
        voxels, labels = self._of(scene.layer).in_scene(scene)
        return {tissue: voxels[labels == n].tolist() for n, tissue in enumerate(TISSUES, 1)}

    def place(self, point: Array | None) -> None:
        if point is not None:
            self._of(self._dock.image.layer).add(point, self.tissue.currentIndex())

    def _of(self, image: Image) -> Anthills:
        if image not in self._by_image:
            self._by_image[image] = Anthills(self._dock, image, _ROLE, _COLOURS)
        return self._by_image[image]

    def _clear(self) -> None:
        if self._dock.image.layer is not None:
            self._of(self._dock.image.layer).clear()

    def _target(self) -> tuple[Image, Anthills] | None:
        # Behind another dock's tab, a click is not meant for this one.
        is_armed = self.tissue.currentIndex() and not self._dock.visibleRegion().isEmpty()
        image = self._dock.image.layer
        return (image, self._of(image)) if is_armed and image is not None else None

    def _forget_removed(self, event: Event) -> None:
        self._by_image.pop(event.value, None)
