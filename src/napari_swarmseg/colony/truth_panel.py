"""The mask against a truth layer: S, C, Dice, and the curve over the threshold."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from napari.layers import Labels
from qtpy.QtWidgets import QLabel, QVBoxLayout, QWidget

from napari_swarmseg.colony.readout import Outcome
from napari_swarmseg.controls import Message, reporting, row
from napari_swarmseg.dock import Dock
from napari_swarmseg.errands import Errands
from napari_swarmseg.layer_choice import LayerChoice
from napari_swarmseg.plot import CurvePlot
from napari_swarmseg.samples import TRUTH_OF

if TYPE_CHECKING:
    from swarmseg.colony.scores import Score


class TruthPanel(QWidget):
    def __init__(self, dock: Dock, image: LayerChoice, scores: Message) -> None:
        super().__init__()
        self._viewer, self._image, self._scores = dock.viewer, image, scores
        self._outcome: Outcome | None = None
        self._plotted: object = None
        self.errands = Errands(self)
        self.errands.failed.connect(self._complain)
        self.truth = LayerChoice(dock, Labels, "Whatever is not 0 in it is the object.", "none")
        self.plot = CurvePlot("threshold", "S, C and Dice appear here", height=100)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 4, 0)
        layout.addWidget(row(QLabel("Truth"), self.truth, stretch=1))
        layout.addWidget(self.plot)
        self.truth.changed.connect(self._score)
        self.truth.keep_for_each(image)
        image.changed.connect(self._offer_own)
        self._offer_own()

    def show_outcome(self, outcome: Outcome | None) -> None:
        self._outcome = outcome
        self._score()

    def _offer_own(self) -> None:
        """A phantom brings its truth."""
        image = self._image.layer
        name = None if image is None else image.name
        own = (layer for layer in self._viewer.layers if layer.metadata.get(TRUTH_OF, 0) == name)
        if self.truth.layer is None:
            self.truth.choose(next(own, None))

    def _score(self) -> None:
        outcome, layer = self._outcome, self.truth.layer
        self._scores.setVisible(layer is not None)
        if outcome is None or layer is None:
            self._plotted = None
            self._scores.say("")
            self.plot.show_curves({})
            return

        def show_score(scores: dict[float, Score]) -> None:
            if self._outcome is not None and self.truth.layer is layer:
                (score,) = scores.values()
                self._scores.say("S {:.3f}    C {:.3f}    Dice {:.3f}".format(*score))

        def show_curve(scores: dict[float, Score]) -> None:
            if self._plotted == subject:
                by_measure = zip(("S", "C", "Dice"), np.transpose([*scores.values()]), strict=True)
                self.plot.show_curves({name: np.c_[[*scores], each] for name, each in by_measure})

        with reporting(self._scores):
            truth = outcome.scene.on_grid(layer)
            threshold = [outcome.growth.parameters.threshold]
            self.errands.do("score", lambda: _curve(outcome, truth, threshold), show_score)
            if (subject := (outcome.growth.territories, layer)) != self._plotted:
                self._plotted = subject
                self.errands.do("curve", lambda: _curve(outcome, truth), show_curve)

    def _complain(self, text: str) -> None:
        self._scores.complain(text)
        self.plot.show_curves({})


def _curve(
    outcome: Outcome, truth: Callable[[], Any], *thresholds: list[float]
) -> dict[float, Score]:
    from swarmseg.colony.scores import curve

    return curve(outcome.growth, np.asarray(truth()), *thresholds)
