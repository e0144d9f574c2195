"""The Measure dock: puts the panels together, and keeps them in step with the bench."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from napari.viewer import Viewer
from qtpy.QtWidgets import QFileDialog, QTabWidget

from napari_swarmseg.browsing.presence import Presence
from napari_swarmseg.controls import (
    Message,
    Remarks,
    RunBar,
    button,
    mark_as_next_step,
    reporting,
    row,
)
from napari_swarmseg.dock import Dock
from napari_swarmseg.editors import Choice
from napari_swarmseg.form import Fold, ParameterForm
from napari_swarmseg.measure import work
from napari_swarmseg.measure.bench import Bench
from napari_swarmseg.measure.genes_panel import GenesPanel
from napari_swarmseg.measure.pixel_question import PixelQuestion
from napari_swarmseg.measure.section_panel import SectionPanel
from napari_swarmseg.measure.straightened import StraightenedPanel
from napari_swarmseg.measure.study_panel import StudyPanel
from napari_swarmseg.measure.widgets import LastingChoice
from swarmseg.sections.measuring.parameters import MeasureParameters

if TYPE_CHECKING:
    from swarmseg.study.clusters.running import Clustering
    from swarmseg.study.measurements.running import Measured

_NO_STUDY = "Open a results folder of Batch, Localize or swarmseg locate."


class MeasureDock(Dock):
    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer)
        self._folder: Path | None = None
        self._edited_options: dict[str, object] = {}
        self._failures: list[str] = []
        self.bench = Bench(self)
        self.open = button("Open study…", _NO_STUDY, self._ask_for_study)
        self.folder, self.facts = Message(), Message()
        self.folder.setWordWrap(False)
        tooltip = "Measure what is new or stale, and write measurements.csv."
        self.bar = RunBar(self.runner, "Measure all", tooltip, self._measure, pausable=False)
        self.message = self.bar.message
        self.message.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 8)
        self.message.say(_NO_STUDY)
        self.question = PixelQuestion(self.bench, self.message)

        self.section, self.channel = Choice(()), LastingChoice(())
        self.section.setToolTip("The section on show.")
        self.channel.setToolTip("The channel of the table and the profile.")
        self.channel.setMinimumContentsLength(7)
        self.back = button("◀", "The previous section.", lambda: self._step(-1))
        self.next = button("▶", "The next section.", lambda: self._step(1))
        self.fields, self.profile = SectionPanel(self, self.bench), StraightenedPanel()
        self.plots, self.genes = StudyPanel(self.bench), GenesPanel(self.bench, self._cluster)
        self.tabs = QTabWidget()
        for panel, title, meaning in (
            (self.fields, "Table", "This section's subfields."),
            (self.profile, "Profile", "This section's layers, straightened."),
            (self.plots, "Plots", "The whole study, by subfield, animal or group."),
            (self.genes, "Genes", "Clusters, and the genes most similar to this one."),
        ):
            self.tabs.setTabToolTip(self.tabs.addTab(panel, title), meaning)
        self.remarks = Remarks("The images that failed, and what else needs a look.", 4)
        self.form = ParameterForm(MeasureParameters)

        self.column.setSpacing(4)
        for widget in (
            row(self.open, self.folder, stretch=1),
            self.bar,
            self.question,
            row(self.back, self.section, self.next, stretch=1),
            row(self.facts, self.channel, stretch=0),
            self.tabs,
            self.remarks,
            Fold("Measuring options", self.form, "They take effect with Measure all."),
        ):
            self.column.addWidget(widget, int(widget is self.tabs))
        self._connect()
        self._refresh()

    def _connect(self) -> None:
        self.presence = Presence(self, lambda: not self.bench.is_saving)
        self.presence.changed.connect(self.bench.set_in_front)
        self.presence.changed.connect(lambda: self.genes.take(None))  # Grades may have changed.
        self.section.activated.connect(self.bench.go_to)
        self.tabs.currentChanged.connect(self.fields.drop_brush)
        self.form.edited.connect(self._on_option)
        for changed in (self.bench.changed, self.channel.edited, self.runner.changed):
            changed.connect(self._refresh)
        self.bench.opened.connect(self._on_opened)
        self.bench.surveyed.connect(self._on_survey)
        self.bench.edited.connect(self._on_edit)
        self.bench.failed.connect(self.message.complain)
        self.runner.stopped.connect(self._on_stopped)
        self.runner.failed.connect(self._open_again)
        self.closed.connect(self.bench.close)
        self.closed.connect(self.genes.heat_map.hide)

    def open_study(self, folder: str | os.PathLike[str]) -> None:
        self.runner.stop()
        self._folder = None
        self.message.say("Opening…")
        self.bench.open(Path(folder))

    def _ask_for_study(self) -> None:
        start = str(self.bench.study.folder.parent) if self.bench.study else ""
        if folder := QFileDialog.getExistingDirectory(self, "Open a results folder", start):
            self.open_study(folder)

    def _open_again(self) -> None:
        if self.bench.study:
            self.bench.open(self.bench.study.folder)

    def _step(self, by: int) -> None:
        self.bench.go_to(self.bench.index + by)

    def _measure(self) -> None:
        assert self.bench.study
        with reporting(self.message):
            parameters = self.form.checked(self._options()) if self._edited_options else None
            self._edited_options = {}
            self.genes.take(None)
            self.runner.start(
                work.measuring(self.bench.study.folder, parameters), self._on_measured
            )

    def _cluster(self) -> None:
        assert self.bench.study
        with reporting(self.message):
            job = work.clustering(self.bench.study.folder, self.genes.form.value())
            self.genes.take(None)
            self.runner.start(job, self._on_clustered)

    def _on_measured(self, measured: Measured) -> None:
        failures = [f"{name}: {cause}" for name, cause in measured.failed.items()]
        self._failures = failures + measured.faults + measured.notes
        self.question.is_wanted = bool(measured.without_pixel_size)
        if measured.failed or measured.faults:
            self.message.complain(f"{measured}. See the remarks below.")
        else:
            self.message.say(f"Finished: {measured}. The numbers are in measurements.csv.")
        self._open_again()

    def _on_clustered(self, clustering: Clustering) -> None:
        self._on_measured(clustering.measured)
        self.message.say(f"{clustering}.")
        self.genes.take(clustering)

    def _on_stopped(self) -> None:
        self.message.say("Stopped. What was measured is kept, and Measure all goes on from there.")
        if self.parent() or self.isVisible():
            self._open_again()

    def _on_opened(self) -> None:
        study, entries = self.bench.study, self.bench.entries
        assert study
        if study.folder != self._folder:
            self._folder, self._failures, self._edited_options = study.folder, [], {}
            self.question.is_wanted = False
            self.genes.take(None)
            self.remarks.hide()
            self.folder.say(study.folder.name)
            self.message.say(f"Sections with a fit: {len(entries):,}. Press Measure all.")
        self.section.offer(entry.title for entry in entries)
        self.form.show_entries(self._options())

    def _on_option(self, name: str, entry: object) -> None:
        self._edited_options[name] = entry

    def _on_edit(self) -> None:
        self.genes.take(None)
        self.form.show_entries(self._options())

    def _options(self) -> dict[str, object]:
        """The study's, but for those that the user has changed since the last run."""
        assert self.bench.settings
        entries = self.bench.settings.parameters.model_dump()
        scales = {f"scales.{name}": value for name, value in entries.pop("scales").items()}
        return entries | scales | self._edited_options

    def _on_survey(self) -> None:
        assert self.bench.survey
        remarks = dict.fromkeys(self._failures + self.bench.survey.remarks)
        self.remarks.setPlainText("\n".join(remarks))
        self.remarks.setVisible(bool(remarks))
        self._show_facts()

    def _refresh(self) -> None:
        bench, is_free = self.bench, not self.runner.running
        is_open, measurement = bench.study is not None, bench.look and bench.look.measurement
        self.bar.set_ready(is_open)
        mark_as_next_step(self.open, not is_open)
        for widget in (self.section, self.tabs):
            widget.setEnabled(is_open)
        for control in (self.form, self.question, self.genes.run, self.plots.sheet):
            control.setEnabled(is_open and is_free)
        self.back.setEnabled(bench.index > 0)
        self.next.setEnabled(bench.index + 1 < len(bench.entries))
        self.section.setCurrentIndex(bench.index)
        self.channel.offer(measurement.channels if measurement else ())
        self.channel.setEnabled(self.channel.count() > 1)
        self.fields.refresh(self.channel.entry())
        self.genes.refresh(self.channel.entry())
        self.profile.show_section(measurement or None, self.channel.currentIndex())
        self.question.refresh()
        self._show_facts()

    def _show_facts(self) -> None:
        bench = self.bench
        if bench.trouble:
            remedy = " (Relink… in the Grade dock)" if bench.trouble.can_relink else ""
            self.facts.complain(bench.trouble.cause + remedy)
        elif bench.study and (bench.look is None or bench.is_outdated):
            self.facts.say("Measuring…")
        elif bench.study:
            standing = bench.survey and bench.survey.standings.get(bench.entries[bench.index].place)
            facts = [*standing.facts[:3]] if standing else []
            if standing and standing.stored and standing.left_out:
                facts.append(f"left out: {standing.left_out}")
            place = f"{bench.index + 1:,} of {len(bench.entries):,}"
            self.facts.say(", ".join(filter(None, (place, *facts))))
