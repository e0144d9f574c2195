"""The histogram with its fitted peaks, and the volumes."""

from typing import TYPE_CHECKING

import numpy as np
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QGridLayout, QLabel, QWidget

from napari_swarmseg.colours import TISSUE_INKS
from napari_swarmseg.plot import CurvePlot
from napari_swarmseg.tissues.layers import TITLES

if TYPE_CHECKING:
    from swarmseg.brain.results import TissueFractions

_PARTS = TITLES | {"lesion": "Lesion", "brain": "Brain"}


class Readings(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot = CurvePlot("intensity", "The histogram appears here", 140)
        self.plot.colours = TISSUE_INKS
        self.plot.setToolTip("The brain's intensities, and a Gaussian for each pure tissue.")
        self.unit = QLabel()
        self.volumes = {part: QLabel() for part in _PARTS}
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setVerticalSpacing(2)
        layout.addWidget(self.plot, 0, 0, 1, len(_PARTS) + 1)
        layout.addWidget(self.unit, 2, 0)
        for column, (part, title) in enumerate(_PARTS.items(), 1):
            self.volumes[part].setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            for line, label in enumerate((QLabel(title), self.volumes[part]), 1):
                layout.addWidget(label, line, column, Qt.AlignmentFlag.AlignRight)
        self.show_parts(None, False)

    def show_parts(self, parts: TissueFractions | None, is_in_mm: bool) -> None:
        ml = parts.volumes_ml if parts and is_in_mm else None
        self.unit.setText("voxels" if parts and not ml else "ml")
        for part, label in self.volumes.items():
            label.setText(
                f"{ml[part]:.1f}" if ml else f"{parts.voxels[part]:.0f}" if parts else "–"
            )
        curves = {}
        if parts:
            centres = parts.histogram.centres
            curves["Voxels"] = np.c_[centres, parts.histogram.counts]
            for tissue, peak in parts.histogram.peaks.items():
                is_near = abs(centres - peak.mean) < 4 * peak.deviation
                curves[TITLES[tissue]] = np.c_[centres, peak.curve(centres).round()][is_near]
        self.plot.show_curves(curves)
