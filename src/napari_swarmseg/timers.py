"""A timer for what is to happen once things have come to rest."""

from collections.abc import Callable

from qtpy.QtCore import QObject, QTimer


def single_shot(parent: QObject, milliseconds: int, action: Callable[[], object]) -> QTimer:
    """It waits for `start`, and each `start` puts the action off anew."""
    timer = QTimer(parent)
    timer.setSingleShot(True)
    timer.setInterval(milliseconds)
    timer.timeout.connect(action)
    return timer
