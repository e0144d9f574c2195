"""The trained matrices: drawn, and in a table in which the user adjusts them."""

from itertools import product

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from napari_swarmseg.controls import Message, reporting, stack
from napari_swarmseg.editors import Choice
from napari_swarmseg.template.figure import TemplateFigure
from swarmseg.atlas.trained import TrainedAtlas
from swarmseg.errors import InputError

_MATRICES = {"lower": "L", "model": "M", "upper": "U", "displacement": "Δ"}
_COLUMNS = [(key, axis) for axis, key in product((0, 1), _MATRICES)]
_UNITS = "ρ", "θ"


class MatrixPanel(QWidget):
    def __init__(self, message: Message) -> None:
        super().__init__()
        self._message = message
        self.atlas: TrainedAtlas | None = None
        self._places: list[tuple[int, int]] = []
        self.curve = Choice(())
        self.curve.setToolTip("The curve whose matrices the table holds.")
        self.curve.activated.connect(self._show_curve)
        self.figure = TemplateFigure()
        self.table = QTableWidget(0, len(_COLUMNS))
        self.table.setToolTip(
            "<p>Each point's shift from the one before: ρ in µm, θ in degrees. "
            "Double-click a number to change it.</p>"
        )
        self.table.setHorizontalHeaderLabels([_MATRICES[k] + _UNITS[a] for k, a in _COLUMNS])
        self.table.setStyleSheet(
            "QTableView { font-size: 8pt } QHeaderView::section { padding: 1px }"
            "QTableView::item { padding: 0 }"
        )
        self.table.setTextElideMode(Qt.TextElideMode.ElideNone)
        columns, rows = self.table.horizontalHeader(), self.table.verticalHeader()
        assert columns is not None
        assert rows is not None
        columns.setMinimumSectionSize(20)
        columns.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        rows.setMinimumSectionSize(10)
        rows.setDefaultSectionSize(self.fontMetrics().lineSpacing() + 2)
        self.table.setFixedHeight(6 * rows.defaultSectionSize())
        self.table.itemChanged.connect(self._adjust)
        stack(self, self.curve, self.figure, self.table, stretched=self.figure, spacing=3)

    def show_atlas(self, atlas: TrainedAtlas) -> None:
        self.atlas = atlas
        titles = {
            (p, c): f"Plate {plate.number}: {curve.name}"
            for p, plate in enumerate(atlas.plates)
            for c, curve in enumerate(plate.curves)
        }
        self._places = list(titles)
        self.curve.offer(titles.values())
        self.curve.setVisible(len(titles) > 1)
        self._show_curve()

    def _show_curve(self) -> None:
        assert self.atlas
        plate, index = self._places[self.curve.currentIndex()]
        curves = self.atlas.plates[plate].curves
        self.figure.show_curves(curves)
        self.table.blockSignals(True)
        self.table.setRowCount(len(curves[index].model))
        for column, (key, axis) in enumerate(_COLUMNS):
            for point, shift in enumerate(getattr(curves[index], key)):
                item = self.table.item(point, column)
                if item is None:
                    self.table.setItem(point, column, item := QTableWidgetItem())
                item.setText(f"{shift[axis]:.0f}")
        self.table.blockSignals(False)

    def _adjust(self, item: QTableWidgetItem) -> None:
        assert self.atlas
        (plate, index), (key, axis) = (
            self._places[self.curve.currentIndex()],
            _COLUMNS[item.column()],
        )
        with reporting(self._message):
            try:
                value = float(item.text().replace(",", ".").replace("−", "-"))
            except ValueError:
                raise InputError(f"“{item.text()}” is not a number.") from None
            self.atlas = self.atlas.adjusted(plate, index, key, item.row(), axis, value)
            self._message.say("Adjusted. Try it, or save the atlas.")
        self._show_curve()
