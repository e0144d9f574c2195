"""The controls for correcting a fit. Nothing is written until Save."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import (
    QApplication,
    QGridLayout,
    QLabel,
    QMessageBox,
    QPushButton,
    QSpinBox,
    QWidget,
)

from napari_swarmseg.browsing.views import View, Viewfinder
from napari_swarmseg.controls import (
    MAIN_BUTTON,
    Message,
    button,
    ignore_wheel,
    reporting,
    row,
    stack,
)
from napari_swarmseg.dock import Dock
from napari_swarmseg.editors import AUTO, Choice
from napari_swarmseg.grade.desk import Desk
from napari_swarmseg.grade.draft import AUTOMATIC, Draft
from napari_swarmseg.grade.draft_tool import DraftTool
from napari_swarmseg.keys import UNDO, WHOLE
from napari_swarmseg.region_tool import RegionTool
from napari_swarmseg.waiting import wait_for
from swarmseg.errors import InputError
from swarmseg.geometry import Box
from swarmseg.jobs import Job, Progress, as_one_stage
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.results import Fit, Localization
from swarmseg.sections.sides import with_other_hemisphere
from swarmseg.study.entries import Entry

_HOW_TO_EDIT = "Drag a point to move its line. Right-click a line to delete it."
_HOW_TO_BEGIN = "Trace the lines, or draw a region and press Run again."
_HOW_TO_TRACE = "Click along the middle of the layer. Right-click to finish."
_HOW_TO_DRAW = f"Drag a rectangle around what to fit. {WHOLE} shows the whole section."
_Answer = QMessageBox.StandardButton


class CorrectionPanel(QWidget):
    changed = Signal()

    def __init__(self, dock: Dock, desk: Desk, message: Message) -> None:
        super().__init__()
        self._runner, self._desk, self._message = dock.runner, desk, message
        self.view: View | None = None
        """What is being corrected."""
        self._region: Box | None = None
        self.tool = DraftTool(dock, desk.stage)
        self.region_tool = RegionTool(self)

        self.hint = Message()
        self.hint.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.traces: dict[str, QPushButton] = {}
        self._trace_buttons = QGridLayout()
        self.part = Choice(("dorsal", "ventral", "whole"))
        self.part.setToolTip("Which part the traced line belongs to.")
        self.part.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.plate = QSpinBox()
        limits = LocateParameters.model_json_schema()["properties"]["plate"]["anyOf"][0]
        self.plate.setRange(0, limits["maximum"])
        self.plate.setSpecialValueText(AUTO)
        self.plate.setToolTip("The atlas plate that Run again fits. With auto, all compete.")
        ignore_wheel(self.plate)
        self.draw = button("Draw region", "Search only here. A click clears it.", self._arm)
        self.again = button("Run again", "Fit with this plate and region.", self._run_again)
        self.absent = button("No hippocampus", "Confirm that this section has none.", self._empty)
        self.automatic = button("Back to automatic", "Drop every correction.", self._revert)
        self.save = button("Save correction", "The automatic result is kept too.", self._save)
        self.save.setStyleSheet(MAIN_BUTTON)
        self.undo = button(f"Undo ({UNDO})", "Take the latest change back.", self.tool.undo)
        self.cancel = button("Cancel", "Leave the fit as it was.", self._cancel)
        self.draw.setCheckable(True)
        traces = QWidget()
        traces.setLayout(self._trace_buttons)
        self._trace_buttons.setContentsMargins(0, 0, 0, 0)
        stack(
            self,
            self.hint,
            row(traces, self.part, stretch=0),
            row(QLabel("Plate"), self.plate, self.draw, self.again),
            row(self.absent, self.automatic),
            row(self.save, self.undo, self.cancel, stretch=0),
        )

        self.tool.changed.connect(self._update)
        self._runner.changed.connect(self._update)
        desk.changed.connect(self._update)
        self.region_tool.dragged.connect(self._show_region)
        self.region_tool.drawn.connect(self._take_region)

    @property
    def is_unsaved(self) -> bool:
        return bool(self.tool.draft and self.tool.draft.changes)

    def begin(self, view: View) -> None:
        self.view = view
        self._offer(view.localization, view.fit)
        self.plate.setValue(0)
        self._desk.stage.select()
        self._desk.stage.show_lines(True)
        atlas = view.localization.atlas
        # The plane decides whether traced lines get sides.
        plane = view.fit.plane or (atlas.plane if atlas else None)
        self.tool.begin(Draft.of(replace(view.fit, plane=plane)))
        self.changed.emit()

    def _offer(self, localization: Localization, fit: Fit) -> None:
        """A button for each curve of the atlas that the result was fitted with."""
        for toggle in self.traces.values():
            toggle.hide()
            toggle.deleteLater()
        self.traces = {}
        for index, layer in enumerate(localization.layers):
            text = f"Trace {layer[:12].replace('&', '&&')}"
            toggle = self.traces[layer] = button(
                text, "Add a missed layer.", partial(self._trace, layer)
            )
            toggle.setCheckable(True)
            toggle.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self._trace_buttons.addWidget(toggle, *divmod(index, 2))
        atlas = localization.atlas
        self.absent.setText("Not there" if atlas else "No hippocampus")
        usual = atlas.plates[0].curves[0].part if atlas else "dorsal"
        self.part.show_entry(fit.lines[0].part if fit.lines else usual)

    def resume(self) -> None:
        """Draw the draft again, now that the canvas is back."""
        self.tool.redraw()
        self._desk.stage.draw_region(self._region)

    def suspend(self) -> None:
        self.draw.setChecked(False)
        self.region_tool.disarm()
        self._update()

    def finish(self, *, ask: bool = False, can_stay: bool = True) -> bool:
        """End the correction. False if the user would rather go on, or saving it failed."""
        while ask and self.is_unsaved and not self._desk.is_busy:  # If busy, it is being saved.
            answers = _Answer.Save | _Answer.Discard
            answers |= _Answer.Cancel if can_stay else answers
            window = QApplication.activeWindow()  # A closed dock has left its own.
            question = "The correction has not been saved."
            answer = QMessageBox.question(window, "Grade", question, answers, _Answer.Save)
            if answer == _Answer.Cancel:
                return False
            if answer == _Answer.Discard or self._save_now():
                break
        if self.view:
            self._runner.stop()
            self.view = None
            self._take_region(None)
            self.tool.begin(None)
            self.changed.emit()
        return True

    def _cancel(self) -> None:
        self.finish()
        self._message.say("")

    def _writing(self) -> Callable[[], Entry]:
        draft, view, sitting, finder = self.tool.draft, self.view, self._desk.sitting, self._finder
        assert draft
        assert view
        assert sitting
        fit = None if draft.how == AUTOMATIC else draft.fit
        by = sitting.selection.grader
        return lambda: sitting.study.correct(
            view.entry, fit, by, draft.how, finder.image(view.localization)
        )

    def _save(self) -> None:
        if not self._desk.is_busy:
            self.tool.trace(None)
            self._desk.do(self._writing(), self._on_saved, "The correction was not saved")

    def _save_now(self) -> bool:
        try:
            entry = wait_for(self._writing())
        except (InputError, OSError) as error:
            QMessageBox.warning(
                QApplication.activeWindow(), "Grade", f"The correction was not saved: {error}"
            )
            return False
        self._on_saved(entry)
        return True

    def _on_saved(self, entry: Entry) -> None:
        assert self._desk.sitting
        self._desk.sitting.renew(entry)
        self._desk.read_again()
        self.finish()
        self._message.say("Saved. You can grade these lines, or skip them.")

    @property
    def _finder(self) -> Viewfinder:
        assert self._desk.prefetcher
        return self._desk.prefetcher.finder

    def _trace(self, layer: str) -> None:
        is_wanted = self.traces[layer].isChecked()
        self.suspend()
        self.tool.trace((layer, self.part.entry()) if is_wanted else None)

    def _empty(self) -> None:
        assert self.tool.draft
        self.tool.take(self.tool.draft.emptied())

    def _revert(self) -> None:
        assert self.view
        self.tool.take(Draft.of(self.view.fit.automatic, AUTOMATIC))

    def _arm(self) -> None:
        self.region_tool.disarm()
        if self.draw.isChecked() and self._desk.stage.is_on_display:
            self.region_tool.arm(self._desk.stage.plane)
        self.tool.trace(None)

    def _show_region(self, box: Box) -> None:
        self._desk.stage.draw_region(self._desk.stage.box_of(box))

    def _take_region(self, box: Box | None) -> None:
        self._region = box and self._desk.stage.box_of(box)
        self._desk.stage.draw_region(self._region)
        self.suspend()

    def _run_again(self) -> None:
        assert self.view
        self.plate.interpretText()
        self.tool.trace(None)
        with reporting(self._message):
            given = {"plate": self.plate.value() or None, "region": self._region}
            parameters, automatic = self.view.localization.parameters, self.view.fit.automatic
            # A batch's plane may be the very thing that was wrong about this section.
            is_doubted = given["plate"] or (automatic.plane and not automatic.lines)
            parameters = parameters.changed(
                **given, plane="auto" if is_doubted else parameters.plane
            )
            how = " and ".join(name for name, value in given.items() if value)
            take = partial(self._take_fit, f"run again with a given {how}" if how else "run again")
            self._runner.start(_refitting(self._finder, self.view, parameters), take)

    def _take_fit(self, how: str, fit: Fit) -> None:
        if fit.lines:
            if self._region and self.tool.draft:
                fit = with_other_hemisphere(fit, self.tool.draft.fit, self._region)
            self.tool.take(Draft.of(fit, how))
            self._zoom_to(fit)
            self._message.say("Check the new lines, then save them.")
        else:
            self._message.complain("Nothing was found. Try another plate or region, or trace it.")

    def _zoom_to(self, fit: Fit) -> None:
        from swarmseg.study.overlay import surroundings

        if self._desk.stage.is_on_display:
            self._desk.stage.zoom_to(surroundings(fit))

    def _update(self) -> None:
        tracing, is_drawing = self.tool.tracing, self.draw.isChecked()
        is_waiting = self._runner.running or self._desk.is_busy
        self.tool.is_paused = is_drawing or is_waiting
        self.setEnabled(not is_waiting)
        self.save.setEnabled(self.is_unsaved)
        self.cancel.setText("Discard" if self.is_unsaved else "Cancel")
        for layer, toggle in self.traces.items():
            toggle.setChecked(tracing is not None and tracing[0] == layer)
        at_rest = _HOW_TO_EDIT if self.tool.draft and self.tool.draft.fit.lines else _HOW_TO_BEGIN
        self.hint.say(_HOW_TO_DRAW if is_drawing else _HOW_TO_TRACE if tracing else at_rest)


def _refitting(finder: Viewfinder, view: View, parameters: LocateParameters) -> Job[Fit]:
    yield Progress("Fitting", 0.0)
    from swarmseg.sections.pipeline import refit_job

    section, seed = finder.image(view.localization), view.localization.seed
    job = refit_job(section, view.entry.section, parameters, seed, view.localization.atlas)
    # The stages' names would tell a blind grader the method.
    return (yield from as_one_stage("Fitting", job))
