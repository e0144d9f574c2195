"""Plots of the whole study, and the sheet that names its animals."""

from pathlib import Path

from qtpy.QtWidgets import QFileDialog, QWidget

from napari_swarmseg.controls import Message, button, row, stack
from napari_swarmseg.measure import work
from napari_swarmseg.measure.bench import Bench
from napari_swarmseg.measure.survey import BY_ANIMAL, BY_GROUP, BY_SUBFIELD, QUANTITIES
from napari_swarmseg.measure.widgets import LastingChoice
from napari_swarmseg.plot import DotPlot


class StudyPanel(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self.stain, self.quantity = LastingChoice(()), LastingChoice(QUANTITIES)
        self.arrangement = LastingChoice([BY_SUBFIELD])
        self.stain.setToolTip("The gene, the channel and its unit.")
        self.quantity.setToolTip("What to plot. Sizes leave out layers that the frame cuts.")
        self.arrangement.setToolTip("What a dot stands for. Animals and groups need a sheet.")
        self.plot = DotPlot("Nothing to plot", height=170)
        self.plot.setToolTip("A dot for each section or animal, and a bar at their mean.")
        self.left_out, self.sheet_name = Message(), Message()
        self.sheet_name.setWordWrap(False)
        self.sheet = button(
            "Sheet…", "A CSV table with the columns file, animal, group and gene.", self._ask
        )
        self.forget = button("Forget", "Go on without a sheet.", lambda: self.use_sheet(None))
        stack(
            self,
            row(self.sheet, self.sheet_name, self.forget, stretch=1),
            row(self.stain, self.quantity),
            self.arrangement,
            self.plot,
            self.left_out,
            spacing=3,
            top=4,
        ).addStretch()
        for choice in (self.stain, self.quantity, self.arrangement):
            choice.edited.connect(self._redraw)
        for signal in (bench.opened, bench.surveyed):
            signal.connect(self._refresh)

    def use_sheet(self, sheet: Path | None) -> None:
        self._bench.settle(work.choose_sheet, sheet)

    def _ask(self) -> None:
        assert self._bench.study
        start, kinds = str(self._bench.study.folder), "Tables (*.csv *.tsv *.txt);;All files (*)"
        if path := QFileDialog.getOpenFileName(self, "Choose the sheet", start, kinds)[0]:
            self.use_sheet(Path(path))

    def _refresh(self) -> None:
        survey, settings = self._bench.survey, self._bench.settings
        sheet = settings.sheet if settings else None
        self.sheet_name.say(sheet.name if sheet else "none")
        self.forget.setVisible(sheet is not None)
        stains = survey.stains if survey else {}
        has_animals = any(rows.animals for rows in stains.values())
        self.stain.offer(list(stains))
        if survey:
            self.arrangement.offer([BY_SUBFIELD, *[BY_ANIMAL, BY_GROUP] * has_animals])
        self.left_out.say(f"Left out: {survey.left_out}." if survey and survey.left_out else "")
        self._redraw()

    def _redraw(self) -> None:
        survey, stain = self._bench.survey, self.stain.entry()
        chosen = stain, self.quantity.entry(), self.arrangement.entry()
        self.plot.show_dots(survey.dots(*chosen) if survey and stain else {})
