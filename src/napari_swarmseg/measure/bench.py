"""The open study and the section on show. Files are read and written in worker threads."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qtpy.QtCore import QObject, Signal

from napari_swarmseg.browsing.sharpening import Sharpener
from napari_swarmseg.browsing.views import Trouble, View, Viewfinder
from napari_swarmseg.dock import Dock
from napari_swarmseg.errands import Errands
from napari_swarmseg.measure import work
from napari_swarmseg.measure.scene import Scene
from napari_swarmseg.measure.survey import Survey
from swarmseg.study.entries import Entry

if TYPE_CHECKING:
    from swarmseg.study.folder import Study
    from swarmseg.study.measurements.settings import Settings


class Bench(QObject):
    opened = Signal()
    changed = Signal()
    """`view`, `look`, `trouble` or `settings` changed."""
    surveyed = Signal()
    edited = Signal()
    failed = Signal(str)

    def __init__(self, dock: Dock) -> None:
        super().__init__(dock)
        self.scene = Scene(dock)
        self.study: Study | None = None
        self.settings: Settings | None = None
        self.entries: list[Entry] = []
        self.index = 0
        self.view: View | None = None
        self.look: work.Look | None = None
        self.trouble: Trouble | None = None
        self.survey: Survey | None = None
        self.is_outdated = False
        """Whether the look is from before an edit."""
        self._finder: Viewfinder | None = None
        self._is_in_front = self._tables_are_behind = False
        self._edits = 0
        # Apart, so that an edit is on disk at once, and does not wait for a measurement.
        self._lanes = [Errands(self) for _ in range(4)]
        self._opening, self._saving, self._looking, self._surveying = self._lanes
        self._lanes.append(Sharpener(dock, self.scene, lambda: self._finder))
        for lane in self._lanes:
            lane.failed.connect(self.failed)
        self._saving.failed.connect(lambda: self.go_to(self.index))

    @property
    def busy(self) -> bool:
        return any(lane.busy for lane in self._lanes)

    @property
    def is_saving(self) -> bool:
        return self._saving.busy

    def open(self, folder: Path) -> None:
        def take(opened: work.Opened) -> None:
            is_same = self._is_open(opened.study)
            place = self.entries[self.index].place if is_same else None
            self._tables_are_behind &= is_same
            self.study, self.entries, self.settings = opened
            self._finder = self._finder if is_same else Viewfinder(opened.study)
            self.survey = None
            self.index = next(
                (at for at, each in enumerate(self.entries) if each.place == place), 0
            )
            self.opened.emit()
            self.go_to(self.index)
            self.take_stock()

        self._opening.do("open", lambda: work.open_study(folder), take)

    def go_to(self, index: int) -> None:
        finder, entry = self._finder, self.entries[index]
        assert finder
        self.index, self.view, self.look, self.trouble = index, None, None, None

        def take(found: View | Trouble) -> None:
            if finder is self._finder and entry is self.entries[self.index]:
                if isinstance(found, Trouble):
                    self.trouble = found
                else:
                    self.view = found
                    self._measure(found, "next")
                self._draw()

        self._draw()
        self._looking.do("next", lambda: finder.view(entry), take)

    def edit(self, change: Callable[..., None], *arguments: Any) -> None:
        """Save a change to the section on show, and measure it again."""
        study, view = self.study, self.view
        assert study
        assert view

        def then(_: None) -> None:
            if self._is_open(study):
                # Under its own topic, it is measured also if the user has moved on.
                self._measure(view, view.entry, is_edited=True)
                self.edited.emit()

        self._edits += 1
        self.is_outdated = True
        self._saving.do(object(), lambda: change(study, view, *arguments), then)
        self.changed.emit()

    def settle(self, change: Callable[[Study, Any], Settings], value: Any) -> None:
        """Save a change to the study's settings."""
        study = self.study
        assert study

        def then(settings: Settings) -> None:
            if self._is_open(study):
                self.settings, self._tables_are_behind = settings, True
                self.edited.emit()
                self.go_to(self.index)
                self.take_stock()

        self._saving.do(object(), lambda: change(study, value), then)

    def take_stock(self) -> None:
        study, rewrites = self.study, self._tables_are_behind
        assert study

        def take(survey: Survey) -> None:
            if self._is_open(study):
                self.survey = survey
                self._tables_are_behind &= self._surveying.busy
                self.surveyed.emit()

        self._surveying.do("survey", lambda: work.survey(study, rewrites), take)

    def set_in_front(self, is_in_front: bool) -> None:
        self._is_in_front = is_in_front
        if not is_in_front:
            self.scene.leave()
        elif self.study and not self._opening.busy:
            self.open(self.study.folder)  # It may have been graded or corrected meanwhile.

    def close(self) -> None:
        self._is_in_front = False
        self.scene.close()

    def _is_open(self, study: Study) -> bool:
        return self.study is not None and self.study.folder == study.folder

    def _measure(self, view: View, topic: object, is_edited: bool = False) -> None:
        study, finder, edits = self.study, self._finder, self._edits
        assert study
        assert finder

        def take(found: work.Look | Trouble) -> None:
            if not self._is_open(study):
                return
            standing = self.survey and self.survey.standings.get(view.entry.place)
            if is_edited or not (standing and standing.stored):
                self._tables_are_behind |= is_edited or bool(standing)
                self.take_stock()
            if view is self.view and edits == self._edits:
                self.look = found if isinstance(found, work.Look) else None
                self.trouble = found if isinstance(found, Trouble) else None
                self._draw()

        self._looking.do(topic, lambda: work.look_at(study, finder, view), take)

    def _draw(self) -> None:
        self.is_outdated = False
        if self._is_in_front:
            if self.view is None:
                self.scene.blank()
            elif self.scene.view is not self.view:
                self.scene.show(self.view)
            if self.look:
                self.scene.show_labels(self.look.labels, self.look.grid)
            else:
                self.scene.labels.visible = False
        self.changed.emit()
