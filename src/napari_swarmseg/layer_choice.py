"""A drop-down list of the viewer's layers."""

from collections.abc import Callable, Hashable

from napari.layers import Layer
from qtpy.QtCore import Signal

from napari_swarmseg.dock import Dock
from napari_swarmseg.editors import Choice


class LayerChoice(Choice):
    """Lists the layers of one kind, less the overlays. `blank` names the choice of none."""

    changed = Signal()

    def __init__(self, dock: Dock, kind: type[Layer], tooltip: str, blank: str = "") -> None:
        super().__init__(())
        self.layer: Layer | None = None
        self._blank = blank
        self._listed: list[Layer | None] = []
        self._candidates: Callable[[], list[Layer]] = lambda: [
            layer
            for layer in dock.viewer.layers
            if isinstance(layer, kind) and not dock.overlays.owns(layer)
        ]
        self.setToolTip(tooltip)
        self.activated.connect(self._choose_listed)
        events = dock.viewer.layers.events
        for emitter in (events.inserted, events.removed, events.renamed):
            dock.listen(emitter, self._refresh)
        self._refresh()

    def choose(self, layer: Layer | None) -> None:
        """A layer that is not on the list is ignored."""
        if layer in self._listed:
            self.setCurrentIndex(self._listed.index(layer))
            self._settle_on(layer)

    def keep_for_each(self, image: LayerChoice) -> None:
        """What was chosen for one image is kept for it, and never applied to another."""
        chosen: dict[Hashable, Hashable] = {}

        def remember() -> None:
            chosen[_identity(image.layer)] = _identity(self.layer)

        def recall() -> None:
            wanted = chosen.get(_identity(image.layer))
            self.choose(next((each for each in self._listed if _identity(each) == wanted), None))

        self.changed.connect(remember)
        image.changed.connect(recall)

    def _choose_listed(self, index: int) -> None:
        self._settle_on(self._listed[index])

    def _settle_on(self, layer: Layer | None) -> None:
        if layer is not self.layer:
            self.layer = layer
            self.changed.emit()

    def _refresh(self) -> None:
        layers = self._candidates()
        self._listed = [None, *layers] if self._blank or not layers else [*layers]
        self.offer(self._blank if layer is None else layer.name for layer in self._listed)
        fallback = None if self._blank else self._listed[-1]
        self.choose(self.layer if self.layer in layers else fallback)


def _identity(layer: Layer | None) -> Hashable:
    return None if layer is None else layer.unique_id
