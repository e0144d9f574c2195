"""The canvas while the Measure dock is in front: one section, with its subfields as labels."""

import numpy as np
from napari.layers import Labels, Layer

from napari_swarmseg.browsing.stage import Stage
from napari_swarmseg.browsing.views import View
from napari_swarmseg.colours import PAINTED_OUT, TEAR, label_colours
from napari_swarmseg.dock import Dock
from napari_swarmseg.measure.strokes import Grid, Stroke
from napari_swarmseg.overlays import FOR_DISPLAY
from swarmseg.geometry import Array, Box, affine
from swarmseg.study.colours import SUBFIELD_COLOURS

LABEL_COLOURS = SUBFIELD_COLOURS | {"tear": TEAR, "painted out": PAINTED_OUT}
LABELS = {name: label for label, name in enumerate(LABEL_COLOURS, 1)}


class Scene(Stage):
    """The labels cover the hippocampus alone, on a grid whose size is the same for any image."""

    def __init__(self, dock: Dock) -> None:
        super().__init__(dock)
        self.labels = Labels(
            np.zeros((8, 8), np.uint8),
            name="Subfields",
            colormap=label_colours(*LABEL_COLOURS.values()),
            features={"index": [0, *LABELS.values()], "name": ["none", *LABELS]},
            opacity=0.45,
            metadata={FOR_DISPLAY: True},
        )
        self.grid: Grid | None = None
        self._framed: tuple[str, Box] | None = None

    def show(self, view: View) -> None:
        """A section that is only read again stays as the user has zoomed it."""
        camera, framed = self._viewer.scene.camera, (view.entry.name, view.frame)
        center, zoom = camera.center, camera.zoom
        super().show(view)
        if framed == self._framed:
            camera.center, camera.zoom = center, zoom
        self._framed = framed

    def leave(self) -> None:
        self._framed = None
        super().leave()

    def show_labels(self, cells: Array, grid: Grid) -> None:
        self.grid = grid
        self.labels.data = cells.copy()
        self._place(self.labels, affine(grid.step * np.eye(2), target=grid.box[:2]))
        if self.labels not in self._viewer.layers:
            self._insert(self.labels)
            layers = self._viewer.layers
            layers.move(layers.index(self.labels), layers.index(self._detail) + 1)
        self.labels.visible = True
        self.labels.editable = False  # napari's own brush would change the picture and no number.

    def preview(self, stroke: Stroke) -> None:
        """Show a stroke at once. The labels that are measured anew replace it."""
        if self.grid:
            self.grid.stamp(
                self.labels.data, stroke, 0 if stroke.restores else LABELS["painted out"]
            )
            self.labels.refresh()

    def draw(self, lines: object) -> None:
        """The subfields stand in for the centre lines."""

    def _own(self) -> list[Layer]:
        return [*super()._own(), *[self.labels] * (self.labels in self._viewer.layers)]
