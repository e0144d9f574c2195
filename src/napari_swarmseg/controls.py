"""The small widgets that drive a runner and report on it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from qtpy.QtCore import QEvent, QObject, Qt
from qtpy.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QSlider,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from napari_swarmseg.runner import Runner
from swarmseg.errors import InputError
from swarmseg.jobs import Progress

STEPS_A_SECOND = (2, 5, 15, 40, 100, None)
"""The speeds on offer. None is full speed."""
MAIN_BUTTON = (
    "QPushButton { font-weight: bold; padding: 6px }"
    "QPushButton:enabled { background: #1668c9; color: white }"
    "QPushButton:enabled:hover { background: #2a7de0 }"
)
_OPENING_WORD = re.compile(
    r"(an?(?! is | has )|another|anthills|both|clustering|each|every|expected|give|it|its|name|not?"
    r"|one|only|pixels|plate|slices|the|there|this|three|training|voxels)"
    r" (?!(\S+ )?\S*\.[A-Za-z])"
)
"""How the core's errors begin, unless with the name of a file or a layer, which keeps its case."""


def button(text: str, tooltip: str, action: Callable[[], object]) -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tooltip)
    made.clicked.connect(lambda: action())
    return made


def row(*widgets: QWidget, stretch: int | None = None) -> QWidget:
    """Widgets side by side. The one at index `stretch` takes the spare width."""
    made = QWidget()
    layout = QHBoxLayout(made)
    layout.setContentsMargins(0, 0, 0, 0)
    for index, widget in enumerate(widgets):
        layout.addWidget(widget, int(index == stretch))
    return made


def stack(
    panel: QWidget,
    *widgets: QWidget,
    stretched: QWidget | None = None,
    spacing: int = -1,
    top: int = 0,
) -> QVBoxLayout:
    """Lay widgets out in a panel, one below the other. `stretched` takes the spare height."""
    layout = QVBoxLayout(panel)
    layout.setContentsMargins(0, top, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget, int(widget is stretched))
    return layout


def mark_as_next_step(made: QPushButton, is_next: bool) -> None:
    """Let a button look like the main one for as long as nothing else can be done."""
    style = MAIN_BUTTON if is_next else ""
    if made.styleSheet() != style:
        made.setStyleSheet(style)


def ignore_wheel(widget: QWidget) -> None:
    """Let the wheel scroll the dock, and not change what passes under the pointer."""
    widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    widget.installEventFilter(_WheelFilter(widget))


def seed_box() -> QSpinBox:
    box = QSpinBox()
    box.setRange(0, 2**31 - 1)
    box.setToolTip("The same image, options and seed give the same result.")
    ignore_wheel(box)
    return box


class _WheelFilter(QObject):
    def eventFilter(self, _: QObject | None, event: QEvent | None) -> bool:
        if event and event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False


class Message(QLabel):
    """Wrapped text that can be copied, and is never read as markup."""

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWordWrap(True)
        # A long file name must not widen the dock.
        policy = self.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        self.setSizePolicy(policy)
        self.setText(text)

    def say(self, text: str) -> None:
        if self.styleSheet():
            self.setStyleSheet("")
        self.setText(text)

    def complain(self, text: str) -> None:
        self.setStyleSheet("border-left: 3px solid #e5484d; border-radius: 0; padding-left: 4px")
        self.setText(text[0].upper() + text[1:] if _OPENING_WORD.match(text) else text)


class Remarks(QPlainTextEdit):
    """A run's remarks, a line each. It starts hidden."""

    def __init__(self, tooltip: str, lines: int) -> None:
        super().__init__()
        self.setReadOnly(True)
        self.setToolTip(tooltip)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing())
        self.hide()


@contextmanager
def reporting(message: Message) -> Iterator[None]:
    """A fault in the input ends the block, and becomes the message."""
    try:
        yield
    except InputError as error:
        message.complain(str(error))


class RunBar(QWidget):
    """The main button, Stop, a progress bar and a message.

    `pausable` adds Pause and Step. With nothing running, Step calls `run(paused=True)`.
    """

    def __init__(
        self, runner: Runner, verb: str, tooltip: str, run: Callable[..., object], pausable: bool
    ) -> None:
        super().__init__()
        self._runner = runner
        self._ready = True
        self._run = run
        self.run = button(verb, tooltip, run)
        self.run.setStyleSheet(MAIN_BUTTON)
        self.pause = button("Pause", "Hold the run, or let it go on.", self._toggle_pause)
        self.step = button("Step", "Take one step and pause.", self._take_step)
        self.stop = button("Stop", "Give up this run.", runner.stop)
        self.progress = QProgressBar()
        self.progress.setTextVisible(False)
        self.progress.setFixedHeight(6)
        self.message = Message()
        self.message.setAlignment(Qt.AlignmentFlag.AlignTop)
        # Room for the usual messages, so that the controls below stay under the pointer.
        self.message.setMinimumHeight(3 * self.fontMetrics().lineSpacing())

        buttons = row(self.run, self.pause, self.step, self.stop, stretch=0)
        stack(self, buttons, self.progress, self.message)
        self.pause.setVisible(pausable)
        self.step.setVisible(pausable)

        runner.changed.connect(self._update)
        runner.progressed.connect(self._show_progress)
        runner.started.connect(self._say_starting)
        runner.stopped.connect(self._say_stopped)
        runner.failed.connect(self.message.complain)
        self._update()

    def set_ready(self, ready: bool) -> None:
        """Whether there is anything to run on."""
        self._ready = ready
        self._update()

    def _update(self) -> None:
        running = self._runner.running
        if running and self.run.hasFocus():
            # Qt would pass the focus on, and a second press of Space would stop the run.
            self.run.clearFocus()
        self.run.setEnabled(self._ready and not running)
        self.step.setEnabled(self._ready or running)
        for control in (self.pause, self.stop):
            control.setEnabled(running)
        self.pause.setText("Resume" if self._runner.paused else "Pause")
        if not running:
            self.progress.setValue(0)

    def _take_step(self) -> None:
        if self._runner.running:
            self._runner.step()
        else:
            self._run(paused=True)

    def _toggle_pause(self) -> None:
        if self._runner.paused:
            self._runner.resume()
        else:
            self._runner.pause()

    def _show_progress(self, progress: Progress) -> None:
        self.progress.setValue(round(100 * progress.fraction))
        self.message.say(f"{progress.stage[:1].upper()}{progress.stage[1:]}…")

    def _say_starting(self) -> None:
        self.message.say("Starting…")

    def _say_stopped(self) -> None:
        self.message.say("Stopped.")


class SpeedControl(QWidget):
    """Slows a runner down for watching, also in mid-run."""

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._runner = runner
        self._reading = QLabel()
        self._reading.setMinimumWidth(self.fontMetrics().horizontalAdvance("100 steps/s "))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, len(STEPS_A_SECOND) - 1)
        self.slider.setPageStep(1)
        ignore_wheel(self.slider)
        self.slider.valueChanged.connect(self._set_speed)
        self.slider.setValue(self.slider.maximum())
        self.setToolTip("Slow the run down to watch it. The result is the same at any speed.")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (QLabel("Speed"), self.slider, self._reading):
            layout.addWidget(widget)

    def _set_speed(self, position: int) -> None:
        rate = STEPS_A_SECOND[position]
        self._reading.setText(f"{rate} steps/s" if rate else "full")
        self._runner.set_step_time(1 / rate if rate else 0.0)
