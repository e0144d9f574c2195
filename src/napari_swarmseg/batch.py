"""The Batch dock: locate the hippocampus in a folder of images, on every core."""

import os
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from napari.viewer import Viewer
from qtpy.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from napari_swarmseg.controls import Remarks, RunBar, button, ignore_wheel, reporting, row, seed_box
from napari_swarmseg.dock import Dock, open_dock
from napari_swarmseg.form import Fold, ParameterForm
from swarmseg.errors import InputError
from swarmseg.jobs import Job, Progress
from swarmseg.sections.parameters import LocateParameters

if TYPE_CHECKING:
    from swarmseg.study.batch import Batch, Notice


class FolderField(QLineEdit):
    """A folder, typed, pasted or chosen. `with_button` is what goes into a layout."""

    def __init__(self, title: str, hint: str, tooltip: str) -> None:
        super().__init__()
        self._title = title
        self.setPlaceholderText(hint)
        self.setToolTip(tooltip)
        self.with_button = row(self, button("Choose…", f"Choose {title}.", self._ask), stretch=0)

    def path(self) -> Path:
        # Windows puts quotes around a path that is copied.
        if not (text := self.text().strip().strip('"')):
            raise InputError(f"Choose {self._title} first.")
        return Path(text).expanduser().absolute()

    def _ask(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, f"Choose {self._title}", self.text()):
            self.setText(folder)


class BatchDock(Dock):
    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer)
        self._remarks: deque[str] = deque()
        self.images = FolderField(
            "the folder of images",
            "with its subfolders",
            "The folder of the sections. Its subfolders are searched too.",
        )
        self.results = FolderField(
            "a folder for the results",
            "new, or one to go on with",
            "It gets a GeoJSON file and an overlay for each image, and summary.csv.",
        )
        self.bar = RunBar(self.runner, "Run", "Locate in every image.", self._run, pausable=False)
        self.bar.message.say("Choose the two folders and press Run. What is done is skipped.")
        self.grade = button(
            "Grade the results", "Judge and correct them by eye.", partial(self._hand_to, "Grade")
        )
        self.measure = button(
            "Measure them",
            "Outline and measure their subfields.",
            partial(self._hand_to, "Measure"),
        )
        self.remarks = Remarks(
            "The images that failed, and the reviewed results that were kept.", 8
        )
        self.seed, self.workers = seed_box(), _workers_box()
        self.replace_reviewed = QCheckBox("replace them too")
        self.replace_reviewed.setToolTip(
            "Replace graded and corrected results that were made with other options. "
            "They stay in the folder's history."
        )
        self.form = ParameterForm(LocateParameters)
        self.form.add_row("Reviewed results", self.replace_reviewed)
        self.form.add_row("Workers", self.workers)
        self.form.add_row("Seed", self.seed)
        self.options = Fold("Options", self.form, "They hold for every image.")

        self._folders = QWidget()
        rows = QFormLayout(self._folders)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        rows.addRow("Images", self.images.with_button)
        rows.addRow("Results", self.results.with_button)
        next_steps = row(self.grade, self.measure)
        for widget in (self._folders, self.bar, next_steps, self.remarks, self.options):
            self.column.addWidget(widget)
        self.column.addStretch()

        self.runner.progressed.connect(self._show_remarks)
        self.runner.changed.connect(self._update)
        self.runner.stopped.connect(self._say_stopped)

    def _run(self) -> None:
        with reporting(self.bar.message):
            job = _locating(
                self.images.path(),
                self.results.path(),
                self.form.value(),
                self.seed.value(),
                workers=self.workers.value() or None,
                replace_reviewed=self.replace_reviewed.isChecked(),
                notify=self._new_listener(),
            )
            self.runner.start(job, self._finish)

    def _new_listener(self) -> Callable[[Notice], None]:
        """It is called in the worker thread, where a stopped run may still have a last word."""
        self.remarks.clear()
        self.remarks.hide()
        remarks = self._remarks = deque()

        def listen(notice: Notice) -> None:
            if notice.message:
                remarks.append(f"{notice.name}: {notice.message}")

        return listen

    def _show_remarks(self) -> None:
        if lines := [self._remarks.popleft() for _ in range(len(self._remarks))]:
            self.remarks.appendPlainText("\n".join(lines))
            self.remarks.show()

    def _update(self) -> None:
        self._show_remarks()
        for widget in (self._folders, self.form):
            widget.setEnabled(not self.runner.running)

    def _finish(self, batch: Batch) -> None:
        if batch.warning:
            self.bar.message.complain(f"{batch}.\n{batch.warning}.")
        else:
            self.bar.message.say(f"Finished: {batch}. The results are in {self.results.path()}")

    def _say_stopped(self) -> None:
        self.bar.message.say("Stopped. What was finished is kept, and Run goes on from there.")

    def _hand_to(self, dock: str) -> None:
        with reporting(self.bar.message):
            folder = self.results.path()
            open_dock(self.viewer, dock).open_study(folder)


def _workers_box() -> QSpinBox:
    box = QSpinBox()
    box.setRange(0, os.cpu_count() or 1)
    box.setSpecialValueText("every core")
    box.setToolTip("How many images are worked on at once. Fewer need less memory.")
    ignore_wheel(box)
    return box


def _locating(
    images: Path, results: Path, parameters: LocateParameters, seed: int, **options: Any
) -> Job[Batch]:
    yield Progress("Starting", 0.0)
    from swarmseg.study.batch import locate_all_job

    if not images.exists():
        raise InputError(f"{images}: there is no such folder")
    return (yield from locate_all_job(images, results, parameters, seed, **options))
