"""The grades with their definitions, the note, and a button for each key."""

from collections.abc import Callable, Mapping

from qtpy.QtWidgets import QGridLayout, QLineEdit, QPushButton, QWidget

from napari_swarmseg.controls import Message, button, row
from napari_swarmseg.keys import BACK, GRADE_KEYS, HIDE, NOTE, SKIP, UNDO, WHOLE
from swarmseg.study.grades import Grade
from swarmseg.study.tally import DEFINITIONS

_COLOURS = {Grade.PERFECT: "#1a7f4b", Grade.GOOD: "#1668c9", Grade.ERROR: "#b8402a"}
_OTHER_BUTTONS = {
    BACK: ("Back", "The fit before this one."),
    SKIP: ("Skip", "The next fit, without grading this one."),
    UNDO: ("Undo", "Take your latest grade back, and return to its fit."),
    HIDE: ("Hide lines", "Look at the tissue under the lines."),
    WHOLE: ("Whole", "Switch between the whole section and the hippocampus."),
}


class GradePanel(QWidget):
    def __init__(
        self, actions: Mapping[str, Callable[[], object]], correct: Callable[[], object]
    ) -> None:
        super().__init__()
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setVerticalSpacing(4)
        layout.setColumnStretch(1, 1)
        self.buttons: dict[str, QPushButton] = {}
        for place, (grade, key) in enumerate(GRADE_KEYS.items()):
            made = self.buttons[key] = button("", "Grade this fit, and move on.", actions[key])
            made.setMinimumWidth(self.fontMetrics().horizontalAdvance("✓ Perfect") + 20)
            made.setStyleSheet(
                "QPushButton { font-weight: bold; padding: 6px 2px }"
                f"QPushButton:enabled {{ background: {_COLOURS[grade]}; color: white }}"
            )
            definition = Message(" By length: ".join(DEFINITIONS[grade]))
            definition.setStyleSheet("font-size: 11px")
            layout.addWidget(made, place, 0)
            layout.addWidget(definition, place, 1)
        for key, (text, tooltip) in _OTHER_BUTTONS.items():
            self.buttons[key] = button(f"{text} ({key})", tooltip, actions[key])
        self.correct = button("Correct…", "Move, trace or delete lines, or fit again.", correct)
        self.note = QLineEdit()
        self.note.setToolTip("A remark on this fit. It is stored with your grade.")
        self.note.setPlaceholderText(f"Note ({NOTE}). Enter gives the keys back")
        for widget in (
            self.note,
            row(*(self.buttons[key] for key in (BACK, SKIP, UNDO))),
            row(self.buttons[HIDE], self.buttons[WHOLE], self.correct),
        ):
            layout.addWidget(widget, layout.rowCount(), 0, 1, 2)
        self.mark(None)

    def mark(self, mine: Grade | None) -> None:
        for grade, key in GRADE_KEYS.items():
            self.buttons[key].setText(f"{'✓ ' * (grade is mine)}{grade.capitalize()}\n({key})")
