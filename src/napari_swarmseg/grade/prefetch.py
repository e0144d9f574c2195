"""Reads the next few fits while the grader looks at this one."""

from qtpy.QtCore import QObject, Signal

from napari_swarmseg.browsing.views import Trouble, View, Viewfinder
from napari_swarmseg.errands import Errands
from swarmseg.study.entries import Entry


class Prefetcher(QObject):
    """Holds only what is wanted, so its memory does not grow with the study."""

    arrived = Signal()

    def __init__(self, parent: QObject, finder: Viewfinder) -> None:
        super().__init__(parent)
        self.finder = finder
        self.views: dict[Entry, View | Trouble] = {}
        self._wanted: list[Entry] = []
        self._reading: Entry | None = None
        self._errands = Errands(self)
        self._errands.failed.connect(self._on_failure)

    @property
    def busy(self) -> bool:
        return self._reading is not None

    def want(self, entries: list[Entry]) -> None:
        """The most urgent first."""
        self._wanted = entries
        self.views = {entry: self.views[entry] for entry in entries if entry in self.views}
        missing = [entry for entry in entries if entry not in self.views]
        if missing and not self.busy:
            self._reading = missing[0]
            self._errands.do("view", lambda: self.finder.view(missing[0]), self._take)

    def _on_failure(self, cause: str) -> None:
        self._take(Trouble(cause))

    def _take(self, view: View | Trouble) -> None:
        assert self._reading
        self.views[self._reading], self._reading = view, None
        self.arrived.emit()
        self.want(self._wanted)
