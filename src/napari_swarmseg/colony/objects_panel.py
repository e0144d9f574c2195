"""The accepted objects: a Labels layer, and the table of their volumes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from napari.layers import Labels
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QHeaderView, QLabel, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from napari_swarmseg.colony.accepting import Acceptance, accept, census
from napari_swarmseg.colony.readout import Outcome
from napari_swarmseg.colony.saving import Files
from napari_swarmseg.colony.wording import cubic_mm, listed
from napari_swarmseg.controls import Message, button, reporting, row
from napari_swarmseg.dock import Dock
from napari_swarmseg.layer_choice import LayerChoice
from napari_swarmseg.scans.scene import Scene, add_labels
from swarmseg.errors import InputError
from swarmseg.geometry import Array

_NOTES = "swarmseg objects"
"""In a Labels layer's metadata: how each accepted label was grown."""
_FORMAT_VERSION = 1
_COLUMNS = ("label", "voxels", "volume_mm3", "preset", "threshold", "seed", "anthills_zyx")


class ObjectsPanel(QWidget):
    """The table is counted from the layer, so it also follows the user's brush."""

    def __init__(self, dock: Dock, image: LayerChoice, files: Files, message: Message) -> None:
        super().__init__()
        self._viewer, self._image, self._files, self._message = dock.viewer, image, files, message
        self._latest: tuple[Labels, Acceptance] | None = None
        self._followed: Labels | None = None
        self.into = LayerChoice(dock, Labels, "The layer that Accept adds to.", "a new layer")
        self.take_back = button("Take back", "Undo the last Accept.", self._take_back)
        self.take_back.setEnabled(False)
        self.table = QTreeWidget()
        self.table.setToolTip("The objects that you accepted, and their volumes.")
        self.table.setHeaderLabels(["Label", "Voxels", "mm³"])
        self.table.setRootIsDecorated(False)
        self.table.setFixedHeight(100)
        header = self.table.header()
        assert header
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignRight)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 4, 0)
        layout.addWidget(row(QLabel("Into"), self.into, self.take_back, stretch=1))
        layout.addWidget(self.table)
        self.into.changed.connect(lambda: self._follow(self.into.layer))
        self.into.keep_for_each(image)
        dock.closed.connect(lambda: self._follow(None))

    def accept(self, outcome: Outcome, then: Callable[[], object]) -> None:
        scene, growth = outcome.scene, outcome.growth
        if self.into.layer is None:
            self.into.choose(add_labels(self._viewer, scene.layer, "Objects", np.uint16))
        layer = self.into.layer
        assert layer is not None
        array = _array_of(layer, scene)
        notes = layer.metadata.setdefault(_NOTES, {})

        def finish(acceptance: Acceptance) -> None:
            for label, number in acceptance.labels.items():
                axes = len(scene.volume.shape)
                anthills = (each.anthill for each in growth.colonies if each.label == label)
                places = "; ".join(listed(anthill[-axes:]) for anthill in anthills)
                parameters = growth.parameters
                notes[number] = parameters.preset, parameters.threshold, growth.seed, places
            self._remember((layer, acceptance))
            then()
            self._message.say(_report(acceptance, layer))

        whole = layer.data
        self._files.errands.do("accept", lambda: accept(growth, array, int(whole.max())), finish)

    def recount(self) -> None:
        if self.into.layer is None or self._image.layer is None:
            self.table.clear()
            return
        with reporting(self._message):
            self._files.errands.do("census", self._rows(), self._show_rows)

    def save_labels(self, path: Path) -> None:
        def write(path: Path) -> None:
            from swarmseg.images.volume_writing import write_volume

            write_volume(path, np.asarray(labels()), scene.volume)

        scene = self.scene()
        assert self.into.layer is not None
        labels = scene.on_grid(self.into.layer)
        self._files.write(path, write)

    def save_table(self, path: Path) -> None:
        def write(path: Path) -> None:
            from swarmseg.tables import write_table

            versioned = [(*each, _FORMAT_VERSION) for each in rows()]
            write_table(path, (*_COLUMNS, "format_version"), versioned)

        rows = self._rows()
        self._files.write(path, write)

    def scene(self) -> Scene:
        return Scene.on_display(self._viewer, self._image.layer)

    def _rows(self) -> Callable[[], list[tuple[Any, ...]]]:
        """Call the result in a worker thread, for a row of `_COLUMNS` for each label."""
        scene, layer = self.scene(), self.into.layer
        assert layer is not None
        # A count needs no turning, and is quickest in the order of the array's memory.
        array, unit = scene.upright.shown(_array_of(layer, scene)), scene.voxel_mm3
        notes = dict(layer.metadata.get(_NOTES, {}))
        return lambda: [
            (label, count, unit and count * unit, *notes.get(label, (None,) * 4))
            for label, count in census(array).items()
        ]

    def _show_rows(self, rows: list[tuple[Any, ...]]) -> None:
        self.table.clear()
        for label, count, volume, *_ in rows if self.into.layer is not None else ():
            cells = [str(label), f"{count:,}", cubic_mm(volume) if volume else "–"]
            item = QTreeWidgetItem(self.table, cells)
            for column in range(len(cells)):
                item.setTextAlignment(column, Qt.AlignmentFlag.AlignRight)
        self.table.scrollToBottom()

    def _take_back(self) -> None:
        assert self._latest
        layer, acceptance = self._latest
        self.take_back.setEnabled(False)

        def finish(_: None) -> None:
            for number in acceptance.labels.values():
                layer.metadata[_NOTES].pop(number, None)
            self._remember(None)
            layer.refresh()
            self._message.say(f"Took the last object back out of {layer.name}.")

        self._files.errands.do("take back", acceptance.take_back, finish)

    def _remember(self, latest: tuple[Labels, Acceptance] | None) -> None:
        self._latest = latest
        self.take_back.setEnabled(latest is not None)
        if latest:
            latest[0].refresh()
        self.recount()

    def _follow(self, layer: Labels | None) -> None:
        if self._followed is not None:
            self._followed.events.paint.disconnect(self.recount)
        self._followed, self._latest = layer, None
        self.take_back.setEnabled(False)
        self.table.clear()
        if layer is not None:
            layer.events.paint.connect(self.recount)
            self.recount()


def _array_of(layer: Labels, scene: Scene) -> Array:
    """A view of the layer's volume, in the file's order."""
    if not isinstance(layer.data, np.ndarray) or not scene.shares_grid(layer):
        raise InputError(f"{layer.name} is not on the image's grid. Under Objects, choose another.")
    return scene.upright.filed(layer.data[scene.index])


def _report(acceptance: Acceptance, layer: Labels) -> str:
    numbers = acceptance.labels.values()
    words = f"Added label{'s' * (len(numbers) > 1)} {listed(numbers)} to {layer.name}."
    if acceptance.spared:
        words += f" {acceptance.spared:,} voxels already had a label, and keep it."
    return f"{words} Click the next object, or save."
