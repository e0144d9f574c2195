"""The keys for judging fits and findings. napari has taken 1 to 7, the arrows and most letters."""

from collections.abc import Callable, Mapping
from functools import partial

from qtpy.QtCore import QEvent, QObject
from qtpy.QtGui import QKeyEvent, QKeySequence, QShortcut
from qtpy.QtWidgets import QApplication, QWidget

from swarmseg.study.grades import Grade

GRADE_KEYS = {Grade.PERFECT: "8", Grade.GOOD: "9", Grade.ERROR: "0"}
BACK, SKIP, UNDO, HIDE, WHOLE, NOTE = "J", "K", "U", "H", "W", "N"
_QUICKEST_FINGER_MS = 25


class Keys(QObject):
    """They work anywhere in a window, but for a field that takes text. Holding one is one press.

    X11 and remote desktops repeat a held key as a release and a press at the same instant, and Qt
    often fails to mark those. So the keys' events are watched at whichever widget has the focus.
    """

    def __init__(
        self, parent: QObject, window: QWidget, actions: Mapping[str, Callable[[], object]]
    ) -> None:
        super().__init__(parent)
        self._released: dict[int, int] = {}
        self._is_repeat = False
        self._shortcuts = [QShortcut(QKeySequence(key), window) for key in actions]
        for shortcut, action in zip(self._shortcuts, actions.values(), strict=True):
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(partial(self._press, action))
        self.set_enabled(False)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)
        window.installEventFilter(self)
        self._follow_focus(None, application.focusWidget())

    def set_enabled(self, is_enabled: bool) -> None:
        for shortcut in self._shortcuts:
            shortcut.setEnabled(is_enabled)

    def close(self) -> None:
        self.set_enabled(False)
        while self._shortcuts:
            self._shortcuts.pop().deleteLater()

    def eventFilter(self, _: QObject | None, event: QEvent | None) -> bool:
        if isinstance(event, QKeyEvent):
            if event.type() == QEvent.Type.KeyRelease:
                self._released[event.key()] = event.timestamp()
            elif event.type() == QEvent.Type.ShortcutOverride:  # It precedes each press.
                released = self._released.get(event.key(), 0)
                gap = event.timestamp() - released
                self._is_repeat = released > 0 and 0 <= gap < _QUICKEST_FINGER_MS
        return False

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if old is not None and not old.isWindow():
            old.removeEventFilter(self)
        if new is not None:
            new.installEventFilter(self)

    def _press(self, action: Callable[[], object]) -> None:
        if not self._is_repeat:
            action()
