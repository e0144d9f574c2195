"""Click along a structure in each section, and keep the tracings."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from napari.layers import Image
from qtpy.QtCore import QStandardPaths
from qtpy.QtWidgets import QFileDialog, QLabel, QLineEdit, QListWidget, QWidget

from napari_swarmseg.controls import button, row, stack
from napari_swarmseg.dialogs import ask_where_to_save
from napari_swarmseg.mouse import LEFT, RIGHT, is_drag
from napari_swarmseg.planes import Plane
from napari_swarmseg.section_dock import SectionDock
from napari_swarmseg.sources import Origin, image_of, image_title
from napari_swarmseg.template.sketchbook import Sketchbook
from swarmseg.atlas.tracings import Tracing
from swarmseg.atlas.trained import checked_curve_name
from swarmseg.geometry import Array, Box, curve_through
from swarmseg.jobs import Job, Progress
from swarmseg.study.colours import colour_of

TRACINGS = "Tracings"

_MARK_SHARE = 0.003
_FILES = "GeoJSON (*.geojson *.json)"
_HOW = "Click along the middle of the band, from end to end. Right-click to finish a line."


def label_of(plane: Plane) -> str:
    """A file goes with its folder, since each animal's sections may be numbered alike."""
    if (origin := Origin.of(plane.layer)) and (path := origin.section.source.path):
        return f"{path.parent.name}/{path.name}"
    return image_title(plane.layer) + plane.suffix


def autosave_folder() -> Path:
    place = QStandardPaths.StandardLocation.GenericDataLocation
    return Path(QStandardPaths.writableLocation(place)) / "swarmseg" / "tracings"


