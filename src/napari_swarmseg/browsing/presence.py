"""Tells a dock when it is in front, and lets it hold up the closing of its window."""

from collections.abc import Callable

from napari.viewer import Viewer
from qtpy.QtCore import QEvent, QObject, Signal
from qtpy.QtWidgets import QDockWidget, QWidget

from napari_swarmseg.dock import Dock


class Presence(QObject):
    changed = Signal(bool)

    def __init__(self, dock: Dock, may_close: Callable[[], bool]) -> None:
        super().__init__(dock)
        self._dock, self._may_close = dock, may_close
        self.is_in_front = self._is_covered = False
        for watched in {dock, self.window}:
            watched.installEventFilter(self)
        dock.closed.connect(self._leave)

    @property
    def window(self) -> QWidget:
        """napari's, also while the dock floats. A bare model has none."""
        viewer = self._dock.viewer
        return viewer.window._qt_window if isinstance(viewer, Viewer) else self._dock

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        assert event
        kind = event.type()
        if kind == QEvent.Type.Close and not self._may_close():
            event.ignore()
            return True
        if watched is self._dock:
            frame = self._dock.parent()
            if kind == QEvent.Type.ParentChange and isinstance(frame, QDockWidget):
                # To Qt, a dock behind another tab still counts as visible.
                frame.visibilityChanged.connect(self._on_frame)
            elif kind in (QEvent.Type.Show, QEvent.Type.Hide):
                self._dock.later(0, self._update)
        return False

    def _on_frame(self, is_visible: bool) -> None:
        self._is_covered = not is_visible
        self._dock.later(0, self._update)

    def _update(self) -> None:
        is_in_front = self._dock.isVisible() and not self._is_covered
        if is_in_front != self.is_in_front:
            self.is_in_front = is_in_front
            self.changed.emit(is_in_front)

    def _leave(self) -> None:
        for watched in {self._dock, self.window}:
            watched.removeEventFilter(self)
