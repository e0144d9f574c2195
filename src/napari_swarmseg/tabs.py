"""A dock as one tab among others."""

from qtpy.QtCore import QEvent, QObject
from qtpy.QtWidgets import QDockWidget, QWidget

from napari_swarmseg.timers import single_shot


class Tab(QObject):
    """Gives the tab a title that fits, and lets the Plugins menu bring it to the front.

    napari's menu hides a dock that is open, even if the user cannot see it behind another tab.
    """

    def __init__(self, frame: QDockWidget, dock: QWidget) -> None:
        super().__init__(frame)
        self._frame, self._dock = frame, dock
        self._come_forward = single_shot(self, 0, self._show)
        frame.setWindowTitle(frame.windowTitle().partition(" (")[0])
        frame.installEventFilter(self)

    def eventFilter(self, frame: QObject | None, event: QEvent | None) -> bool:
        if event and event.type() == QEvent.Type.HideToParent:
            assert isinstance(frame, QDockWidget)
            # Qt keeps the docks behind the front tab outside the window.
            if not frame.isFloating() and frame.geometry().right() < 0:
                self._come_forward.start()
        return False

    def _show(self) -> None:
        if self._frame.widget() is self._dock:  # Else it was closed.
            self._frame.show()
            self._frame.raise_()
