"""The picture of a tree: a dendrogram beside a heat map of the patterns."""

import io
import warnings

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from swarmseg.study.clusters.patterns import KINDS, SUBFIELDS
from swarmseg.study.clusters.tree import Tree

_MOST_NAMES = 250
_LONGEST_NAME = 48
_ROW_INCHES = 0.17


def heat_map_png(tree: Tree) -> bytes:
    count = len(tree.genes)
    size = 8.5, 1.9 + _ROW_INCHES * min(count, _MOST_NAMES)
    figure = Figure(size, dpi=100, layout="constrained")
    branches, cells = figure.subplots(1, 2, width_ratios=(1, 2))
    _draw_dendrogram(branches, tree)
    picture = cells.imshow(
        tree.patterns[tree.order],
        colormaps["viridis"].with_extremes(bad="0.8"),
        vmin=0,
        vmax=1,
        aspect="auto",
        interpolation="nearest",
    )
    _label(cells, tree)
    key = figure.colorbar(picture, location="bottom", aspect=40, pad=0.02, extend="both")
    key.set_label("Grey: not measured", size=8)
    for axes in figure.axes:
        axes.tick_params(labelsize=8)
    file = io.BytesIO()
    with warnings.catch_warnings():
        # A letter that the font lacks shows as a box, and the tables have the name in full.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(file, format="png")
    return file.getvalue()


def _draw_dendrogram(axes: Axes, tree: Tree) -> None:
    """SciPy's own recurses, and so fails on the deep trees of large studies."""
    nodes = [(0.0, float(row)) for row in np.argsort(tree.order)]
    forks = []
    for first, second, distance, _ in tree.linkage:
        one, other = nodes[int(first)], nodes[int(second)]
        forks.append([one, (distance, one[1]), (distance, other[1]), other])
        nodes.append((distance, (one[1] + other[1]) / 2))
    axes.add_collection(LineCollection(forks, colors="0.2", linewidths=0.9))
    axes.set(xlim=(1.05 * nodes[-1][0] or 1, 0), ylim=(len(tree.genes) - 0.5, -0.5), yticks=[])
    axes.set_xlabel("Distance", size=8)
    axes.spines[["left", "top", "right"]].set_visible(False)


def _label(axes: Axes, tree: Tree) -> None:
    width = len(SUBFIELDS)
    axes.set_xticks(range(width * len(KINDS)), SUBFIELDS * len(KINDS), rotation=90)
    kinds = axes.secondary_xaxis("top")
    kinds.set_xticks((np.arange(len(KINDS)) + 0.5) * width - 0.5, list(KINDS))
    kinds.tick_params(length=0, labelsize=8)
    for column in range(width, width * len(KINDS), width):
        axes.axvline(column - 0.5, color="white", linewidth=2)
    axes.yaxis.tick_right()
    axes.set_yticks([])
    if len(tree.genes) <= _MOST_NAMES:
        names = [f"{tree.clusters[at]}  {_shortened(tree.genes[at].name)}" for at in tree.order]
        axes.set_yticks(range(len(names)), names, parse_math=False, usetex=False)
        for row in np.flatnonzero(np.diff(tree.clusters[tree.order])):
            axes.axhline(row + 0.5, color="white", linewidth=2)


def _shortened(name: str) -> str:
    name, half = " ".join(name.split()), _LONGEST_NAME // 2
    name = "".join(letter if letter.isprintable() else "?" for letter in name)
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[-half:]}"
