"""The Localize dock: fit the hippocampus, watch the swarm, and save the result."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from napari.layers import Layer
from napari.viewer import Viewer
from qtpy.QtWidgets import QCheckBox, QFileDialog

from napari_swarmseg.colours import SWATCH, swatch
from napari_swarmseg.controls import SpeedControl, button, row, seed_box
from napari_swarmseg.dialogs import may_replace
from napari_swarmseg.dock import open_dock
from napari_swarmseg.form import Fold
from napari_swarmseg.planes import Plane
from napari_swarmseg.plot import CurvePlot
from napari_swarmseg.section_dock import SectionDock
from napari_swarmseg.section_layers import (
    BOUNDS,
    CENTRE_LINES,
    OUTER,
    PART_COLOURS,
    PARTICLES,
    SWARM,
    SWARM_PARTS,
    show_centre_lines,
    show_swarm,
)
from napari_swarmseg.sources import section_of
from napari_swarmseg.verdicts import verdict_of
from swarmseg.jobs import Job, Progress
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.results import Localization, box_around
from swarmseg.sections.snapshots import FitProgress

if TYPE_CHECKING:
    from swarmseg.images.section import Section

_PART_HELP = {
    PARTICLES: "the model of each particle",
    OUTER: "where the best model expects no cell layer",
    BOUNDS: "the limits of the search",
}


@dataclass(frozen=True)
class Outcome:
    """A finished run."""

    plane: Plane
    section: Section
    localization: Localization
    folder: Path | None = None
    """Where it was last saved."""


class LocalizeDock(SectionDock):
    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "Localize", "find the hippocampus")
        self._outcomes: dict[Layer, Outcome] = {}
        self._fitting: Plane | None = None
        self._fitness = _FitnessLog()
        self._folder = ""

        self.zoom = button("Zoom to result", "Fill the canvas with the hippocampus.", self._zoom)
        self.save = button("Save…", "Write the result into a folder.", self._ask_for_folder)
        self.grade = button("Grade…", "Save the result, then grade or correct it.", self._grade)
        self.plot = CurvePlot("iteration", "The swarm's fitness appears here")
        self.plot.setToolTip("The best fitness at each iteration of the latest stage.")
        self.speed = SpeedControl(self.runner)
        self.parts = {part: QCheckBox(part) for part in SWARM_PARTS}
        for part, box in self.parts.items():
            box.setToolTip(f"During a run, show {_PART_HELP[part]}.")
            box.setIconSize(SWATCH)
            box.setIcon(swatch(PART_COLOURS[part], dashed=part == BOUNDS))
        self.seed = seed_box()
        self.form.add_row("Seed", self.seed)
        self.options = Fold("Options", self.form, "The method, and what you know of the section.")
        for widget in (
            row(self.zoom, self.save, self.grade),
            self.given_row,
            self.plot,
            self.speed,
            row(*self.parts.values()),
            self.options,
        ):
            self.column.addWidget(widget)
        self.column.addStretch()

        self.runner.changed.connect(self._update_buttons)
        self.follow_runs(self._draw, self._discard_unfinished, self._forget_removed)
        self.refresh()

    @property
    def outcome(self) -> Outcome | None:
        """The result for the chosen image."""
        return self._outcomes.get(self.request.layer)

    def start(self, plane: Plane, parameters: LocateParameters) -> None:
        self.runner.stop()
        self.subject, self._fitting, self._fitness = plane.layer, plane, _FitnessLog()
        self._outcomes.pop(plane.layer, None)
        self.overlays.clear(plane.layer, CENTRE_LINES)
        self.plot.show_curves({})
        job = _locating(plane, section_of(plane), parameters, self.seed.value())
        self.runner.start(job, self._finish, record=self._fitness.add)

    def introduce(self) -> None:
        super().introduce()
        self.plot.show_curves({})
        if self.outcome and not self.runner.running:
            self.bar.message.say(verdict_of(self.outcome.localization))
        self._update_buttons()

    def save_to(self, folder: Path, *, then_grade: bool = False) -> None:
        outcome = self.outcome
        assert outcome
        self._folder = str(folder)
        self.subject = None  # A save goes through even if its image is removed.
        verdict, layer = verdict_of(outcome.localization), outcome.plane.layer

        def finish(name: str | None) -> None:
            if name is None:
                if self._may_replace_reviewed():
                    self.runner.start(_saving(outcome, folder, replace_reviewed=True), finish)
                else:
                    self.bar.message.say(f"{verdict}\nNot saved: the earlier result is kept.")
                return
            self.bar.message.say(f"{verdict}\nSaved {name}.geojson and its overlay in {folder}")
            if layer in self._outcomes:
                self._outcomes[layer] = replace(outcome, folder=folder)
            if then_grade:
                open_dock(self.viewer, "Grade").open_study(folder, name, outcome.section)

        self.runner.start(_saving(outcome, folder, replace_reviewed=False), finish)

    def _may_replace_reviewed(self) -> bool:
        question = (
            "This folder has another result for this image, which was graded or corrected. "
            "Replace it?\n\nIt stays in the study's history, but its grades no longer count."
        )
        return may_replace(self, question)

    def _grade(self) -> None:
        assert self.outcome
        if self.outcome.folder:
            self.save_to(self.outcome.folder, then_grade=True)
        else:
            self._ask_for_folder(then_grade=True)

    def _draw(self, snapshot: Progress) -> None:
        if self._fitting is None:
            return
        if isinstance(snapshot, FitProgress):
            parts = [part for part, box in self.parts.items() if box.isChecked()]
            show_swarm(self.overlays, self._fitting, snapshot.view(), parts)
            self.plot.show_curves(self._fitness.curves)
        elif self.overlays.find(self._fitting.layer, CENTRE_LINES) is None:
            # Adding a layer is slow. Do it while the job works, and not when its result is due.
            show_centre_lines(self.overlays, self._fitting, ())

    def _finish(self, outcome: Outcome) -> None:
        self._fitting = None
        self._outcomes[outcome.plane.layer] = outcome
        self.overlays.clear(outcome.plane.layer, SWARM)
        show_centre_lines(self.overlays, outcome.plane, outcome.localization.lines)
        # The user may have chosen another image meanwhile, and the message is about this one.
        self.request.choose(outcome.plane.layer)
        self.introduce()
        self.plot.show_curves(self._fitness.curves)

    def _discard_unfinished(self) -> None:
        """A model in mid-flight must not be taken for a result."""
        if self._fitting:
            self.overlays.clear(self._fitting.layer, CENTRE_LINES, SWARM)
            self._fitting = None

    def _forget_removed(self) -> None:
        for layer in set(self._outcomes) - set(self.viewer.layers):
            del self._outcomes[layer]

    def _update_buttons(self) -> None:
        outcome = None if self.runner.running else self.outcome
        self.save.setEnabled(outcome is not None)
        self.grade.setEnabled(outcome is not None)
        self.zoom.setEnabled(bool(outcome and outcome.localization.lines))

    def _zoom(self) -> None:
        assert self.outcome
        box = box_around(self.outcome.localization.lines)
        self.outcome.plane.zoom_to(box.grown(0.2 * max(box.width, box.height)))

    def _ask_for_folder(self, *, then_grade: bool = False) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Save into a folder", self._folder):
            self.save_to(Path(folder), then_grade=then_grade)


class _FitnessLog:
    """The fitness at each iteration of the latest stage: those of two stages do not compare."""

    def __init__(self) -> None:
        self._latest: tuple[str, list[float]] = "", []

    def add(self, snapshot: Progress) -> None:
        if isinstance(snapshot, FitProgress):
            if snapshot.stage != self._latest[0]:
                self._latest = snapshot.stage, []
            self._latest[1].append(snapshot.fitness)

    @property
    def curves(self) -> dict[str, list[tuple[int, float]]]:
        stage, values = self._latest
        return {f"Fitness: {stage}": list(enumerate(values[:], 1))}


def _locating(
    plane: Plane, open_section: Callable[[], Section], parameters: LocateParameters, seed: int
) -> Job[Outcome]:
    from swarmseg.sections.pipeline import locate_job

    section = open_section()
    return Outcome(plane, section, (yield from locate_job(section, parameters, seed=seed)))


def _saving(outcome: Outcome, folder: Path, *, replace_reviewed: bool) -> Job[str | None]:
    """The name that the result is filed under, or None if a reviewed one is in the way."""
    yield Progress("Saving", 0.5)
    from swarmseg.study.folder import ReviewedError, Study
    from swarmseg.study.names import RECORD_SUFFIX
    from swarmseg.study.saving import save

    try:
        record = save(
            outcome.localization, outcome.section, folder, replace_reviewed=replace_reviewed
        )
    except ReviewedError:
        return None
    return record.relative_to(Study(folder).folder).as_posix().removesuffix(RECORD_SUFFIX)
