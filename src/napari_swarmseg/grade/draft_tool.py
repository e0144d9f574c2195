"""The mouse on a draft: a drag moves a handle, and a click traces or picks a line."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from qtpy.QtCore import QObject, Signal

from napari_swarmseg.browsing.stage import HANDLE_PIXELS, Stage
from napari_swarmseg.dock import Dock
from napari_swarmseg.grade.draft import Draft
from napari_swarmseg.mouse import LEFT, RIGHT, is_drag
from swarmseg.geometry import Array


class DraftTool(QObject):
    """Holds the draft and its past. A drag that starts off the handles pans the view."""

    changed = Signal()

    def __init__(self, dock: Dock, stage: Stage) -> None:
        super().__init__(dock)
        self._stage = stage
        self._drafts: list[Draft] = []
        self._clicks: list[Array] = []
        self.tracing: tuple[str, str] | None = None
        """The layer and the part that clicks add points to."""
        self.is_paused = False
        dock.on_press(self._on_press)

    @property
    def draft(self) -> Draft | None:
        """With the line that is being traced."""
        if self.tracing and len(self._clicks) > 1:
            return self._drafts[-1].traced(*self.tracing, np.array(self._clicks))
        return self._drafts[-1] if self._drafts else None

    def begin(self, draft: Draft | None) -> None:
        """None ends the correction."""
        self._drafts, self._clicks, self.tracing = [draft] if draft else [], [], None
        self.redraw()

    def take(self, draft: Draft) -> None:
        self._drafts.append(draft)
        self._clicks, self.tracing = [], None
        self.redraw()

    def trace(self, what: tuple[str, str] | None) -> None:
        """Finish the line that is being traced, and perhaps start another."""
        if len(self._clicks) > 1 and (draft := self.draft):
            self._drafts.append(draft)
        self._clicks, self.tracing = [], what
        self.redraw()

    def undo(self) -> None:
        if self._clicks:
            self._clicks.pop()
        elif len(self._drafts) > 1:
            self._drafts.pop()
        self.redraw()

    def redraw(self, draft: Draft | None = None) -> None:
        draft, view = draft or self.draft, self._stage.view
        handles = draft.handle_points if draft else np.empty((0, 2))
        if view and self._stage.is_on_display:
            self._stage.draw((draft.fit if draft else view.fit).lines)
            self._stage.draw_handles(np.vstack([handles, *self._clicks[:1]]))
        elif not draft:
            self._stage.draw_handles(handles)
        self.changed.emit()

    def _on_press(self, _: object, event: Any) -> Iterator[None]:
        draft, view = self.draft, self._stage.view
        if not (draft and view and self._stage.is_on_display) or self.is_paused or event.modifiers:
            return
        frame = view.overview.box

        def point() -> Array:
            return np.clip(self._stage.point_at(event.position), frame[:2], frame[2:])

        button, pressed_at, has_moved = event.button, np.array(event.pos), False
        reach = HANDLE_PIXELS * self._stage.screen_pixel
        held = draft.handle_near(point(), reach) if button == LEFT and not self.tracing else None
        event.handled = held is not None
        yield
        while event.type == "mouse_move":
            has_moved |= is_drag(event, pressed_at)
            event.handled = held is not None or not has_moved
            if held and has_moved and self.draft is draft:
                self.redraw(draft.dragged(*held, point()))
            yield
        if not has_moved:
            self._on_click(button, point(), reach)
        elif held and self.draft is draft:
            self.take(draft.dragged(*held, point()))

    def _on_click(self, button: int, point: Array, reach: float) -> None:
        if self.tracing and button == RIGHT:
            self.trace(None)
        elif self.tracing and button == LEFT:
            if not self._clicks or np.hypot(*(point - self._clicks[-1])) > reach / 4:
                self._clicks.append(point)
                self.redraw()
        elif button == RIGHT and (draft := self.draft):
            line = draft.line_near(point, reach)
            if line is not None:
                self.take(draft.without(line))
