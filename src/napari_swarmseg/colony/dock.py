"""The Colony dock: click an object, watch the ants fill it, and keep the mask."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

import numpy as np
from napari.layers import Image
from napari.utils.events import Event
from napari.viewer import Viewer
from qtpy.QtWidgets import QCheckBox, QLabel, QTabWidget

from napari_swarmseg.colony.anthill_panel import AnthillPanel
from napari_swarmseg.colony.growth_layers import ANTS, MASK, PHEROMONE, GrowthLayers
from napari_swarmseg.colony.limits_panel import LimitsPanel
from napari_swarmseg.colony.objects_panel import ObjectsPanel
from napari_swarmseg.colony.options_panel import OptionsPanel
from napari_swarmseg.colony.readout import Outcome, ThresholdSlider, growing
from napari_swarmseg.colony.save_menu import SaveMenu
from napari_swarmseg.colony.saving import Files
from napari_swarmseg.colony.truth_panel import TruthPanel
from napari_swarmseg.controls import Message, RunBar, SpeedControl, button, reporting, row
from napari_swarmseg.errands import Errands
from napari_swarmseg.form import Fold, ParameterForm
from napari_swarmseg.planes import bring_into_view
from napari_swarmseg.plot import CurvePlot
from napari_swarmseg.scans.dock import ScanDock
from napari_swarmseg.scans.patches import BETWEEN_LAYERS_MS
from napari_swarmseg.scans.scene import Scene
from napari_swarmseg.scans.watching import Watcher
from swarmseg.colony.parameters import GrowParameters
from swarmseg.errors import InputError

_NO_IMAGE = "Open an image first: drop its file or folder on the window, or use File > Open Sample."
_PROMPT = "Click inside the object to place an anthill, and press Run."


class ColonyDock(ScanDock):
    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "With over 3 axes, the volume on display.")
        self._outcomes: dict[Image, Outcome] = {}
        self._growing: tuple[Scene, Watcher] | None = None
        self._layers = GrowthLayers(self.overlays)
        self.readouts = Errands(self)

        image = self.image
        self.bar = RunBar(self.runner, "Run", "Grow a colony from each anthill.", self.run, True)
        self.message = message = self.bar.message
        self.files = Files(self, message)
        self.preset = ParameterForm(GrowParameters, ["preset"])
        self.anthills = AnthillPanel(self, image, self.files, message)
        self.grow_at_click = QCheckBox("Grow at each click")
        self.grow_at_click.setToolTip("Run whenever an anthill is placed, moved or deleted.")
        self.show_ants = QCheckBox("Show ants")
        self.show_ants.setToolTip("Draw the ants during a run. Slow it down to follow them.")
        self.speed = SpeedControl(self.runner)
        self.threshold = ThresholdSlider()
        self.scores = Message()
        self.accept = button(
            "Accept", "Add the mask to a Labels layer and its table.", self._accept
        )
        self.plot = CurvePlot("cycle", "The population appears here")
        self.objects = ObjectsPanel(self, image, self.files, message)
        self.truth = TruthPanel(self, image, self.scores)
        self.limits = LimitsPanel(self, image, message)
        self.options = OptionsPanel(self, image, message)
        self.save = SaveMenu(self.files, self.objects, lambda: self.outcome, message)
        self._lay_out()

        image.changed.connect(self._introduce)
        self.anthills.clicked.connect(self._on_click)
        self.threshold.changed.connect(self._read_out)
        self.show_ants.toggled.connect(self._draw)
        self.options.rescaled.connect(self._on_rescaled)
        self.readouts.failed.connect(message.complain)
        self.files.errands.failed.connect(self._offer_accept)
        self.follow_runs(self._draw, self._discard_unfinished, self._forget_removed)
        self._introduce()
        # So that neither the first click nor the first run waits for imports.
        self.readouts.do("imports", lambda: import_module("swarmseg.colony.growing"), id)

    @property
    def outcome(self) -> Outcome | None:
        """The result for the chosen image, at the threshold on display."""
        return self._outcomes.get(self.image.layer)

    def run(self, paused: bool = False) -> None:
        with reporting(self.message):
            scene = Scene.on_display(self.viewer, self.image.layer)
            voxels, labels = self.anthills.in_scene(scene)
            if not labels:
                raise InputError(f"There is no anthill. {_PROMPT}")
            parameters = self.options.value().changed(
                preset=self.preset.value().preset, threshold=self.threshold.value
            )
            seed, limits = self.options.seed.value(), self.limits.chosen
            watcher = Watcher(lambda: self.runner.slowed)
            job = growing(scene, voxels, labels, parameters, seed, limits, watcher)
            self.runner.stop()
            self._discard(scene.layer)
            self._layers.dim_pheromone(scene.layer, False)
            self.subject, self._growing = scene.layer, (scene, watcher)
            self.runner.start(job, self._finish, paused=paused)
            self._prepare(scene.layer)

    def _lay_out(self) -> None:
        self.tabs = QTabWidget()
        for title, page, tooltip in (
            ("Ants", self.plot, "The number of ants at each cycle."),
            ("Objects", self.objects, "The masks that you accepted, and their volumes."),
            ("Limits", self.limits, "Where the ants may go."),
            ("Truth", self.truth, "Score the mask against known labels."),
        ):
            self.tabs.setTabToolTip(self.tabs.addTab(page, title), tooltip)
        self.message.setMinimumHeight(round(4.5 * self.fontMetrics().lineSpacing()))
        self.stack(
            row(QLabel("Image"), self.image, stretch=1),
            self.preset,
            self.anthills,
            row(self.grow_at_click, self.show_ants),
            self.bar,
            self.speed,
            self.threshold,
            self.scores,
            row(self.accept, self.save),
            self.tabs,
            Fold("Options", self.options, "The rule, the seed, the voxel size and more."),
        )

    def _on_click(self) -> None:
        image = self.image.layer
        if not self.grow_at_click.isChecked():
            self._prepare(image)
        elif len(self.anthills.of(image).points):
            self._prepare(image, then=self.run)
        else:
            self.runner.stop()
            self._discard(image)

    def _prepare(self, image: Image, then: Callable[[], object] = lambda: None) -> None:
        """Add the layers that a run needs, with a frame between them: each holds the window up."""

        def add(role: str) -> None:
            if image is self.image.layer:
                self._layers.layer(image, role)
                self._prepare(image, then)

        if missing := [role for role in (PHEROMONE, MASK) if not self.overlays.find(image, role)]:
            self.later(BETWEEN_LAYERS_MS, partial(add, missing[0]))
        else:
            then()

    def _draw(self) -> None:
        if self._growing is None:
            return
        scene, watcher = self._growing
        if frame := watcher.frame:
            self._layers.show(scene, PHEROMONE, frame.window, frame.pheromone)
            if self.show_ants.isChecked():
                self._layers.show_ants(scene, frame.ants)
            else:
                self._layers.clear(scene.layer, ANTS)
            population = watcher.population[:]
            self._plot(population)
            self.message.say(f"Cycle {len(population) - 1}: {population[-1]:,} ants.")

    def _finish(self, outcome: Outcome) -> None:
        scene, growth = outcome.scene, outcome.growth
        self._growing = None
        self._layers.clear(scene.layer, ANTS)
        self._layers.show(scene, PHEROMONE, growth.window, growth.window_pheromone)
        self._layers.dim_pheromone(scene.layer, True)
        # The user may have chosen another image meanwhile, and the message is about this one.
        self.image.choose(scene.layer)
        self._show(outcome)
        self._read_out()

    def _read_out(self) -> None:
        outcome, threshold = self.outcome, self.threshold.value

        def show(read: Outcome) -> None:
            present = self._outcomes.get(read.scene.layer)
            if present and present.growth.territories is read.growth.territories:
                self._show(read)

        if outcome and (self.readouts.busy or threshold != outcome.growth.parameters.threshold):
            self.readouts.do("threshold", lambda: outcome.read_out(threshold), show)

    def _show(self, outcome: Outcome) -> None:
        self._outcomes[outcome.scene.layer] = outcome
        self._layers.show(outcome.scene, MASK, outcome.growth.window, outcome.growth.window_labels)
        self._describe()

    def _introduce(self) -> None:
        self.bar.set_ready(self.image.layer is not None)
        self.later(0, self._look_at_image)
        self._describe()
        self._read_out()

    def _look_at_image(self) -> None:
        """Two scans may lie far apart, and napari stays where the first one is."""
        if self.image.layer is not None:
            bring_into_view(self.viewer, self.image.layer)

    def _describe(self) -> None:
        outcome = self.outcome
        self._offer_accept()
        self.truth.show_outcome(outcome)
        self._plot(outcome.population if outcome else [])
        if self.runner.running:
            return
        if outcome is None:
            self.message.say(_NO_IMAGE if self.image.layer is None else _PROMPT)
        elif outcome.growth.warning:
            self.message.complain(outcome.growth.warning)
        else:
            self.message.say(outcome.verdict)

    def _plot(self, population: list[int]) -> None:
        self.plot.show_curves({"Population": np.c_[np.arange(len(population)), population]})

    def _accept(self) -> None:
        outcome = self.outcome
        assert outcome
        with reporting(self.message):
            self.objects.accept(outcome, partial(self._make_way, outcome))
            self.accept.setEnabled(False)

    def _make_way(self, accepted: Outcome) -> None:
        image = accepted.scene.layer
        if self._outcomes.get(image) is accepted:
            self.anthills.of(image).clear()
            self._discard(image)
        self.tabs.setCurrentWidget(self.objects)

    def _offer_accept(self) -> None:
        self.accept.setEnabled(bool(self.outcome and any(self.outcome.growth.voxels.values())))

    def _discard(self, image: Image) -> None:
        self._outcomes.pop(image, None)
        self._layers.clear(image, PHEROMONE, MASK, ANTS)
        self._describe()

    def _discard_unfinished(self) -> None:
        """A colony in mid-growth must not be taken for a result."""
        if self._growing:
            self._layers.clear(self._growing[0].layer, PHEROMONE, ANTS)
            self._growing = None

    def _on_rescaled(self) -> None:
        self.runner.stop()
        self._discard(self.image.layer)
        self.objects.recount()

    def _forget_removed(self, event: Event) -> None:
        self._outcomes.pop(event.value, None)
