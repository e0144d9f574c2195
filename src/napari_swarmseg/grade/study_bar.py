"""What concerns a whole study: open it, find its images again, and get its results out."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from qtpy.QtCore import QUrl
from qtpy.QtGui import QDesktopServices
from qtpy.QtWidgets import QFileDialog, QHBoxLayout, QWidget

from napari_swarmseg.controls import Message, button, mark_as_next_step
from napari_swarmseg.grade.desk import Desk
from napari_swarmseg.runner import Runner
from swarmseg.jobs import Job

if TYPE_CHECKING:
    from swarmseg.study.folder import Study


class StudyBar(QWidget):
    """`relink` is for the dock to place beside the message that calls for it."""

    def __init__(
        self, runner: Runner, desk: Desk, message: Message, open_study: Callable[[Path], object]
    ) -> None:
        super().__init__()
        self._runner, self._desk, self._message = runner, desk, message
        self.open = button(
            "Open study…",
            "A results folder of Batch, Localize or swarmseg locate.",
            lambda: self._ask("Open a results folder", open_study),
        )
        self.folder = Message()
        self.folder.setWordWrap(False)
        self.report = button(
            "Report", "Write a web page with the tally and overlays.", self._report
        )
        self.export = button("Export", "Write the grades as CSV, and ImageJ ROIs.", self._export)
        self.relink = button(
            "Relink…",
            "Choose a folder in which to look for the missing images.",
            lambda: self._ask("Where are the images now?", self.relink_to),
        )
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.open, self.folder, self.report, self.export):
            layout.addWidget(widget, int(widget is self.folder))

    def refresh(self, is_free: bool) -> None:
        sitting, trouble = self._desk.sitting, self._desk.trouble
        self.folder.say(sitting.study.folder.name if sitting else "")
        self.folder.setToolTip(str(sitting.study.folder) if sitting else "")
        mark_as_next_step(self.open, sitting is None)
        is_free = is_free and not self._runner.running
        for each in (self.report, self.export):  # Both tell what a blind grader must not know.
            each.setEnabled(is_free and sitting is not None and not sitting.selection.is_blind)
        self.relink.setVisible(is_free and trouble is not None and trouble.can_relink)

    def relink_to(self, folder: Path) -> None:
        self._runner.start(_relinking(self._study, folder), self._on_relinked)

    @property
    def _study(self) -> Study:
        assert self._desk.sitting
        return self._desk.sitting.study

    def _ask(self, title: str, then: Callable[[Path], object]) -> None:
        start = str(self._study.folder.parent) if self._desk.sitting else ""
        if folder := QFileDialog.getExistingDirectory(self, title, start):
            then(Path(folder))

    def _on_relinked(self, outcome: str) -> None:
        self._message.say(outcome)
        self._desk.read_again()
        self._desk.present()

    def _report(self) -> None:
        self._runner.start(_reporting(self._study), self._on_report)

    def _on_report(self, page: Path) -> None:
        self._message.say(f"Wrote {page}")
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(page)))

    def _export(self) -> None:
        self._runner.start(_exporting(self._study), self._message.say)


def _relinking(study: Study, folder: Path) -> Job[str]:
    from swarmseg.study.relinking import relink_job

    relinked, missing = yield from relink_job(study, [folder])
    return f"Images found again: {len(relinked):,}. Still missing: {len(missing):,}."


def _reporting(study: Study) -> Job[Path]:
    from swarmseg.study.report import report_job

    return (yield from report_job(study)).page


def _exporting(study: Study) -> Job[str]:
    from swarmseg.study.exports import export_job

    grades, roi_sets, problems = yield from export_job(study)
    said = f"Wrote {grades}, and ImageJ ROIs for {len(roi_sets):,} of the images."
    return said + (f" Left out: {len(problems):,}, such as {problems[0]}" if problems else "")
