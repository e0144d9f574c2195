"""The habitat and the barrier: Labels layers that say where ants may go."""

from functools import partial

import numpy as np
from napari.layers import Labels
from qtpy.QtWidgets import QFormLayout, QWidget

from napari_swarmseg.controls import Message, button, reporting, row
from napari_swarmseg.dock import Dock
from napari_swarmseg.layer_choice import LayerChoice
from napari_swarmseg.scans.scene import add_labels

_ADVICE = (
    "The brush is a ball, so it reaches into the slices nearby. "
    "To place anthills again, select the image's layer."
)


class LimitsPanel(QWidget):
    def __init__(self, dock: Dock, image: LayerChoice, message: Message) -> None:
        super().__init__()
        self._viewer, self._image, self._message = dock.viewer, image, message
        self.habitat = LayerChoice(dock, Labels, "Ants stay on what is painted.", "the whole image")
        self.barrier = LayerChoice(dock, Labels, "Ants do not cross what is painted.", "none")
        self.paint = {}
        layout = QFormLayout(self)
        layout.setContentsMargins(4, 4, 4, 0)
        for title, choice in (("Habitat", self.habitat), ("Barrier", self.barrier)):
            paint = partial(self._paint, title, choice)
            self.paint[title] = button(
                "Paint", f"Take up the brush for the {title.lower()}.", paint
            )
            layout.addRow(title, row(choice, self.paint[title], stretch=0))
            choice.keep_for_each(image)

    @property
    def chosen(self) -> dict[str, Labels]:
        """By the names that `grow` has for them."""
        layers = {"habitat": self.habitat.layer, "barrier": self.barrier.layer}
        return {role: layer for role, layer in layers.items() if layer is not None}

    def _paint(self, title: str, choice: LayerChoice) -> None:
        if self._image.layer is None:
            return
        with reporting(self._message):
            if (layer := choice.layer) is None:
                layer = add_labels(self._viewer, self._image.layer, title, np.uint8)
                layer.n_edit_dimensions = min(layer.ndim, 3)
                layer.selected_label = 3 if choice is self.habitat else 2  # Yellow, vermilion.
                choice.choose(layer)
            self._viewer.layers.selection.active = layer
            layer.mode = "paint"
            self._message.say(f"Paint the {title.lower()}. {_ADVICE}")
