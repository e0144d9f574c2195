"""One section's table, and the tools that change it."""

import math
from typing import TYPE_CHECKING

from qtpy.QtWidgets import QPushButton, QWidget

from napari_swarmseg.colours import swatch
from napari_swarmseg.controls import Message, button, row, stack
from napari_swarmseg.dock import Dock
from napari_swarmseg.measure import work
from napari_swarmseg.measure.bench import Bench
from napari_swarmseg.measure.tool import EditTool
from napari_swarmseg.measure.widgets import Table
from swarmseg.study.colours import SUBFIELD_COLOURS

if TYPE_CHECKING:
    from swarmseg.sections.measuring.results import Reading

_FROM_ATLAS = "The borders between fields come from the atlas, not from the image. Drag their dots."
_MOVED = "You have moved borders. The others come from the atlas, not from the image."
_BRUSHES = {
    "paint": "Drag over a fold or a bubble to leave it out. Zoom in for a finer brush.",
    "restore": "Drag over what you painted out, to count it again.",
}
_WORTH_A_NOTE = 0.005


class SectionPanel(QWidget):
    def __init__(self, dock: Dock, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self.tool = EditTool(dock, bench.scene)
        self.tool.painted.connect(lambda stroke: bench.edit(work.paint, stroke))
        self.tool.border_moved.connect(lambda *moved: bench.edit(work.move_borders, *moved))
        self.table = Table("The cell layers. measurements.csv has every column, and the neuropil.")
        self.hint = Message(_FROM_ATLAS)
        self.paint = button("Paint out", _BRUSHES["paint"], lambda: self._take(self.paint))
        self.restore = button("Restore", _BRUSHES["restore"], lambda: self._take(self.restore))
        self.reset = button(
            "Atlas borders",
            "Put this section's borders back where the atlas has them.",
            lambda: bench.edit(work.reset_borders),
        )
        for brush in (self.paint, self.restore):
            brush.setCheckable(True)
        tools = row(self.paint, self.restore, self.reset)
        stack(self, self.table, tools, self.hint, stretched=self.table, spacing=3, top=4)

    def refresh(self, channel: str | None) -> None:
        look, is_outdated = self._bench.look, self._bench.is_outdated
        for brush in (self.paint, self.restore):
            brush.setEnabled(look is not None)
        self.reset.setEnabled(bool(look and look.edits.borders))
        self.table.setEnabled(not is_outdated)
        self._show_hint()
        if is_outdated:
            return
        self.tool.offer(look.measurement.bands if look and self._bench.scene.view else ())
        if look is None:
            self.table.show_rows({}, [])
            return
        measurement = look.measurement
        unit = "µm" if measurement.pixel_size else "px"
        readings = [r for r in measurement.readings if (r.region, r.channel) == ("layer", channel)]
        columns = {
            "Field": "The subfield.",
            "Signal": f"Its mean {measurement.signal_unit}, less that of the neuropil beside it.",
            "Expr.": "The share of it that expresses.",
            unit: f"Its thickness in {unit}.",
            "Notes": "What to know before trusting the row. Unstained stretches have the atlas's "
            "width.",
        }
        self.table.show_rows(columns, map(_cells, readings))
        for index, reading in enumerate(readings):
            if item := self.table.topLevelItem(index):
                item.setIcon(0, swatch(SUBFIELD_COLOURS[reading.subfield]))
                item.setToolTip(len(columns) - 1, item.text(len(columns) - 1))  # If it is cut off.

    def drop_brush(self) -> None:
        self.paint.setChecked(False)
        self._take(self.paint)

    def _take(self, pressed: QPushButton) -> None:
        (self.restore if pressed is self.paint else self.paint).setChecked(False)
        self.tool.brush = None
        if pressed.isChecked():
            self.tool.brush = "paint" if pressed is self.paint else "restore"
        self._show_hint()

    def _show_hint(self) -> None:
        look, brush = self._bench.look, self.tool.brush
        borders = _MOVED if look and look.edits.borders else _FROM_ATLAS
        self.hint.say(_BRUSHES[brush] if brush else borders)


def _cells(reading: Reading) -> list[str]:
    sizes, expression = reading.sizes, reading.expression
    part = "ventral" if reading.part == "ventral" else None
    shares = {
        "excluded": sizes.excluded_share,
        "saturated": expression.saturated_share,
        "unstained": sizes.atlas_width_share,
    }
    notes = [f"{share:.0%} {what}" for what, share in shares.items() if share > _WORTH_A_NOTE]
    decimals = 0 if expression.mean >= 100 else 1 if expression.mean >= 5 else 3
    return [
        " ".join(filter(None, (reading.subfield, (reading.blade or "")[:5], reading.side, part))),
        _number(expression.mean_above_neuropil, f".{decimals}f"),
        _number(expression.expressing_share, ".0%"),
        _number(sizes.thickness_um or sizes.thickness_px, ".1f"),
        "\n".join(["cut by frame"] * sizes.cut_by_frame + notes),
    ]


def _number(value: float, style: str) -> str:
    return "–" if math.isnan(value) else format(value, style)
