"""What every dock has: a scrolling column, a runner, overlays, and a clean end."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

from napari.layers import Layer
from napari.utils.events import Event, EventEmitter
from napari.viewer import Viewer
from npe2 import PluginManager
from qtpy.QtCore import QEvent, QSize, Signal
from qtpy.QtWidgets import QDockWidget, QFrame, QScrollArea, QVBoxLayout, QWidget

from napari_swarmseg.overlays import Overlays
from napari_swarmseg.runner import Runner
from napari_swarmseg.tabs import Tab
from napari_swarmseg.timers import single_shot

PLUGIN = "napari-swarmseg"


def open_dock(viewer: Viewer, name: str) -> Any:
    """Bring one of this plugin's docks to the front, opening it if need be."""
    manifest = PluginManager.instance().get_manifest(PLUGIN)
    listed = manifest.contributions.widgets or ()
    (kind,) = (each.get_callable() for each in listed if each.display_name == name)
    dock: Any = next((d for d in viewer.window.dock_widgets.values() if type(d) is kind), None)
    if dock is None:
        # Under the Plugins menu's name. With `add_plugin_dock_widget`'s, that would open a second.
        dock = kind(viewer)
        viewer.window.add_dock_widget(dock, name=f"{name} ({manifest.display_name})", tabify=True)
    dock.parent().show()
    dock.parent().raise_()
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

    def follow_runs(
        self,
        draw: Callable[..., object],
        discard: Callable[[], object],
        forget: Callable[..., object],
    ) -> None:
        """Draw each snapshot, discard what an unfinished run drew, and forget a removed layer."""
        self.runner.progressed.connect(draw)
        self.runner.stopped.connect(discard)
        self.runner.failed.connect(discard)
        self.listen(self.viewer.layers.events.removed, forget)

    def on_press(self, callback: Callable[[object, Any], Iterator[None]]) -> None:
        """Follow each press of a mouse button on the canvas, until the dock closes."""
        callbacks = self.viewer.mouse_drag_callbacks

        def leave() -> None:
            if callback in callbacks:
                callbacks.remove(callback)

        callbacks.append(callback)
        self.closed.connect(leave)

    def later(self, milliseconds: int, action: Callable[[], object]) -> None:
        """Let the window draw first. Nothing is done if the dock closes meanwhile."""
        timer = single_shot(self, milliseconds, action)
        timer.timeout.connect(timer.deleteLater)
        self.closed.connect(timer.stop)
        timer.start()

    def sizeHint(self) -> QSize:
        return QSize(330, 600)

    def event(self, event: QEvent | None) -> bool:
        if event and event.type() == QEvent.Type.ParentChange:
            if isinstance(frame := self.parent(), QDockWidget):
                Tab(frame, self)
            elif frame is None:  # That is how napari closes a dock. It sends no close event.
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
