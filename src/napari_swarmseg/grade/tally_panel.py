"""The running tally: the paper's table 3, and how well the graders agree."""

from html import escape

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QWidget

from napari_swarmseg.controls import Message
from napari_swarmseg.errands import Errands
from napari_swarmseg.form import Fold
from napari_swarmseg.grade.sitting import Sitting
from swarmseg.study.tally import HOW_SETTLED, Agreement, Table, Tally


class TallyPanel(Fold):
    """It is counted only while it is unfolded."""

    def __init__(self, parent: QWidget) -> None:
        self.text = Message()
        self.text.setTextFormat(Qt.TextFormat.RichText)
        super().__init__("Tally", self.text, HOW_SETTLED)
        self._errands = Errands(parent)
        self._sitting: Sitting | None = None
        self.heading.toggled.connect(self.count)

    def offer(self, sitting: Sitting | None) -> None:
        """None hides the tally."""
        self._sitting = sitting
        self.setVisible(sitting is not None)

    def count(self) -> None:
        sitting = self._sitting
        if sitting and self.heading.isChecked():
            entries, grades = list(sitting.entries.values()), sitting.study.grades
            grader = sitting.selection.grader
            self._errands.do(
                "tally", lambda: as_html(Tally(entries, grades), grader), self.text.say
            )


def as_html(tally: Tally, grader: str) -> str:
    if not tally.graders:
        return "Nothing is graded yet."
    parts = [_table("Automatic fits", tally.table()), *map(_agreement, tally.agreements)]
    if len(tally.graders) > 1:
        if not tally.agreements:
            parts.append("<div>No κ yet: no two have graded the same lines.</div>")
        parts.append(_table("By you alone", tally.table(grader)))
    parts.append(_table("Corrected fits", tally.table(corrected=True)))
    return f'<div style="font-size: 11px">{"".join(parts)}</div>'


def _table(title: str, table: Table) -> str:
    if not table.total:
        return ""
    rows = {f"<b>{title}: {table.total:,}</b>": "n (share, 95% interval)", **table.rows}
    cells = (f'<tr><td width="45%">{name}</td><td>{row}</td></tr>' for name, row in rows.items())
    return f'<table width="100%" cellspacing="0" style="margin: 3px 0">{"".join(cells)}</table>'


def _agreement(pair: Agreement) -> str:
    kappa = "undefined" if pair.kappa is None else f"{pair.kappa:.2f}"
    names = escape(f"{pair.first} and {pair.second}")
    return f"<div>{names}: κ {kappa}, alike on {pair.alike:,} of {pair.n:,}</div>"