class TracingPanel(QWidget):
    """Each change is written to a file of this sitting's own, so that no click is lost."""

    def __init__(self, dock: SectionDock) -> None:
        super().__init__()
        self._dock, self._message = dock, dock.bar.message
        self.book = Sketchbook()
        self.planes: dict[str, Plane] = {}
        """The open images that tracings lie on."""
        self._left_out: Collection[str] = ()
        self.autosave = autosave_folder() / f"{datetime.now():%Y-%m-%d %H%M%S%f}.geojson"

        self.name = QLineEdit("band")
        self.name.setToolTip("The name of the curve to trace. Give each of several its own.")
        self.trace = button("Trace", f"{_HOW} A drag pans.", self._toggle)
        self.trace.setCheckable(True)
        self.list = QListWidget()
        self.list.setToolTip("The tracings. It takes 5 or more; each hemisphere counts.")
        self.list.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        self.undo = button("Undo", "Take back the latest click, deletion or loading.", self._undo)
        self.delete = button("Delete", "Delete the selected tracing.", self._delete)
        self.save = button("Save…", "Write the tracings into a GeoJSON file.", self._ask_to_save)
        self.load = button(
            "Load…", "Add saved or autosaved tracings, or QuPath's.", self._ask_for_files
        )
        self.study = button(
            "Study…", "Add a study's corrected and Perfect fits.", self._ask_for_study
        )
        stack(
            self,
            row(QLabel("Curve"), self.name, self.trace, self.undo, stretch=1),
            self.list,
            row(self.delete, self.save, self.load, self.study),
            spacing=3,
        )

        dock.on_press(self._on_press)
        self.list.currentRowChanged.connect(lambda index: self.delete.setEnabled(index >= 0))

    def click(self, plane: Plane, point: Array) -> None:
        """Add a point to the open line on this image, or start a line."""
        if not plane.box.contains(point):
            return
        origin = Origin.of(plane.layer)
        given = self._dock.form.checked(self._dock.request.entries).pixel_size
        size = given or (origin.section.pixel_size if origin else plane.pixel_size)
        self.book.click(label_of(plane), checked_curve_name(self.name.text()), point, size)
        self._changed()

    def add_from(self, paths: list[Path]) -> None:
        def finish(tracings: list[Tracing]) -> None:
            self.book.add(tracings)
            self._message.say(f"Added {len(tracings)} tracings.")
            self._changed()

        self._dock.subject = None
        self._dock.runner.start(_reading(paths), finish)

    def take_training(self, tracings: list[Tracing], left_out: Collection[str]) -> None:
        """Keep what training has read from the images, which may be closed later."""
        self._left_out = left_out
        book = self.book.tracings
        for each in tracings:
            if each.label in book:
                book[each.label] = replace(book[each.label], outline=each.outline, shade=each.shade)
        self._changed()

    def save_to(self, path: Path) -> bool:
        from swarmseg.study.tracings import write_tracings

        try:
            write_tracings(self.book.finished, path)
        except OSError as error:
            self._message.complain(f"The tracings were not saved in {path}: {error.strerror}")
            return False
        return True

    def show_tracings(self) -> None:
        """List them, and draw those of the chosen image."""
        dock, tracings = self._dock, self.book.tracings
        self.list.clear()
        for label, each in tracings.items():
            own = {label, f"{label} (left)", f"{label} (right)"}
            mark = "" if own.isdisjoint(self._left_out) else "Left out: "
            self.list.addItem(f"{mark}{label}: {', '.join(each.names)}")
        self.undo.setEnabled(self.book.can_undo)
        self.save.setEnabled(bool(tracings))
        self.delete.setEnabled(False)
        self.trace.setEnabled(dock.request.layer is not None)
        self.planes = {k: p for k, p in self.planes.items() if p.layer in dock.viewer.layers}
        if dock.request.layer is not None:
            dock.with_plane(lambda plane: self.planes.update({label_of(plane): plane}))
        for layer in {plane.layer for plane in self.planes.values()}:
            dock.overlays.clear(layer, TRACINGS)
        for label, plane in self.planes.items():
            is_chosen = plane.layer is dock.request.layer
            if (
                label in tracings
                and is_chosen
                and plane == Plane.on_display(dock.viewer, plane.layer)
            ):
                self._draw(plane, tracings[label])
                self.list.setCurrentRow(list(tracings).index(label))

    def uncover_image(self) -> None:
        """Clicks go to the chosen image, so that must be the one that the user sees."""
        if self._dock.request.layer is None:
            return
        chosen = image_of(self._dock.request.layer)
        images = [layer for layer in self._dock.viewer.layers if isinstance(layer, Image)]
        is_hidden = not any(layer.visible for layer in images if image_of(layer) is chosen)
        for layer in images:
            layer.visible = image_of(layer) is chosen and (layer.visible or is_hidden)

    def _draw(self, plane: Plane, tracing: Tracing) -> None:
        reach = _MARK_SHARE * max(plane.box.width, plane.box.height)
        mark = Box(0, 0, 0, 0).grown(reach).ring
        lines: list[Array] = []
        colours: list[str] = []
        for name, points, _ in tracing.strokes:
            own = [point + mark for point in points] + (
                [curve_through(points)] if len(points) > 1 else []
            )
            lines, colours = lines + own, colours + [colour_of(name)] * len(own)
        self._dock.overlays.draw_lines(plane, TRACINGS, lines, colours, width=1.5)

    def _changed(self) -> None:
        self.show_tracings()
        if self.book.finished:
            self.save_to(self.autosave)

    def _on_press(self, _: object, event: Any) -> Iterator[None]:
        # A dock behind another tab must leave the mouse to that one.
        if not self.trace.isChecked() or self.visibleRegion().isEmpty() or event.modifiers:
            return
        pressed, start, position = event.button, np.array(event.pos), event.position
        has_moved = False
        yield
        while event.type == "mouse_move":
            has_moved |= is_drag(event, start)
            yield
        if pressed == RIGHT:
            self.book.open = None
        elif pressed == LEFT and not has_moved and self._dock.request.layer is not None:
            self._dock.with_plane(lambda plane: self.click(plane, plane.from_world(position)))

    def _toggle(self) -> None:
        self.book.open = None
        self._message.say(_HOW if self.trace.isChecked() else "")
        if self.trace.isChecked():
            self.uncover_image()

    def _undo(self) -> None:
        self.book.undo()
        self._changed()

    def _delete(self) -> None:
        self.book.delete(list(self.book.tracings)[self.list.currentRow()])
        self._changed()

    def _ask_to_save(self) -> None:
        path = ask_where_to_save(self, "Save the tracings", "tracings.geojson", _FILES)
        if path and self.save_to(path):
            self._message.say(f"Saved the tracings in {path}")

    def _ask_for_files(self) -> None:
        start = str(autosave_folder())
        if paths := QFileDialog.getOpenFileNames(self, "Load tracings", start, _FILES)[0]:
            self.add_from(list(map(Path, paths)))

    def _ask_for_study(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a study"):
            self.add_from([Path(folder)])


def _reading(paths: list[Path]) -> Job[list[Tracing]]:
    yield Progress("Reading", 0.0)
    from swarmseg.study.training import tracings_job

    tracings: list[Tracing] = []
    for path in paths:
        tracings += yield from tracings_job(path)
    return tracings
