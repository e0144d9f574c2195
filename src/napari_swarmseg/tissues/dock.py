"""The Tissues dock: the shares of CSF, grey and white matter in a brain scan."""

from functools import partial
from pathlib import Path
from typing import Any

from napari.layers import Image, Labels
from napari.utils.events import Event
from napari.viewer import Viewer
from qtpy.QtWidgets import QFormLayout, QWidget

from napari_swarmseg.controls import RunBar, SpeedControl, button, reporting, seed_box
from napari_swarmseg.errands import Errands
from napari_swarmseg.form import Fold, ParameterForm
from napari_swarmseg.layer_choice import LayerChoice
from napari_swarmseg.scans.dock import ScanDock
from napari_swarmseg.scans.patches import Patches
from napari_swarmseg.scans.scene import Scene
from napari_swarmseg.scans.watching import Watcher
from napari_swarmseg.tissues.anthill_panel import TissueAnthills
from napari_swarmseg.tissues.layers import KINDS, PHEROMONES, TITLES
from napari_swarmseg.tissues.readings import Readings
from napari_swarmseg.tissues.work import Estimated, estimating
from swarmseg.brain.parameters import TISSUE_NAMES, TISSUES, TissueParameters

_MASKS: Any = Image | Labels
"""A mask of probabilities opens as an image."""
_PROMPT = "Choose a T1-weighted brain scan, and press Run. File > Open Sample has one."
_ORIGINS = {
    "given": "The brain is that of the mask.",
    "stripped": "The scan holds only a brain.",
    "extracted": "The brain was extracted from the head: check its edge.",
}


class TissuesDock(ScanDock):
    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "A T1-weighted scan of a head, or of a brain alone.")
        self._results: dict[Image, Estimated] = {}
        self._growing: tuple[Scene, Watcher] | None = None
        self._layers = Patches(self.overlays, KINDS)
        self.errands = Errands(self)

        self.brain = LayerChoice(self, _MASKS, "The brain, with its CSF.", "find the brain")
        self.lesions = LayerChoice(self, _MASKS, "Left out of the fit, and counted apart.", "none")
        self.anthills = TissueAnthills(self)
        self.bar = RunBar(self.runner, "Run", "Estimate the three tissues.", self.run, True)
        self.message = self.bar.message
        self.speed = SpeedControl(self.runner)
        self.readings = Readings()
        self.save = button("Save…", "Write the fractions and volumes into a folder.", self._ask)
        self.options, self.seed = ParameterForm(TissueParameters), seed_box()
        self.options.add_row("Seed", self.seed)
        inputs = QWidget()
        rows = QFormLayout(inputs)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.setVerticalSpacing(3)
        rows.addRow("Image", self.image)
        for title, choice in ("Mask", self.brain), ("Lesions", self.lesions):
            rows.addRow(title, choice)
            choice.keep_for_each(self.image)
        options = Fold("Options", self.options, "The method, and its settings.")
        self.stack(inputs, self.anthills, self.bar, self.speed, self.readings, self.save, options)

        self.image.changed.connect(self._describe)
        self.anthills.tissue.activated.connect(self._prompt)
        self.errands.failed.connect(self.message.complain)
        self.follow_runs(self._draw, self._discard_unfinished, self._forget_removed)
        self._describe()

    @property
    def result(self) -> Estimated | None:
        return self._results.get(self.image.layer)

    def run(self, paused: bool = False) -> None:
        with reporting(self.message):
            scene, watcher = self.scene_to_run(), Watcher(lambda: self.runner.slowed)
            masks, anthills = (self.brain.layer, self.lesions.layer), self.anthills.in_scene(scene)
            parameters, seed = self.options.value(), self.seed.value()
            job = estimating(scene, masks, anthills, parameters, seed, watcher)
            self.runner.stop()
            self._results.pop(scene.layer, None)
            self._layers.clear(scene.layer, *KINDS)
            self._layers.set_visible(scene.layer, True, *PHEROMONES.values())
            self._describe()
            self.subject, self._growing = scene.layer, (scene, watcher)
            self.runner.start(job, self._finish, paused=paused)
            self.add_meanwhile(partial(self._layers.layer, scene.layer), list(KINDS))

    def save_to(self, folder: Path) -> None:
        if result := self.result:
            self.message.say("Saving…")
            self.errands.do(
                folder, lambda: result.save(folder), lambda at: self.message.say(f"Saved in {at}")
            )

    def _ask(self) -> None:
        if folder := self.ask_for_folder("Choose a folder for the results"):
            self.save_to(folder)

    def _prompt(self, label: int) -> None:
        if label:
            name = TISSUE_NAMES[TISSUES[label - 1]]
            self.message.say(f"Click where the {name} is pure, and press Run.")
        else:
            self._describe()

    def _draw(self) -> None:
        if self._growing and (frame := self._growing[1].frame):
            role = PHEROMONES[TISSUES[frame.label - 1]]
            self._layers.show(self._growing[0], role, frame.window, frame.pheromone)

    def _finish(self, result: Estimated) -> None:
        scene, parts = result.scene, result.parts
        self._growing, self._results[scene.layer] = None, result
        for tissue, pheromone in parts.estimate.pheromone.items():
            self._layers.show(scene, PHEROMONES[tissue], parts.window, pheromone)
        self._layers.set_visible(scene.layer, False, *PHEROMONES.values())
        for tissue, fraction in zip(TISSUES, parts.estimate.fractions, strict=True):
            self._layers.show(scene, TITLES[tissue], parts.window, fraction)
        self._layers.set_visible(scene.layer, True, *TITLES.values())
        self.image.choose(scene.layer)
        self._describe()

    def _describe(self) -> None:
        result = self.result
        self.bar.set_ready(self.image.layer is not None)
        self.save.setEnabled(result is not None)
        is_in_mm = result is not None and result.is_in_mm
        self.readings.show_parts(result.parts if result else None, is_in_mm)
        if self.runner.running:
            return
        if result:
            self.message.say(_ORIGINS[result.parts.mask_origin])
        else:
            self.message.say(_PROMPT)

    def _discard_unfinished(self) -> None:
        if self._growing:
            self._layers.clear(self._growing[0].layer, *KINDS)
            self._growing = None

    def _forget_removed(self, event: Event) -> None:
        self._results.pop(event.value, None)
