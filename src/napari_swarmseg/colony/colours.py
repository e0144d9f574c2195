"""Colours for overlays on a grey scan.

To people who confuse red and green, both green and pink look grey, and vanish into the scan. These
differ along blue and yellow, and in lightness.
"""

from napari.utils.colormaps import CyclicLabelColormap

BLUE, VERMILION, YELLOW, SKY, ORANGE = "#1F5FFF", "#D54A00", "#F0E442", "#7FD4FF", "#E69F00"


def label_colours(*colours: str) -> CyclicLabelColormap:
    """For labels 1, 2, 3 and so on. Each layer needs a colormap of its own.

    A `DirectLabelColormap` would freeze the window for seconds, while napari compiles for it.
    """
    cycle = colours or (BLUE, VERMILION, YELLOW, SKY, ORANGE)
    return CyclicLabelColormap(colors=["transparent", *cycle])
