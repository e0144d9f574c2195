"""A layer for each tissue's pheromone and for its fraction."""

from functools import partial
from typing import Any

import numpy as np
from napari.layers import Image
from napari.utils.colormaps import Colormap

from napari_swarmseg.colours import BLUE, VERMILION, YELLOW
from swarmseg.colony.terrain import CEILING

TITLES = {"csf": "CSF", "gm": "GM", "wm": "WM"}
COLOURS = {"csf": BLUE, "gm": VERMILION, "wm": YELLOW}
PHEROMONES = {tissue: f"{title} pheromone" for tissue, title in TITLES.items()}


def _kind(tissue: str, top: float) -> tuple[Any, Any]:
    colour = COLOURS[tissue]
    return partial(
        Image,
        rgb=False,
        colormap=Colormap([f"{colour}00", f"{colour}ff"], name=TITLES[tissue]),
        contrast_limits=(0, top),
        opacity=0.6,
        blending="translucent_no_depth",
    ), np.float32


KINDS = {
    **{role: _kind(tissue, CEILING) for tissue, role in PHEROMONES.items()},
    **{role: _kind(tissue, 1) for tissue, role in TITLES.items()},
}
