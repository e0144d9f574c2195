"""The Template dock: puts the panels together, trains, and tries the atlas."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from napari.viewer import Viewer
from qtpy.QtWidgets import QFileDialog

from napari_swarmseg.controls import button, reporting, row
from napari_swarmseg.dialogs import ask_where_to_save, may_replace
from napari_swarmseg.form import Fold, ParameterForm
from napari_swarmseg.planes import Plane
from napari_swarmseg.section_dock import SectionDock
from napari_swarmseg.section_layers import show_centre_lines
from napari_swarmseg.sources import section_of
from napari_swarmseg.template.matrix_panel import MatrixPanel
from napari_swarmseg.template.tracing_panel import TracingPanel
from napari_swarmseg.verdicts import verdict_of
from swarmseg.atlas.parameters import TrainParameters
from swarmseg.atlas.tracings import Tracing
from swarmseg.atlas.trained import TrainedAtlas, read_trained_atlas
from swarmseg.errors import InputError
from swarmseg.jobs import Job, Progress
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.results import Localization

if TYPE_CHECKING:
    from swarmseg.atlas.training import Training
    from swarmseg.images.section import Section

TRIAL = "Trial"

_FIELDS = ("method", "pixel_size", "channel", "polarity")
_FILES = "Atlas (*.json)"
_START = (
    "Open 5 to 12 sections and Trace the structure in each, or take the fits of a Study. "
    "Then press Train."
)
type _Opener = Callable[[], Section]


class TemplateDock(SectionDock):
    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "Train", "make a template from the tracings", _FIELDS)
        self._untouched: TrainedAtlas | None = None
        """The atlas as it was trained, saved or opened."""
        self.tracing = TracingPanel(self)
        self.matrices = MatrixPanel(self.bar.message)
        self.settings = ParameterForm(TrainParameters)
        self.trial = button("Try", "Fit the atlas to the chosen image.", self._try)
        self.save = button(
            "Save atlas…", "Write the atlas, and use it in Localize.", self._ask_to_save
        )
        self.open = button("Open atlas…", "Adjust an atlas that was saved.", self._ask_to_open)
        self.column.setSpacing(3)
        self.column.insertWidget(1, self.tracing)
        for widget in (
            self.matrices,
            row(self.trial, self.save, self.open),
            self.given_row,
            Fold(
                "Training options",
                self.settings,
                "The band's width and shade, and the number of points.",
            ),
            Fold(
                "Options for the image and for Try",
                self.form,
                "The pixel size, the channel and the method.",
            ),
        ):
            self.column.addWidget(widget)
        # The figure takes the spare height, and gives it up to a long message.
        self.column.setStretchFactor(self.matrices, 1000)
        self.column.addStretch(1)

        self.image.activated.connect(self.tracing.uncover_image)
        self.runner.changed.connect(self._update)
        self.listen(self.viewer.dims.events.current_step, self._on_step)
        self.refresh()
        self._update()

    def introduce(self) -> None:
        if not self.runner.running and not self.tracing.trace.isChecked():
            self.bar.message.say(_START)
        self.tracing.show_tracings()
        if self.tracing.trace.isChecked():
            self.tracing.uncover_image()

    def save_to(self, path: Path) -> None:
        assert self.matrices.atlas
        with reporting(self.bar.message):
            atlas = self.matrices.atlas.changed(name=path.stem)
            try:
                atlas.save(path)
            except OSError as error:
                raise InputError(f"{path}: {error.strerror}") from None
            self.matrices.atlas = self._untouched = atlas
            self.request.enter("atlas", str(path))
            self.bar.message.say(f"Saved {path}. Localize now fits this atlas.")

    def open_atlas(self, path: Path) -> None:
        with reporting(self.bar.message):
            self._take(read_trained_atlas(path))
            self.bar.message.say(f"Opened {path}")

    def _show_request(self) -> None:
        super()._show_request()
        self.bar.set_ready(True)  # Tracings need no open image.
        self._update()

    def _run(self) -> None:
        with reporting(self.bar.message):
            images = {label: section_of(plane) for label, plane in self.tracing.planes.items()}
            job = _training(self.tracing.book.finished, images, self.settings.value())
            if self._may_replace():
                self.subject = None
                self.tracing.trace.setChecked(False)
                self.runner.start(job, self._finish)

    def _finish(self, outcome: tuple[Training, list[Tracing]]) -> None:
        training, tracings = outcome
        self.tracing.take_training(tracings, training.left_out)
        self._take(training.atlas)
        self.bar.message.say(training.summary(f"{len(training.left_out)}, marked in the list"))

    def _take(self, atlas: TrainedAtlas) -> None:
        self._untouched = atlas
        self.matrices.show_atlas(atlas)
        self._update()

    def _may_replace(self) -> bool:
        if self.matrices.atlas == self._untouched:
            return True
        question = "Your adjustments to the template are not saved. Replace it all the same?"
        return may_replace(self, question)

    def _try(self) -> None:
        self.tracing.uncover_image()
        self.with_plane(lambda plane: self.start(plane, self.form.checked(self.request.entries)))

    def start(self, plane: Plane, parameters: LocateParameters) -> None:
        def finish(localization: Localization) -> None:
            show_centre_lines(self.overlays, plane, localization.lines, TRIAL)
            self.bar.message.say(verdict_of(localization))

        assert self.matrices.atlas
        self.subject = plane.layer
        self.overlays.clear(plane.layer, TRIAL)
        # A plate and a plane that were given in another dock are those of another atlas.
        parameters = parameters.changed(plate=None, plane="auto")
        self.runner.start(_trying(section_of(plane), parameters, self.matrices.atlas), finish)

    def _on_step(self) -> None:
        # A layer that is being removed moves the sliders before the dock hears of it.
        layer = self.request.layer
        if layer is not None and layer.ndim > 2 and layer in self.viewer.layers:
            self.tracing.show_tracings()

    def _update(self) -> None:
        has_atlas = self.matrices.atlas is not None
        self.matrices.setVisible(has_atlas)
        self.save.setEnabled(has_atlas)
        is_free = self.request.layer is not None and not self.runner.running
        self.trial.setEnabled(has_atlas and is_free)

    def _ask_to_save(self) -> None:
        if path := ask_where_to_save(self, "Save the atlas", "atlas.json", _FILES):
            self.save_to(path)

    def _ask_to_open(self) -> None:
        path = QFileDialog.getOpenFileName(self, "Open an atlas", "", _FILES)[0]
        if path and self._may_replace():
            self.open_atlas(Path(path))


def _training(
    tracings: list[Tracing], images: dict[str, _Opener], parameters: TrainParameters
) -> Job[tuple[Training, list[Tracing]]]:
    yield Progress("Training", 0.0)
    from swarmseg.atlas.training import train
    from swarmseg.study.tracings import with_outline

    for index, tracing in enumerate(tracings):
        yield Progress("Outlining the sections", index / len(tracings))
        if tracing.label in images:
            tracings[index] = with_outline(tracing, images[tracing.label]())
    return train(tracings, parameters, "own"), tracings


def _trying(
    open_section: _Opener, parameters: LocateParameters, atlas: TrainedAtlas
) -> Job[Localization]:
    from swarmseg.sections.pipeline import locate_job

    return (yield from locate_job(open_section(), parameters, trained=atlas))
