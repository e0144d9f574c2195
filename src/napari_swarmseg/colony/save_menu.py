"""The Save button, and what it can write."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qtpy.QtWidgets import QMenu, QPushButton

from napari_swarmseg.colony.objects_panel import ObjectsPanel
from napari_swarmseg.colony.readout import Outcome
from napari_swarmseg.colony.saving import Files
from napari_swarmseg.controls import Message, reporting

_TITLES = {
    "mask": "Mask…",
    "pheromone": "Pheromone…",
    "labels": "Accepted labels…",
    "table": "Table of volumes…",
}
_OF_A_RUN = "mask", "pheromone"


class SaveMenu(QPushButton):
    def __init__(
        self,
        files: Files,
        objects: ObjectsPanel,
        outcome: Callable[[], Outcome | None],
        message: Message,
    ) -> None:
        super().__init__("Save")
        self.setToolTip("Volumes are written on the image's own grid.")
        self._files, self._objects, self._outcome, self._message = files, objects, outcome, message
        menu = QMenu(self)
        for what, title in _TITLES.items():
            menu.addAction(title, partial(self._ask, what))
        menu.aboutToShow.connect(partial(self._offer, menu))
        self.setMenu(menu)

    def write(self, what: str, path: Path) -> None:
        with reporting(self._message):
            if what == "labels":
                self._objects.save_labels(path)
            elif what == "table":
                self._objects.save_table(path)
            elif outcome := self._outcome():
                self._files.write(path, partial(_write, outcome, what))

    def _offer(self, menu: QMenu) -> None:
        for what, action in zip(_TITLES, menu.actions(), strict=True):
            source = self._outcome() if what in _OF_A_RUN else self._objects.into.layer
            action.setEnabled(source is not None)

    def _ask(self, what: str) -> None:
        with reporting(self._message):
            outcome = self._outcome()
            scene = outcome.scene if outcome and what in _OF_A_RUN else self._objects.scene()
            formats = {"Table (*.csv)": ".csv"} if what == "table" else None
            if path := self._files.ask(scene.volume, what, formats):
                self.write(what, path)


def _write(outcome: Outcome, what: str, path: Path) -> None:
    from swarmseg.images.volume_writing import write_volume
    from swarmseg.study.growths import save_growth

    if what == "mask":
        save_growth(outcome.growth, path, guides=outcome.guides)
    else:
        write_volume(path, outcome.growth.pheromone, outcome.growth.volume)
