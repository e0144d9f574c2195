"""What the docks that work on a scan have in common."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from napari.layers import Image
from napari.utils.events import Event
from napari.viewer import Viewer
from qtpy.QtWidgets import QFileDialog, QWidget

from napari_swarmseg.dock import Dock
from napari_swarmseg.layer_choice import LayerChoice
from napari_swarmseg.planes import bring_into_view
from napari_swarmseg.scans.patches import BETWEEN_LAYERS_MS
from napari_swarmseg.scans.scene import Scene
from napari_swarmseg.sources import VolumeOrigin


class ScanDock(Dock):
    """`image` follows the layer that the user selects."""

    def __init__(self, viewer: Viewer, tooltip: str) -> None:
        super().__init__(viewer)
        self.folder: Path | None = None
        """Where the user last opened or saved results."""
        self.image = LayerChoice(self, Image, tooltip)
        self.image.choose(self.viewer.layers.selection.active)
        self.listen(self.viewer.layers.selection.events.active, self._on_selection)
        self.setMinimumWidth(345)
        self.column.setSpacing(4)

    def stack(self, *widgets: QWidget, stretched: QWidget | None = None) -> None:
        for widget in widgets:
            self.column.addWidget(widget, int(widget is stretched))
        if stretched is None:
            self.column.addStretch()

    def scene_to_run(self) -> Scene:
        bring_into_view(self.viewer, self.image.layer)
        return Scene.on_display(self.viewer, self.image.layer)

    def add_meanwhile(self, add: Callable[[str], object], roles: Sequence[str]) -> None:
        """Add a run's layers one by one while it works, and not all when its result is due."""
        subject = self.subject

        def add_first() -> None:
            if self.runner.running and self.subject is subject:
                add(roles[0])
                self.add_meanwhile(add, roles[1:])

        if roles:
            self.later(BETWEEN_LAYERS_MS, add_first)

    def ask_for_folder(self, title: str) -> Path | None:
        chosen = QFileDialog.getExistingDirectory(self, title, str(self.folder or ""))
        if chosen:
            self.folder = Path(chosen)
        return Path(chosen) if chosen else None

    def _on_selection(self, event: Event) -> None:
        self.image.choose(event.value)


def placement_of(scene: Scene) -> dict[str, Any]:
    """For a recipe: the geometry, unless it is the file's own, which a command would use too."""
    origin = VolumeOrigin.of(scene.layer)
    is_as_filed = origin is not None and origin.volume is scene.volume
    return {} if is_as_filed else {"affine": scene.volume.affine.tolist()}
