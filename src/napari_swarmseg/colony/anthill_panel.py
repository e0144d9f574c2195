"""The controls for placing and keeping anthills."""

from pathlib import Path

import numpy as np
from napari.layers import Image
from qtpy.QtCore import Signal
from qtpy.QtWidgets import QCheckBox, QFileDialog, QGridLayout, QLabel, QSpinBox, QWidget

from napari_swarmseg.colony.saving import Files
from napari_swarmseg.colony.wording import listed
from napari_swarmseg.controls import Message, button, ignore_wheel, reporting, row
from napari_swarmseg.dock import Dock
from napari_swarmseg.layer_choice import LayerChoice
from napari_swarmseg.planes import turn_to
from napari_swarmseg.scans.anthill_tool import AnthillTool
from napari_swarmseg.scans.anthills import Anthills
from napari_swarmseg.scans.scene import Scene
from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.window import Voxel, Window

_FILES = "Anthills (*.csv)"


class AnthillPanel(QWidget):
    clicked = Signal()
    """The user placed, moved or deleted an anthill on the canvas."""

    def __init__(self, dock: Dock, image: LayerChoice, files: Files, message: Message) -> None:
        super().__init__()
        self._dock, self._image, self._files, self._message = dock, image, files, message
        self._by_image: dict[Image, Anthills] = {}

        self.placing = QCheckBox("Click to place anthills")
        self.placing.setChecked(True)
        self.placing.setToolTip("Drag an anthill to move it. Right-click it to delete it.")
        self.label = QSpinBox()
        self.label.setRange(1, 255)
        self.label.setToolTip("The label of the next anthill. Different labels compete for voxels.")
        ignore_wheel(self.label)
        self.undo = button("Undo", "Undo the last change to the anthills.", self._undo)
        self.clear = button("Clear", "Delete all anthills.", self._clear)
        self.load = button("Load…", "Replace the anthills with a file's.", self._ask_to_load)
        self.save = button("Save…", "Write the anthills, also for the CLI.", self._ask_to_save)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(row(self.placing, QLabel("Label"), self.label, stretch=0))
        layout.addWidget(row(self.undo, self.clear, self.load, self.save))

        self.tool = AnthillTool(dock, self._target)
        self.tool.clicked.connect(self.place)
        self.tool.edited.connect(self.clicked)
        image.changed.connect(self._update)
        dock.listen(dock.viewer.layers.events.removed, self._forget_removed)
        self._update()

    def of(self, image: Image) -> Anthills:
        if image not in self._by_image:
            self._by_image[image] = Anthills(self._dock, image)
            self._by_image[image].changed.connect(self._update)
        return self._by_image[image]

    def in_scene(self, scene: Scene) -> tuple[Array, list[int]]:
        """The voxels and the labels of a volume's anthills."""
        voxels, labels = self.of(scene.layer).in_scene(scene)
        return voxels, labels.tolist()

    def place(self, point: Array | None) -> None:
        if point is None:
            self._message.complain("There is nothing of the image under that click.")
            return
        with reporting(self._message):
            scene = self._scene()
            self.of(scene.layer).add(point, self.label.value())
            if not self._dock.runner.running:
                self._describe(scene, self.in_scene(scene)[0])
            self.clicked.emit()

    def load_from(self, path: Path) -> None:
        def read(scene: Scene) -> tuple[Scene, list[Voxel], list[int]]:
            from swarmseg.study.anthills import read_anthills

            return scene, *read_anthills(path, scene.volume)

        with reporting(self._message):
            scene = self._scene()
            self._files.errands.do(path, lambda: read(scene), lambda read: self._show(*read))

    def save_to(self, path: Path) -> None:
        def write(path: Path) -> None:
            from swarmseg.study.anthills import write_anthills

            write_anthills(path, scene.volume, voxels, labels)

        with reporting(self._message):
            scene = self._scene()
            voxels, labels = self.in_scene(scene)
            if not labels:
                raise InputError("The volume on display has no anthill.")
            self._files.write(path, write)

    def _show(self, scene: Scene, voxels: list[Voxel], labels: list[int]) -> None:
        if scene.layer in self._dock.viewer.layers:
            points = scene.to_points(voxels)
            self.of(scene.layer).replace(points, np.array(labels))
            turn_to(self._dock.viewer, scene.layer, points[-1])
            self._describe(scene, scene.to_voxels(points))

    def _describe(self, scene: Scene, voxels: Array) -> None:
        def say(words: str) -> None:
            if not self._dock.runner.running and self._message.text() == before:
                self._message.say(f"{words} Press Run.")

        before = self._message.text()
        self._files.errands.do("description", lambda: _described(scene, voxels), say)

    def _scene(self) -> Scene:
        return Scene.on_display(self._dock.viewer, self._image.layer)

    def _target(self) -> tuple[Image, Anthills] | None:
        # Behind another dock's tab, a click is not meant for this one.
        is_armed = self.placing.isChecked() and not self._dock.visibleRegion().isEmpty()
        image = self._image.layer
        return (image, self.of(image)) if is_armed and image is not None else None

    def _undo(self) -> None:
        self.of(self._image.layer).undo()

    def _clear(self) -> None:
        self.of(self._image.layer).clear()

    def _ask_to_load(self) -> None:
        folder = str(self._files.folder or "")
        if name := QFileDialog.getOpenFileName(self, "Load anthills", folder, _FILES)[0]:
            self.load_from(Path(name))

    def _ask_to_save(self) -> None:
        with reporting(self._message):
            if path := self._files.ask(self._scene().volume, "anthills", {_FILES: ".csv"}):
                self.save_to(path)

    def _forget_removed(self) -> None:
        for image in set(self._by_image) - set(self._dock.viewer.layers):
            del self._by_image[image]
        self._update()

    def _update(self) -> None:
        image = self._image.layer
        anthills = self.of(image) if image in self._dock.viewer.layers else None
        count = len(anthills.points) if anthills else 0
        self.undo.setEnabled(bool(anthills and anthills.can_undo))
        self.load.setEnabled(anthills is not None)
        self.clear.setText(f"Clear {count}" if count else "Clear")
        for control in (self.clear, self.save):
            control.setEnabled(bool(count))


def _described(scene: Scene, voxels: Array) -> str:
    """The latest anthill, in the forms that the command line takes."""
    volume, voxel = scene.volume, voxels[-1]
    axes = len(volume.shape)
    words = f"Anthill {len(voxels)} at {','.join('zyx'[-axes:])} = {listed(voxel[-axes:])}"
    if scene.voxel_mm3:
        words += f" (LPS {listed(volume.to_patient(voxel).round(1))} mm)"
    if not volume.frame.holds(voxel):
        return f"{words}, outside the image."
    return f"{words}, intensity {volume.read(Window.around(voxel)).item():.5g}."
