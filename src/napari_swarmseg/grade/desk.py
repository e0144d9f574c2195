"""Takes a grader from fit to fit. Files are read and written in worker threads."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from napari.viewer import Viewer
from qtpy.QtCore import QObject, Signal

from napari_swarmseg.browsing.sharpening import Sharpener
from napari_swarmseg.browsing.stage import Stage
from napari_swarmseg.browsing.views import Trouble, View, Viewfinder
from napari_swarmseg.dock import Dock
from napari_swarmseg.errands import Errands
from napari_swarmseg.grade.prefetch import Prefetcher
from napari_swarmseg.grade.selection import Selection
from napari_swarmseg.grade.sitting import Sitting
from napari_swarmseg.timers import single_shot

if TYPE_CHECKING:
    from swarmseg.images.section import Section

LOOK_MS = 200
"""Nobody reacts sooner, so an earlier key was not meant for the picture that has just appeared."""
_AHEAD = 4


class Desk(QObject):
    changed = Signal()
    drawn = Signal()
    """A fit has reached the screen."""
    caught_up = Signal()
    """The grades of others have been read."""
    failed = Signal(str)
    """A change to the sitting did not go through."""
    complained = Signal(str)
    """Something in the background went wrong."""

    def __init__(self, dock: Dock) -> None:
        super().__init__(dock)
        self.stage = Stage(dock)
        self.sitting: Sitting | None = None
        self.prefetcher: Prefetcher | None = None
        self.trouble: Trouble | None = None
        self.is_busy = False
        """Whether a worker has the sitting in hand."""
        self._is_in_front = self._is_seen = self._awaits_frame = False
        self._failure = ""
        self._errands, self._news = Errands(self), Errands(self)
        self._sharpening = Sharpener(
            dock, self.stage, lambda: self.prefetcher.finder if self.prefetcher else None
        )
        self._errands.failed.connect(self._on_failure)
        for errands in (self._sharpening, self._news):
            errands.failed.connect(self.complained)
        self._look = single_shot(self, LOOK_MS, self._on_looked)
        self._has_canvas = isinstance(dock.viewer, Viewer)
        if self._has_canvas:
            dock.viewer.window._qt_viewer.canvas.native.frameSwapped.connect(self._on_frame)

    @property
    def is_seen(self) -> bool:
        """Whether the grader has had the time to see the present fit."""
        return self._is_seen and not self.is_busy and self.stage.is_on_display

    def set_in_front(self, is_in_front: bool) -> None:
        self._is_in_front = is_in_front
        if is_in_front:
            self.present()
        else:
            self.stage.leave()

    def open(
        self, folder: Path, selection: Selection, image: Section | None, then: Callable[[], None]
    ) -> None:
        def read() -> Sitting:
            from swarmseg.study.folder import Study

            return Sitting(Study(folder), selection)

        def start(sitting: Sitting) -> None:
            self.sitting = sitting
            self.read_again(Viewfinder(sitting.study, image))
            then()

        self.do(read, start, "Not opened")

    def do[Result](
        self, work: Callable[[], Result], then: Callable[[Result], object], failure: str
    ) -> None:
        """Let a worker change the sitting, and then show the fit that it stands at."""

        def finish(result: Result) -> None:
            self.is_busy = self._errands.busy
            then(result)
            self.present()

        self.is_busy, self._failure = True, failure
        self._errands.do(object(), work, finish)
        self.changed.emit()

    def read_again(self, finder: Viewfinder | None = None) -> None:
        """Forget what was read ahead, since the files have changed."""
        if earlier := self.prefetcher:
            earlier.want([])
            earlier.deleteLater()
            earlier.arrived.disconnect()
            finder = finder or earlier.finder
        assert finder
        self.prefetcher = Prefetcher(self, finder)
        self.prefetcher.arrived.connect(self._on_arrival)

    def present(self, *, anew: bool = False) -> None:
        """Bring the canvas in line with the sitting."""
        sitting, prefetcher = self.sitting, self.prefetcher
        if self.is_busy:
            return
        if sitting and prefetcher and self._is_in_front:
            found = prefetcher.views.get(sitting.entry) if sitting.entry else None
            self.trouble = found if isinstance(found, Trouble) else None
            if not isinstance(found, View):
                self.stage.blank()
                prefetcher.want(sitting.nearby(_AHEAD))
                self._catch_up()
            elif anew or found is not self.stage.view:
                sitting.renew(found.entry)
                prefetcher.views[found.entry] = found
                self.stage.show(found)
                self._look_again()
            elif self._is_seen:  # The last of the queue stays, and may have been graded.
                self._catch_up()
        self.changed.emit()

    def _look_again(self) -> None:
        self._look.stop()
        self._is_seen, self._awaits_frame = False, True
        if not self._has_canvas:
            self._on_frame()

    def close(self) -> None:
        self._is_in_front = False
        if self.prefetcher:
            self.prefetcher.want([])
        self.stage.close()

    def _on_arrival(self) -> None:
        if self.stage.view is None:
            self.present()

    def _on_frame(self) -> None:
        if self._awaits_frame:
            self._awaits_frame = False
            self._look.start()
            self.drawn.emit()
            # Only now, so that no worker competes with the drawing.
            if self.sitting and self.prefetcher and self._is_in_front and not self.is_busy:
                self.prefetcher.want(self.sitting.nearby(_AHEAD))

    def _on_looked(self) -> None:
        self._is_seen = True
        self._catch_up()

    def _catch_up(self) -> None:
        if self.sitting:  # Other graders may be at work.
            self._news.do("grades", self.sitting.study.grades.refresh, self._on_news)

    def _on_news(self, _: None) -> None:
        if not self.is_busy:
            self.changed.emit()
            self.caught_up.emit()

    def _on_failure(self, cause: str) -> None:
        self.is_busy = False
        self.failed.emit(f"{self._failure}: {cause}")
        self.changed.emit()
