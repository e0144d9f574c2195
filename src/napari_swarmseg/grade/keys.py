"""The keys. napari has taken 1 to 7, the arrows and most letters."""

from collections.abc import Callable, Mapping

from qtpy.QtGui import QKeySequence, QShortcut
from qtpy.QtWidgets import QWidget

from swarmseg.study.grades import Grade

GRADE_KEYS = {Grade.PERFECT: "8", Grade.GOOD: "9", Grade.ERROR: "0"}
BACK, SKIP, UNDO, HIDE, WHOLE, NOTE = "J", "K", "U", "H", "W", "N"


class Keys:
    """They work anywhere in a window, but for a field that takes text. Holding one is one press."""

    def __init__(self, window: QWidget, actions: Mapping[str, Callable[[], object]]) -> None:
        self._shortcuts = {key: QShortcut(QKeySequence(key), window) for key in actions}
        for key, shortcut in self._shortcuts.items():
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(actions[key])
        self.set_enabled(False)

    def set_enabled(self, is_enabled: bool) -> None:
        for shortcut in self._shortcuts.values():
            shortcut.setEnabled(is_enabled)

    def close(self) -> None:
        self.set_enabled(False)
        while self._shortcuts:
            self._shortcuts.popitem()[1].deleteLater()
