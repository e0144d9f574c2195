"""The options that few runs need: the voxel size, the seed and the model's parameters."""

from qtpy.QtCore import Signal

from napari_swarmseg.colony.wording import listed
from napari_swarmseg.controls import Message, reporting, seed_box
from napari_swarmseg.dock import Dock
from napari_swarmseg.editors import Text
from napari_swarmseg.form import ParameterForm
from napari_swarmseg.layer_choice import LayerChoice
from napari_swarmseg.planes import staying_put
from napari_swarmseg.scans.scene import Scene, millimetres, set_spacing
from swarmseg.colony.parameters import GrowParameters
from swarmseg.errors import InputError


class OptionsPanel(ParameterForm[GrowParameters]):
    rescaled = Signal()

    def __init__(self, dock: Dock, image: LayerChoice, message: Message) -> None:
        super().__init__(GrowParameters, set(GrowParameters.model_fields) - {"preset", "threshold"})
        self._dock, self._image, self._message = dock, image, message
        self.spacing = Text(optional=False, several=True)
        self.spacing.setPlaceholderText("z, y, x")
        self.spacing.setToolTip("A voxel's sides in mm, as (z, y, x) of the file.")
        self.spacing.editingFinished.connect(self._set_spacing)
        self.seed = seed_box()
        self.add_row("Seed", self.seed)
        self.add_row("Voxel size (mm)", self.spacing)
        image.changed.connect(self._show_spacing)
        self._show_spacing()

    def _show_spacing(self) -> None:
        self.spacing.clear()
        self.spacing.setEnabled(self._image.layer is not None)
        if self._image.layer is not None and millimetres(self._image.layer):
            with reporting(self._message):
                scene = Scene.on_display(self._dock.viewer, self._image.layer)
                self.spacing.setText(listed(scene.volume.spacing or ()))

    def _set_spacing(self) -> None:
        if not self.spacing.isModified() or self._image.layer is None:
            return
        with reporting(self._message):
            try:
                sides = [float(side) for side in self.spacing.entry()]
            except ValueError:
                raise InputError("The voxel size must be numbers, such as 5, 0.5, 0.5.") from None
            viewer = self._dock.viewer
            with staying_put(viewer, self._image.layer):
                set_spacing(viewer, Scene.on_display(viewer, self._image.layer), sides)
                self._dock.overlays.refit()
            self.rescaled.emit()
        self._show_spacing()
