"""Who grades, and which fits in which order. The name and blind mode are remembered."""

from qtpy.QtCore import QSettings, Signal
from qtpy.QtWidgets import (
    QCheckBox,
    QLabel,
    QLineEdit,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from napari_swarmseg.controls import row, stack
from napari_swarmseg.dock import PLUGIN
from napari_swarmseg.editors import Choice
from napari_swarmseg.grade.selection import Graded, Order, Selection
from swarmseg.sections.results import Status

_STATUSES = {
    "Any status": None,
    "Found": Status.FOUND,
    "Uncertain": Status.UNCERTAIN,
    "Not found": Status.NOT_FOUND,
}
_TELLTALE = Order.LEAST_CONFIDENT, Graded.DISPUTED


class SelectionPanel(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._settings = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, PLUGIN)
        self.grader = QLineEdit(self._settings.value("grader", "", str))
        self.grader.setPlaceholderText("Your name")
        self.grader.setToolTip("It is stored with each of your grades and corrections.")
        self.blind = QCheckBox("Blind")
        self.blind.setToolTip("Hide confidence, status, method and other people's grades.")
        self.blind.setChecked(self._settings.value("blind", False, bool))
        self.order, self.graded, self.status = Choice(Order), Choice(Graded), Choice(_STATUSES)
        self.order.setToolTip("Which fits come first.")
        self.graded.setToolTip(f"“{Graded.NOT_BY_ME}” leaves out what you have graded.")
        self.status.setToolTip("Show only the fits that the method gave this status.")
        self.name = QLineEdit()
        self.name.setToolTip("Show only the images with this in their name. Press Enter.")
        self.name.setPlaceholderText("Name contains…")
        self.name.setClearButtonEnabled(True)
        (self.clear_name,) = self.name.findChildren(QToolButton)

        stack(
            self,
            row(QLabel("Grader"), self.grader, self.blind, stretch=1),
            row(self.order, self.graded),
            row(self.status, self.name),
            spacing=4,
        )
        for field in (self.status, self.name):
            field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._offer()
        self.blind.toggled.connect(self._offer)
        self.name.textEdited.connect(self._on_name)
        for signal in (
            self.grader.editingFinished,
            self.name.editingFinished,
            self.blind.clicked,
            *(choice.edited for choice in (self.order, self.graded, self.status)),
        ):
            signal.connect(self._tell)

    @property
    def selection(self) -> Selection:
        return Selection(
            self.grader.text().strip(),
            self.blind.isChecked(),
            self.order.entry(),
            self.graded.entry(),
            _STATUSES[self.status.entry()],
            self.name.text(),
        )

    def show_selection(self, selection: Selection) -> None:
        self.grader.setText(selection.grader)
        self.blind.setChecked(selection.is_blind)
        self.order.show_entry(selection.order)
        self.graded.show_entry(selection.graded)
        self.status.setCurrentIndex(list(_STATUSES.values()).index(selection.status))
        self.name.setText(selection.name)

    def _offer(self) -> None:
        is_blind = self.blind.isChecked()
        for choice, members in (self.order, Order), (self.graded, Graded):
            chosen = choice.entry()
            offered = [each for each in members if not (is_blind and each in _TELLTALE)]
            choice.offer(offered)
            choice.show_entry(chosen if chosen in offered else offered[0])
        if is_blind:
            self.status.setCurrentIndex(0)
        self.status.setVisible(not is_blind)

    def _on_name(self, text: str) -> None:
        if not text:
            self._tell()

    def _tell(self) -> None:
        self._settings.setValue("grader", self.grader.text().strip())
        self._settings.setValue("blind", self.blind.isChecked())
        self.edited.emit()
