"""The colours of overlays and plots, and their legends.

Those that appear together stay apart with deuteranopia and protanopia, also from SP and SG.
"""

import html
from collections.abc import Iterable

from napari.utils.colormaps import CyclicLabelColormap
from qtpy.QtCore import QSize, Qt
from qtpy.QtGui import QColor, QIcon, QPainter, QPixmap

from swarmseg.study.colours import colour_of

TEAL, VIOLET = "#22aa88", "#9922ee"
"""Visible in bright field and in fluorescence, where a red would vanish with protanopia."""
TEAR, PAINTED_OUT = "#335544", "#f888ff"
"""Beside the subfields' colours."""
SERIES = "#2f8fef", "#e8790f", "#66bb99", "#bb2211", "#447766", "#006688"
"""Visible on the dark theme and on the light one."""
BLUE, VERMILION, YELLOW, SKY, ORANGE = "#1F5FFF", "#D54A00", "#F0E442", "#7FD4FF", "#E69F00"
"""For a grey scan, into which green and pink would vanish for those who confuse red and green."""
TISSUE_INKS = {"Voxels": "#8a8f98", "CSF": "#3d7bff", "GM": "#e0560b", "WM": "#a39200"}
"""The hues of the tissues' layers, in shades that are legible on both themes."""
SWATCH = QSize(9, 9)


def label_colours(*colours: str) -> CyclicLabelColormap:
    """For labels 1, 2, 3 and so on. Each layer needs a colormap of its own.

    A `DirectLabelColormap` would freeze the window for seconds, while napari compiles for it.
    """
    cycle = colours or (BLUE, VERMILION, YELLOW, SKY, ORANGE)
    return CyclicLabelColormap(colors=["transparent", *cycle])


def swatch(colour: str, *, dashed: bool = False) -> QIcon:
    square = QPixmap(SWATCH)
    square.fill(Qt.GlobalColor.transparent if dashed else QColor(colour))
    if dashed:
        with QPainter(square) as painter:
            for left in (0, 6):
                painter.fillRect(left, 3, 3, 3, QColor(colour))
    return QIcon(square)


def legend_of(layers: Iterable[str]) -> str:
    """Markup. The names keep the theme's ink, since orange text is faint on the light one."""
    return " ".join(
        f'<span style="color: {colour_of(name)}">■</span>&nbsp;{html.escape(name[:12])}'
        for name in layers
    )
