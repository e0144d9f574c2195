"""What every dock has: a scrolling column, a runner, overlays, and a clean end."""

import inspect
from collections.abc import Callable
from typing import Any

from napari.layers import Layer
from napari.utils.events import Event, EventEmitter
from napari.viewer import Viewer
from qtpy.QtCore import QEvent, QSize, QTimer, Signal
from qtpy.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from napari_swarmseg.overlays import Overlays
from napari_swarmseg.runner import Runner

PLUGIN = "napari-swarmseg"


def open_dock(viewer: Viewer, name: str) -> Any:
    """Bring one of this plugin's docks to the front, opening it if need be."""
    frame, dock = viewer.window.add_plugin_dock_widget(PLUGIN, name)
    frame.show()
    frame.raise_()
    return dock


class Dock(QScrollArea):
    """A subclass fills `column`, and sets `subject` when it starts a job."""

    closed = Signal()

    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        # napari's proxy wraps each layer anew, which hides its identity, and it edits the
        # warning filters at each access, which is not safe beside a worker thread.
        self.viewer: Viewer = inspect.unwrap(viewer)
        self.runner = Runner(self)
        self.overlays = Overlays(self.viewer, self)
        self.subject: Layer | None = None
        """The layer that the job is about. The job stops if it is removed."""

        content = QWidget()
        self.column = QVBoxLayout(content)
        self.column.setContentsMargins(6, 6, 6, 6)
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumWidth(310)

        self.closed.connect(self.runner.stop)
        self.closed.connect(self.overlays.close)
        self.listen(self.viewer.layers.events.removed, self._on_layer_removed)
        if isinstance(self.viewer, Viewer):  # A bare model has no canvas.
            self.listen(self.viewer.layers.events.removing, self._claim_canvas)

    def listen(self, emitter: EventEmitter, callback: Callable[..., object]) -> None:
        """Connect to one of napari's events until the dock closes."""
        emitter.connect(callback)
        self.closed.connect(lambda: emitter.disconnect(callback))

    def later(self, milliseconds: int, action: Callable[[], object]) -> None:
        """Let the window draw first. Nothing is done if the dock closes meanwhile."""
        timer = QTimer(self)
        timer.setSingleShot(True)
        timer.timeout.connect(action)
        timer.timeout.connect(timer.deleteLater)
        self.closed.connect(timer.stop)
        timer.start(milliseconds)

    def sizeHint(self) -> QSize:
        return QSize(330, 600)

    def event(self, event: QEvent | None) -> bool:
        # napari closes a dock by taking its parent away, and sends no close event.
        if event and event.type() == QEvent.Type.ParentChange and self.parent() is None:
            self.closed.emit()
        return super().event(event)

    def _claim_canvas(self) -> None:
        # napari frees a layer's textures in whichever OpenGL context is current. If that is the
        # one that Qt paints widgets with, the next frame crashes the process.
        self.viewer.window._qt_viewer.canvas.native.makeCurrent()

    def _on_layer_removed(self, event: Event) -> None:
        if event.value is self.subject:
            self.runner.stop()
            self.subject = None
