"""The ranked plates, each with a thumbnail and its costs."""

from collections.abc import Sequence

from qtpy.QtCore import QSize, Qt, Signal
from qtpy.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from qtpy.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from napari_swarmseg.plot import polygon
from swarmseg.atlas.plates import Plate
from swarmseg.geometry import Array
from swarmseg.sections.results import PlateMatch
from swarmseg.study.colours import colour_of

_THUMBNAIL = QSize(84, 44)
_OVERSAMPLING = 2
_COLUMNS = {
    "Plate": "The atlas plate, numbered from lateral to medial, or from anterior to posterior.",
    "Outline\ng": "How much the two silhouettes differ. Lower is better.",
    "Layers\nl": "How much the two hippocampi differ. Lower is better.",
    "Both\nf": "(1 − α)·g + α·l, which ranks the plates. Lower is better.",
}


class PlateTable(QTreeWidget):
    chosen = Signal(object)
    """The match that the user selected."""

    def __init__(self) -> None:
        super().__init__()
        self.matches: Sequence[PlateMatch] = ()
        self.setHeaderLabels(list(_COLUMNS))
        self.setToolTip("The atlas plates, best first. Click one to fit only that.")
        self.setRootIsDecorated(False)
        self.setIconSize(_THUMBNAIL)
        self.setMinimumHeight(4 * _THUMBNAIL.height())
        header, titles = self.header(), self.headerItem()
        assert header
        assert titles
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        for column, meaning in enumerate(_COLUMNS.values()):
            titles.setToolTip(column, meaning)
        self.itemSelectionChanged.connect(self._tell)

    def show_matches(self, matches: Sequence[PlateMatch]) -> None:
        self.clear()
        self.matches = matches
        for match in matches:
            costs = [f"{cost:.3f}" for cost in (match.global_cost, match.local_cost, match.cost)]
            if match.global_cost == match.alpha == 1:  # A crop has no silhouette to compare.
                costs[0] = "–"
            item = QTreeWidgetItem(self, [str(match.plate.number), *costs])
            item.setIcon(0, QIcon(_thumbnail(match.plate)))
            item.setToolTip(3, f"α = {match.alpha:.2f}")
            if not match.plate.roi:
                item.setDisabled(True)
                item.setToolTip(0, "This plate has no hippocampus.")

    def mark(self, match: PlateMatch | None) -> None:
        """Select a row, or none, without `chosen`."""
        self.blockSignals(True)
        self.clearSelection()
        if match:
            self.setCurrentItem(self.topLevelItem(self.matches.index(match)))
        self.blockSignals(False)

    def _tell(self) -> None:
        for item in self.selectedItems():
            self.chosen.emit(self.matches[self.indexOfTopLevelItem(item)])


def _thumbnail(plate: Plate) -> QPixmap:
    picture = QPixmap(_THUMBNAIL * _OVERSAMPLING)
    picture.fill(Qt.GlobalColor.transparent)
    width, height = picture.width(), picture.height()
    zoom = 0.94 * min(width / plate.box.width, height / plate.box.height)

    def placed(points: Array) -> Array:
        return (points - plate.box.centre) * zoom + [width / 2, height / 2]

    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor("#6b7280"))
        for ring in plate.outline:
            painter.drawPolygon(polygon(placed(ring)))
        for curve in plate.curves:
            painter.setPen(QPen(QColor(colour_of(curve.layer)), 1.5 * _OVERSAMPLING))
            painter.drawPolyline(polygon(placed(curve.points)))
    return picture
