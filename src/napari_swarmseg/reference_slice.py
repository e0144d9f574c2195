"""The Reference slice dock: rank the atlas plates, and choose a plate or a region."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from napari.viewer import Viewer
from qtpy.QtWidgets import QPushButton

from napari_swarmseg.controls import button, row
from napari_swarmseg.dock import open_dock
from napari_swarmseg.editors import Choice
from napari_swarmseg.form import Fold
from napari_swarmseg.planes import Plane
from napari_swarmseg.plate_table import PlateTable
from napari_swarmseg.region_tool import RegionTool
from napari_swarmseg.section_dock import SectionDock
from napari_swarmseg.section_layers import PLATE, show_match, show_region
from napari_swarmseg.sources import section_of
from swarmseg.geometry import Box
from swarmseg.jobs import Job
from swarmseg.sections.parameters import LocateParameters
from swarmseg.sections.results import PlateMatch, Ranking

if TYPE_CHECKING:
    from swarmseg.images.section import Section

_FIELDS = ("plane", "pixel_size", "channel", "polarity", "plate", "region", "atlas")
_REGION_DRAWN = "Press Localize to search this region."


class ReferenceSliceDock(SectionDock):
    """A ranking pins no plate, since the fit ranks them better. Only the user's choice does."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(
            napari_viewer, "Rank plates", "compare the section with each atlas plate", _FIELDS
        )
        self._plane: Plane | None = None
        self._overlaid: PlateMatch | None = None
        self.rankings: tuple[Ranking, ...] = ()
        self._ranked_atlas = self._atlas_in_request()

        self.section = Choice(())
        self.section.setToolTip("The sections on this slide, in reading order.")
        self.section.activated.connect(self._list_plates)
        self.table = PlateTable()
        self.table.chosen.connect(self._choose)
        self.draw = QPushButton("Draw region")
        self.draw.setToolTip("Drag a rectangle around the hippocampus.")
        self.draw.setCheckable(True)
        self.draw.toggled.connect(self._toggle_drawing)
        self.localize = button("Localize ▸", "Run Localize with these choices.", self._hand_over)
        self._tool = RegionTool(self)
        self._tool.dragged.connect(self._preview_region)
        self._tool.drawn.connect(self._take_region)
        # Above the table, the line of options would move the rows when one is clicked.
        self.column.addWidget(self.section)
        self.column.addWidget(self.table, 1)
        self.column.addWidget(self.given_row)
        self.column.addWidget(row(self.draw, self.localize))
        self.column.addWidget(Fold("Options", self.form, "What you know of the section."))

        self.request.edited.connect(self._drop_other_planes_ranking)
        self.request.edited.connect(self._show_choice)
        self.reset.clicked.connect(self._forget_region)
        self.closed.connect(self._leave)
        self.refresh()

    def start(self, plane: Plane, parameters: LocateParameters) -> None:
        self.subject, self._ranked_atlas = plane.layer, self._atlas_in_request()
        job = _ranking(section_of(plane), parameters.changed(plate=None))
        self.runner.start(job, lambda rankings: self._finish(plane, rankings))

    def introduce(self) -> None:
        super().introduce()
        self.draw.setChecked(False)
        for control in (self.draw, self.localize):
            control.setEnabled(self.request.layer is not None)
        if self._plane:
            self.overlays.clear(self._plane.layer, PLATE)
        self._show_rankings(None, ())

    def _finish(self, plane: Plane, rankings: tuple[Ranking, ...]) -> None:
        self.request.choose(plane.layer)
        self._show_rankings(plane, rankings)
        if not self.table.matches:
            self.bar.message.say("No section was found in this image.")

    def _show_rankings(self, plane: Plane | None, rankings: tuple[Ranking, ...]) -> None:
        self._plane, self.rankings = plane, rankings
        self.section.offer(f"Section {n + 1} of {len(rankings)}" for n in range(len(rankings)))
        self.section.setVisible(len(rankings) > 1)
        self._list_plates()

    def _list_plates(self) -> None:
        ranking = self.rankings[self.section.currentIndex()] if self.rankings else None
        self.table.show_matches(ranking.matches if ranking else ())
        self._show_choice()
        if ranking and ranking.matches:
            plates = f"{ranking.plane or 'your'} plates".capitalize()
            self.bar.message.say(
                f"{plates}, best first. Click one to fit only that, or let all compete in Localize."
            )

    def _drop_other_planes_ranking(self) -> None:
        """Its plates would go on being offered, and a click on one would settle the plane."""
        if self.rankings and self._atlas_in_request() != self._ranked_atlas:
            self.introduce()

    def _atlas_in_request(self) -> tuple[object, object]:
        entries = self.request.entries
        return entries.get("plane", "auto"), entries.get("atlas")

    def _choose(self, match: PlateMatch) -> None:
        self.request.enter("plate", match.plate.number)
        if len(self.rankings) > 1:
            # A plate alone would be forced on every section of the slide.
            self.request.enter("region", _region_of(match))

    def _is_chosen(self, match: PlateMatch) -> bool:
        plate, region = map(self.request.entries.get, ("plate", "region"))
        for_this_section = len(self.rankings) == 1 or region in (None, _region_of(match))
        return for_this_section and str(plate) == str(match.plate.number)

    def _show_choice(self) -> None:
        """Overlay the plate that was clicked or typed, or else the best one."""
        if self._plane and self.table.matches:
            chosen = next(filter(self._is_chosen, self.table.matches), None)
            self.table.mark(chosen)
            if (match := chosen or self.table.matches[0]) is not self._overlaid:
                self._overlaid = match
                show_match(self.overlays, self._plane, match)

    def _toggle_drawing(self, drawing: bool) -> None:
        if drawing:
            self.bar.message.say("Drag a rectangle around the hippocampus.")
            self.with_plane(self._tool.arm)
        else:
            self._tool.disarm()

    def _preview_region(self, box: Box) -> None:
        self.with_plane(lambda plane: show_region(self.overlays, plane, box))

    def _take_region(self, box: Box | None) -> None:
        self.request.enter("region", tuple(box) if box else self.request.entries.get("region"))
        if box:
            self.draw.setChecked(False)
            self.bar.message.say(_REGION_DRAWN)

    def _forget_region(self) -> None:
        if self.bar.message.text() == _REGION_DRAWN:
            super().introduce()

    def _hand_over(self) -> None:
        self.draw.setChecked(False)
        if self._plane:
            self.overlays.clear(self._plane.layer, PLATE)
        open_dock(self.viewer, "Localize").bar.run.click()

    def _leave(self) -> None:
        self._tool.disarm()
        self.request.edited.disconnect(self._drop_other_planes_ranking)
        self.request.edited.disconnect(self._show_choice)


def _region_of(match: PlateMatch) -> tuple[int, ...]:
    return tuple(map(round, match.roi))


def _ranking(
    open_section: Callable[[], Section], parameters: LocateParameters
) -> Job[tuple[Ranking, ...]]:
    from swarmseg.sections.pipeline import ranking_job

    return (yield from ranking_job(open_section(), parameters))
