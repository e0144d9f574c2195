"""What the keys and buttons do. Whatever leaves a fit first writes its note."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from qtpy.QtWidgets import QMessageBox

from napari_swarmseg import keys
from napari_swarmseg.grade import wording
from napari_swarmseg.grade.sitting import Sitting
from swarmseg.errors import InputError
from swarmseg.study.grades import Grade

if TYPE_CHECKING:
    from napari_swarmseg.grade.dock import GradeDock

ASK_FOR_NAME = "Type your name under Grader, and press Enter. It is stored with each grade."


class Actions:
    def __init__(self, dock: GradeDock) -> None:
        self._dock, self._desk = dock, dock.desk
        self._are_lines_hidden = self._is_whole = False
        self.by_key: dict[str, Callable[[], object]] = {
            **{key: partial(self.grade, grade) for grade, key in keys.GRADE_KEYS.items()},
            keys.BACK: partial(self.move, -1),
            keys.SKIP: partial(self.move, 1),
            keys.UNDO: self.undo,
            keys.HIDE: self.toggle_lines,
            keys.WHOLE: self.toggle_whole,
            keys.NOTE: lambda: dock.grades.note.setFocus(),
        }
        self._desk.drawn.connect(self._on_drawn)

    def grade(self, grade: Grade) -> None:
        sitting, desk = self._free_sitting(), self._desk
        if not (sitting and (entry := sitting.entry) and self._is_named(sitting)):
            return
        if not desk.is_seen:
            if desk.stage.view and not desk.stage.is_on_display:
                desk.present(anew=True)  # Its layer was removed, hidden or covered.
            return
        note = self._dock.note

        def write() -> str:
            sitting.grade(grade, note)
            said = wording.graded(entry, grade)
            return said if sitting.move(1) else f"{said}\n{wording.at_the_end(sitting)}"

        desk.do(write, self._dock.message.say, "The grade was not saved")

    def move(self, step: int) -> None:
        def go(sitting: Sitting) -> str:
            if sitting.move(step) or not sitting.queue:
                return ""
            return wording.at_the_end(sitting) if step > 0 else "This is the first one."

        self.after_note(go, self._dock.message.say)

    def undo(self) -> None:
        def go(sitting: Sitting) -> str:
            if not sitting.can_undo:
                return "There is no grade to undo."
            sitting.undo()
            return "Your latest grade is taken back."

        corrections = self._dock.corrections
        if corrections.view:
            corrections.undo.click()
        else:
            self.after_note(go, self._dock.message.say)

    def correct(self) -> None:
        def begin(_: None) -> None:
            if self._desk.stage.view:
                self._dock.message.say("")
                self._dock.corrections.begin(self._desk.stage.view)

        if (sitting := self._free_sitting()) and self._is_named(sitting):
            self.after_note(lambda _: None, begin)

    def toggle_lines(self) -> None:
        if self._desk.stage.view:
            self._are_lines_hidden = not self._are_lines_hidden
            self._desk.stage.show_lines(not self._are_lines_hidden)

    def toggle_whole(self) -> None:
        if (view := self._desk.stage.view) and self._desk.stage.is_on_display:
            self._is_whole = not self._is_whole
            self._desk.stage.zoom_to(view.fit.box if self._is_whole else view.frame)

    def after_note[Result](
        self, work: Callable[[Sitting], Result], then: Callable[[Result], object]
    ) -> None:
        if sitting := self._free_sitting():
            note = self._dock.note

            def both() -> Result:
                sitting.annotate(note)
                return work(sitting)

            self._desk.do(both, then, "Not saved")

    def put_away(self, *, can_stay: bool = True) -> bool:
        """Before the study or the dock is closed. False if the user is to stay."""
        dock, sitting = self._dock, self._desk.sitting
        if not dock.corrections.finish(ask=True, can_stay=can_stay):
            return False
        if sitting and not self._desk.is_busy:
            try:
                sitting.annotate(dock.note)
            except (InputError, OSError) as error:
                QMessageBox.warning(dock, "Grade", f"The note “{dock.note}” was not saved: {error}")
        return True

    def _free_sitting(self) -> Sitting | None:
        if self._dock.corrections.view:
            self._dock.message.complain("Save or discard the correction first.")
            return None
        return None if self._desk.is_busy else self._desk.sitting

    def _is_named(self, sitting: Sitting) -> bool:
        if not sitting.selection.grader:
            self._dock.message.complain(ASK_FOR_NAME)
            self._dock.selector.grader.setFocus()
        return bool(sitting.selection.grader)

    def _on_drawn(self) -> None:
        self._are_lines_hidden = self._is_whole = False
