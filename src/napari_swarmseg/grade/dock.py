"""The Grade dock: puts the panels together, and keeps them in step with the desk."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from napari.viewer import Viewer
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QLabel, QPushButton

from napari_swarmseg import keys
from napari_swarmseg.browsing.presence import Presence
from napari_swarmseg.colours import legend_of
from napari_swarmseg.controls import Message, button, row
from napari_swarmseg.dock import Dock
from napari_swarmseg.grade import wording
from napari_swarmseg.grade.actions import ASK_FOR_NAME, Actions
from napari_swarmseg.grade.correction_panel import CorrectionPanel
from napari_swarmseg.grade.desk import Desk
from napari_swarmseg.grade.grade_panel import GradePanel
from napari_swarmseg.grade.selection import Graded
from napari_swarmseg.grade.selection_panel import SelectionPanel
from napari_swarmseg.grade.sitting import Sitting
from napari_swarmseg.grade.study_bar import StudyBar
from napari_swarmseg.grade.tally_panel import TallyPanel
from swarmseg.jobs import Progress

if TYPE_CHECKING:
    from swarmseg.images.section import Section

_NO_STUDY = "Open a results folder of Batch or swarmseg locate, or press Grade… in Localize."


class GradeDock(Dock):
    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer)
        self._noted: object = None
        """Whose note on which fit the field holds."""
        self._stored_note = ""
        self.desk = Desk(self)
        self.act = Actions(self)
        self.heading, self.facts, self.message = Message(), Message(), Message(_NO_STUDY)
        self.heading.setStyleSheet("font-weight: bold")
        # Room for the usual text, so that the buttons below stay under the pointer.
        self.facts.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.bar = StudyBar(self.runner, self.desk, self.message, self.open_study)
        self.selector = SelectionPanel()
        self.grades = GradePanel(self.act.by_key, self.act.correct)
        self.corrections = CorrectionPanel(self, self.desk, self.message)
        self.stop = button("Stop", "Give up this run.", self.runner.stop)
        self.tally = TallyPanel(self)
        self.legend = QLabel()
        self._about = (
            row(self.heading, self.legend, stretch=0),
            row(self.facts, self.bar.relink, stretch=0),
        )
        self.column.setSpacing(4)
        for widget in (
            self.bar,
            self.selector,
            *self._about,
            self.grades,
            self.corrections,
            row(self.message, self.stop, stretch=0),
            self.tally,
        ):
            self.column.addWidget(widget)
        self.column.addStretch()
        # A clicked button would answer to Space, and once disabled pass the keys on to a field.
        for each in self.findChildren(QPushButton):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)

        self.presence = Presence(self, self.act.put_away)
        self._keys = keys.Keys(self, self.presence.window, self.act.by_key)
        self.presence.changed.connect(self._on_presence)
        self.selector.edited.connect(self._select)
        for field in (self.grades.note, self.selector.grader, self.selector.name):
            field.returnPressed.connect(self.setFocus)
        self.selector.clear_name.clicked.connect(lambda: self.setFocus())
        self.grades.note.returnPressed.connect(self._save_note)
        for changed in (self.desk.changed, self.corrections.changed, self.runner.changed):
            changed.connect(self._refresh)
        self.desk.drawn.connect(self._on_drawn)
        self.desk.caught_up.connect(self.tally.count)
        self.corrections.changed.connect(self.desk.present)
        self.corrections.changed.connect(self.setFocus)
        self.desk.failed.connect(self._on_failure)
        self.desk.complained.connect(self.message.complain)
        self.runner.failed.connect(self.message.complain)
        self.runner.progressed.connect(self._show_progress)
        self.runner.stopped.connect(lambda: self.message.say("Stopped."))
        self.closed.connect(self._close)
        self._refresh()

    @property
    def note(self) -> str:
        return self.grades.note.text().strip()

    def open_study(
        self,
        folder: str | os.PathLike[str],
        name: str | None = None,
        image: Section | None = None,
    ) -> None:
        """With `name`, show just that image's fits. `image` spares it the need for a file."""
        if not self.act.put_away():
            return
        selection = self.selector.selection
        if name:
            selection = replace(selection, name=name, graded=Graded.ANY, status=None)
        elif self.desk.sitting:
            selection = replace(selection, name="")
        self.message.say("Opening…")
        self.desk.open(Path(folder), selection, image, lambda: self._on_opened(name))

    def _on_opened(self, name: str | None) -> None:
        sitting = self.desk.sitting
        assert sitting
        if name:  # It may be a part of other names too.
            sitting.queue = [entry for entry in sitting.queue if entry.name == name]
        typed = self.selector.selection.grader
        self.selector.show_selection(replace(sitting.selection, grader=typed))
        self.message.say(f"{wording.opened(sitting)} {'' if typed else ASK_FOR_NAME}".strip())
        (self if typed else self.selector.grader).setFocus()

    def _select(self) -> None:
        """Let the sitting catch up with the panel. If it is busy, `_refresh` comes back here."""
        sitting, selection, note = self.desk.sitting, self.selector.selection, self.note
        if not sitting or sitting.selection == selection or self.desk.is_busy:
            return

        def select() -> None:
            sitting.annotate(note)
            sitting.select(selection)

        self.desk.do(select, lambda _: self.message.say(""), "The note was not saved")

    def _save_note(self) -> None:
        self.act.after_note(lambda _: None, lambda _: self.message.say("The note is saved."))

    def _refresh(self) -> None:
        desk, is_correcting = self.desk, self.corrections.view is not None
        sitting, view = desk.sitting, desk.stage.view
        self.bar.refresh(is_free=not is_correcting)
        self.stop.setVisible(self.runner.running)
        for each in self._about:
            each.setVisible(sitting is not None)
        self.grades.setVisible(sitting is not None and not is_correcting)
        self.corrections.setVisible(is_correcting)
        self.selector.setEnabled(not is_correcting)
        self.grades.setEnabled(sitting is not None)
        self.grades.note.setReadOnly(desk.is_busy)
        if desk.is_busy:
            return
        for key in (*keys.GRADE_KEYS.values(), keys.HIDE, keys.WHOLE):
            self.grades.buttons[key].setEnabled(view is not None)
        self.grades.correct.setEnabled(view is not None and not self.runner.running)
        self.tally.offer(None if sitting is None or sitting.selection.is_blind else sitting)
        if sitting:
            self._show_fit(sitting)
            if not any(each.hasFocus() for each in (self.selector.grader, self.selector.name)):
                self._select()

    def _show_fit(self, sitting: Sitting) -> None:
        view, trouble, mine = self.desk.stage.view, self.desk.trouble, sitting.mine
        self.heading.setText(wording.heading(sitting))
        if view:
            self.legend.setText(legend_of(view.localization.layers))
        if trouble:
            self.facts.complain(trouble.cause)
        elif view or sitting.entry is None:
            self.facts.say(wording.facts(sitting, view))
        else:
            self.facts.say("Reading the image…")
        self.grades.mark(mine.grade if mine else None)
        entry, grader, field = sitting.entry, sitting.selection.grader, self.grades.note
        field.setEnabled(bool(entry and grader))
        noted = sitting, entry and entry.place, grader
        if noted != self._noted or self.note == self._stored_note:
            self._noted = noted
            if self.note != (stored := mine.note if mine else ""):
                field.setText(stored)
        self._stored_note = mine.note if mine else ""

    def _on_presence(self, is_in_front: bool) -> None:
        self._keys.set_enabled(is_in_front)
        self.corrections.suspend()
        self.desk.set_in_front(is_in_front)

    def _on_drawn(self) -> None:
        if self.corrections.view:
            self.later(0, self.corrections.resume)

    def _on_failure(self, cause: str) -> None:
        self.message.complain(cause)
        if self.desk.sitting:
            self.selector.show_selection(self.desk.sitting.selection)
            self.desk.read_again()  # Someone else may have changed the fit.
            if not self.corrections.view:
                self.desk.present()

    def _show_progress(self, progress: Progress) -> None:
        self.message.say(f"{progress.stage}… {progress.fraction:.0%}")

    def _close(self) -> None:
        self._keys.close()
        self.act.put_away(can_stay=False)
        self.desk.close()
