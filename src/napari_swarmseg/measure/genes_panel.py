"""Gene clusters: the heat map, and what is most similar to the section on show."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from qtpy.QtCore import Qt
from qtpy.QtGui import QPixmap
from qtpy.QtWidgets import QLabel, QScrollArea, QTreeWidgetItem, QWidget

from napari_swarmseg.controls import Message, button, row, stack
from napari_swarmseg.form import Fold, ParameterForm
from napari_swarmseg.measure.bench import Bench
from napari_swarmseg.measure.widgets import Table
from swarmseg.study.clusters.parameters import ClusterParameters

if TYPE_CHECKING:
    from swarmseg.study.clusters.running import Clustering

_LISTED = 50
_COLUMNS = {
    "Distance": "0 for the same pattern. Lower is more alike.",
    "Cluster": "As numbered in the heat map.",
    "Name": "The gene, or the image where no gene is known.",
}


class GenesPanel(QWidget):
    def __init__(self, bench: Bench, run: Callable[[], object]) -> None:
        super().__init__()
        self._bench = bench
        self._channel: str | None = None
        self.clustering: Clustering | None = None
        self.run = button("Cluster", "Group the genes by their patterns in the subfields.", run)
        self.show_map = button("Heat map", "Show it in a window of its own.", self._show_map)
        self.form = ParameterForm(ClusterParameters)
        self.heading = Message()
        self.table = Table("Double-click a row to go to its section.")
        self.table.itemActivated.connect(self._visit)
        self.heat_map, self._picture = QScrollArea(self), QLabel()
        self.heat_map.setWindowFlag(Qt.WindowType.Window)
        self.heat_map.setWindowTitle("Gene clusters")
        self.heat_map.setWidget(self._picture)
        stack(
            self,
            row(self.run, self.show_map),
            self.heading,
            self.table,
            Fold("Clustering options", self.form, "Where the tree is cut, and the channel."),
            stretched=self.table,
            spacing=3,
            top=4,
        )
        self._refresh()

    def take(self, clustering: Clustering | None) -> None:
        """None says that the numbers have changed, so that the clusters no longer hold."""
        self.clustering = clustering
        if clustering:
            picture = QPixmap()
            picture.loadFromData(clustering.heat_map.read_bytes())
            self._picture.setPixmap(picture)
            self._picture.resize(picture.size())
            self.heat_map.resize(picture.width() + 24, min(picture.height() + 6, 670))
            self._show_map()
        else:
            self.heat_map.hide()
        self._refresh()

    def refresh(self, channel: str | None) -> None:
        self._channel = channel
        self._refresh()

    def _show_map(self) -> None:
        self.heat_map.show()
        self.heat_map.raise_()

    def _refresh(self) -> None:
        found, bench = self.clustering, self._bench
        self.show_map.setEnabled(found is not None)
        self.table.show_rows({}, [])
        if found is None:
            self.heading.say("Press Cluster to see which genes are most like this one.")
            return
        place = bench.entries[bench.index].place
        names = [gene.name for gene in found.tree.genes if place in gene.sections]
        if not names:
            self.heading.say("This section is left out of the clusters.")
            return
        name = next((each for each in names if each.endswith(f"({self._channel})")), names[0])
        self.heading.say(f"Most similar to {name}, which is in cluster {found.clusters[name]}:")
        nearest = found.similar_to(name)[:_LISTED]
        rows = ((f"{each.distance:.3f}", str(each.cluster), each.name) for each in nearest)
        self.table.show_rows(_COLUMNS, rows)

    def _visit(self, item: QTreeWidgetItem) -> None:
        assert self.clustering
        gene = next(gene for gene in self.clustering.tree.genes if gene.name == item.text(2))
        places = [entry.place for entry in self._bench.entries]
        if gene.sections[0] in places:
            self._bench.go_to(places.index(gene.sections[0]))
