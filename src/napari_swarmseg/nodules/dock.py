"""The Nodules dock: search a chest CT, and review what was found."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from napari.layers import Image
from napari.utils.events import Event
from napari.viewer import Viewer
from qtpy.QtWidgets import QLabel

from napari_swarmseg.controls import Message, RunBar, button, reporting, row, seed_box
from napari_swarmseg.editors import Choice
from napari_swarmseg.form import Fold, ParameterForm
from napari_swarmseg.nodules.case import Case, Views, reopening, searching
from napari_swarmseg.nodules.layers import CANDIDATES, CHOSEN, NODULES, STAGES, NoduleLayers
from napari_swarmseg.nodules.review_panel import ReviewPanel
from napari_swarmseg.scans.dock import ScanDock, placement_of
from napari_swarmseg.scans.scene import Scene
from napari_swarmseg.volume_layers import layer_of
from napari_swarmseg.waiting import wait_for
from swarmseg.errors import InputError
from swarmseg.images.volume import Volume
from swarmseg.lung.parameters import NoduleParameters
from swarmseg.study.scans import products

if TYPE_CHECKING:
    from swarmseg.study.nodules.review import Review
    from swarmseg.study.scans.folder import ResultFolder

_PROMPT = "Choose a chest CT, and press Find nodules. File > Open Sample has one."


class NodulesDock(ScanDock):
    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "A chest CT in Hounsfield units.")
        self._cases: dict[Image, Case] = {}
        self._searching: tuple[Scene, Views] | None = None
        self._results: dict[str, ResultFolder] = {}
        self._awaited: ResultFolder | None = None
        """A result whose scan the user was asked to open."""
        self._borrowed: Image | None = None
        """The scan that this dock opened. It makes way for the next."""
        self._layers = NoduleLayers(self.overlays)

        self.bar = RunBar(self.runner, "Find nodules", "Search the whole scan.", self.run, False)
        self.message = self.bar.message
        self.open = button("Open results…", "Review saved results.", self._ask_to_open)
        self.save = button("Save…", "Write the results into a folder.", self._ask_to_save)
        self.scans = Choice(())
        self.scans.setToolTip("The scans of the results folder.")
        self.scans.setPlaceholderText("Go to a scan of the results")
        self.scans.hide()
        self.review = ReviewPanel(self, self._layers, self.message, self._ask_to_save)
        self.options, self.seed = ParameterForm(NoduleParameters), seed_box()
        self.options.add_row("Seed", self.seed)
        self.stack(
            row(QLabel("Image"), self.image, stretch=1),
            self.bar,
            row(self.open, self.save),
            self.scans,
            self.review,
            Fold("Options", self.options, "How many findings are listed, and by which weights."),
            Message("For research, not for diagnosis."),
            stretched=self.review,
        )

        self.image.changed.connect(self._on_image)
        self.scans.edited.connect(lambda name: self._reopen(self._results[name]))
        self.follow_runs(self._draw, self._discard_unfinished, self._forget_removed)
        self._introduce()

    @property
    def case(self) -> Case | None:
        return self._cases.get(self.image.layer)

    def run(self) -> None:
        with reporting(self.message):
            scene, views = self.scene_to_run(), Views()
            parameters, seed = self.options.value(), self.seed.value()
            self.runner.stop()
            self._discard(scene.layer)
            self.subject, self._searching, self._awaited = scene.layer, (scene, views), None
            job = searching(scene, parameters, seed, placement_of(scene), views)
            self.runner.start(job, self._finish)
            self.add_meanwhile(partial(self._layers.prepare, scene), STAGES)

    def open_results(self, folder: Path) -> None:
        from swarmseg.study.scans.finding import absolute
        from swarmseg.study.scans.folder import results_in

        with reporting(self.message):
            self._results = wait_for(lambda: results_in(absolute(folder), products.NODULES))
            self.scans.offer(self._results)
            self.scans.setVisible(len(self._results) > 1)
            self._reopen(next(iter(self._results.values())))

    def save_to(self, folder: Path) -> bool:
        case = self.case
        assert case
        self.message.say("Saving…")
        with reporting(self.message):
            try:
                wait_for(lambda: case.save(folder))
            except OSError as error:
                raise InputError(f"Not saved: {error.filename}: {error.strerror}") from None
            # The folder may have held this very result, with nodules added to it.
            self._layers.show_stage(case.scene, NODULES, wait_for(case.outlines))
            self.review.refresh()
            self._describe()
        return case.review is not None

    def _ask_to_open(self) -> None:
        if folder := self.ask_for_folder("Open a folder of results"):
            self.open_results(folder)

    def _ask_to_save(self) -> bool:
        folder = self.ask_for_folder("Choose a folder for the results and your verdicts")
        return folder is not None and self.save_to(folder)

    def _reopen(self, folder: ResultFolder) -> None:
        scenes, views = [], Views()
        for layer in self.viewer.layers:
            if isinstance(layer, Image) and layer.ndim > 2 and not self.overlays.owns(layer):
                with suppress(InputError):
                    scenes.append(Scene.on_display(self.viewer, layer))
        self.runner.stop()
        self.subject = self._awaited = None
        self.review.show_case(None)  # No key must land on the scan that is being left.
        job = reopening(folder, [scene.volume for scene in scenes], views)
        self.runner.start(job, partial(self._show_reopened, scenes, views))

    def _show_reopened(
        self, scenes: list[Scene], views: Views, opened: tuple[Review, Volume | None]
    ) -> None:
        review, volume = opened
        if volume is None:
            self._awaited = review.folder
            self._describe()
            self.message.complain(
                f"Open the scan of {review.folder.path.name}: drop its file or folder on the "
                "window. None that is open has its voxels and its geometry."
            )
            return
        scene = next((each for each in scenes if each.volume is volume), None)
        if scene is None or scene.layer not in self.viewer.layers:
            if self._borrowed in self.viewer.layers:
                self.viewer.layers.remove(self._borrowed)
                self.overlays.refit()
            data, settings, _ = layer_of(volume, is_mask=False)
            self._borrowed = self.viewer.add_image(data, **settings)
            self.viewer.reset_view()
            scene = Scene.on_display(self.viewer, self._borrowed)
        self._discard(scene.layer)
        self._searching = scene, views
        self._finish(Case(scene, review=review))

    def _draw(self) -> None:
        if self._searching:
            scene, views = self._searching
            while views:
                self._layers.show_stage(scene, *views.popleft())

    def _finish(self, case: Case) -> None:
        self._draw()
        self._searching, image = None, case.scene.layer
        self._layers.set_visible(image, False, CANDIDATES)
        self._cases[image] = case
        self.image.choose(image)
        self._introduce()
        self.review.table.go_to(self.review.table.beside(0))
        self.review.table.setFocus()

    def _on_image(self) -> None:
        self._introduce()
        if self._awaited and self.image.layer is not None and self.case is None:
            self.later(0, partial(self._reopen, self._awaited))

    def _introduce(self) -> None:
        self.bar.set_ready(self.image.layer is not None)
        self.review.show_case(self.case)
        self._describe()

    def _describe(self) -> None:
        case = self.case
        self.save.setEnabled(case is not None and case.review is None)
        if self.runner.running:
            return
        shown = case.review.folder if case and case.review else self._awaited
        folders = list(self._results.values())
        self.scans.setCurrentIndex(folders.index(shown) if shown in folders else -1)
        if case is None:
            self.message.say(_PROMPT)
        else:
            where = f"Saved in {case.review.folder.path}" if case.review else "Not saved yet."
            step = " Accept or reject each." if case.findings else ""
            self.message.say(f"Findings: {len(case.findings)}.{step} {where}")

    def _discard(self, image: Image) -> None:
        self._cases.pop(image, None)
        self._layers.clear(image, *STAGES, CHOSEN)
        self._introduce()

    def _discard_unfinished(self) -> None:
        """The stages of half a search must not be taken for a result."""
        if self._searching:
            self._layers.clear(self._searching[0].layer, *STAGES)
            self._searching = None

    def _forget_removed(self, event: Event) -> None:
        self._cases.pop(event.value, None)
