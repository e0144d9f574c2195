"""Two small widgets that the panels share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from qtpy.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from napari_swarmseg.editors import Choice


class Table(QTreeWidget):
    def __init__(self, tooltip: str) -> None:
        super().__init__()
        self.setToolTip(tooltip)
        self.setRootIsDecorated(False)
        self.setMinimumHeight(6 * self.fontMetrics().lineSpacing())
        self.setHeaderHidden(True)
        self.rows: list[Sequence[str]] = []

    def show_rows(self, columns: Mapping[str, str], rows: Iterable[Sequence[str]]) -> None:
        """`columns` are the titles, each with its meaning."""
        self.clear()
        self.rows = list(rows)
        self.setHeaderHidden(not self.rows)
        self.setColumnCount(len(columns))
        self.setHeaderLabels(list(columns))
        header, titles = self.header(), self.headerItem()
        assert header is not None
        assert titles is not None
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        for column, meaning in enumerate(columns.values()):
            titles.setToolTip(column, meaning)
        self.addTopLevelItems([QTreeWidgetItem(list(cells)) for cells in self.rows])


class LastingChoice(Choice):
    """It goes back to what the user chose, whenever that is on offer again."""

    _chosen: Any = None

    def __init__(self, choices: Iterable[Any]) -> None:
        super().__init__(choices)
        self.edited.connect(self._remember)

    def offer(self, choices: Iterable[Any]) -> None:
        offered = list(choices)
        super().offer(offered)
        if self._chosen in offered:
            self.show_entry(self._chosen)

    def _remember(self, entry: Any) -> None:
        self._chosen = entry
