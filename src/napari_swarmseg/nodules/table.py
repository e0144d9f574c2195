"""The list of findings, which a click on a heading sorts."""

from collections.abc import Mapping, Sequence
from html import escape
from math import inf
from typing import Any

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QHeaderView, QSizePolicy, QTreeWidget, QTreeWidgetItem

_COLUMNS = {
    "number": ("#", "Its label in the Nodules layer, and its number in nodules.csv."),
    "probability": ("Prob.", "The classifier's probability that it is a nodule."),
    "diameter_mm": ("mm", "The diameter of a ball with the outline's volume."),
    "mean_hu": ("HU", "The mean density within the outline."),
    "review": ("Review", "What the graders say of it."),
}
_FORMATS = {"probability": ".2f", "diameter_mm": ".1f", "mean_hu": ".0f"}
_IF_EMPTY = {"probability": ("added", inf)}
"""What is shown, and what it is sorted by."""
_REVIEWS = {"accepted": "✓ accepted", "rejected": "✗ rejected", "disputed": "? disputed"}
_VERBS = "added", "accepted", "rejected"
_VALUE = Qt.ItemDataRole.UserRole


class _Item(QTreeWidgetItem):
    def __lt__(self, other: QTreeWidgetItem) -> bool:
        table = self.treeWidget()
        assert table
        column = table.sortColumn()
        return bool(self.data(column, _VALUE) < other.data(column, _VALUE))


class FindingTable(QTreeWidget):
    chosen = Signal(int)
    """The number of the finding that the user went to."""

    def __init__(self) -> None:
        super().__init__()
        self._items: dict[int, _Item] = {}
        self.setHeaderLabels([title for title, _ in _COLUMNS.values()])
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setMinimumHeight(130)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.setToolTip("Click a finding to go to it, or a heading to sort by it.")
        header, titles = self.header(), self.headerItem()
        assert header
        assert titles
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        for column, (_, meaning) in enumerate(_COLUMNS.values()):
            titles.setToolTip(column, meaning)
        self.setSortingEnabled(True)
        self.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.itemSelectionChanged.connect(self._tell)
        self.itemClicked.connect(self._tell)  # Also on the chosen row, to come back to it.

    @property
    def number(self) -> int | None:
        return next((item.data(0, _VALUE) for item in self.selectedItems()), None)

    def empty(self) -> None:
        self.clear()
        self._items.clear()

    def show_rows(self, rows: Sequence[Mapping[str, Any]]) -> None:
        """Those of nodules.csv. The selection stays."""
        self.setSortingEnabled(False)
        for row in rows:
            if row["number"] not in self._items:
                self._items[row["number"]] = _Item(self)
            item = self._items[row["number"]]
            for column, name in enumerate(_COLUMNS):
                value = row[name]
                blank, rank = _IF_EMPTY.get(name, ("–", -inf))
                text = blank if value is None else format(value, _FORMATS.get(name, ""))
                item.setText(column, _REVIEWS.get(text, text))
                item.setData(column, _VALUE, rank if value is None else value)
            said = [f"{verb} by {row[f'{verb}_by']}" for verb in _VERBS if row[f"{verb}_by"]]
            item.setToolTip(len(_COLUMNS) - 1, f"<p>{escape('; '.join(said))}</p>" if said else "")
        self.setSortingEnabled(True)

    def beside(self, step: int) -> int | None:
        """The number so many rows below the chosen one. With none chosen, the first."""
        number = self.number
        row = 0 if number is None else self.indexOfTopLevelItem(self._items[number]) + step
        item = self.topLevelItem(row)
        return item.data(0, _VALUE) if item else None

    def go_to(self, number: int | None) -> None:
        if number is not None:
            self.setCurrentItem(self._items[number])

    def _tell(self) -> None:
        if self.number is not None:
            self.chosen.emit(self.number)
