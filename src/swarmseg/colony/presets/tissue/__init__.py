"""One tissue in MRI: a band of intensities that follows the bias field."""

import numpy as np

from swarmseg.colony.evenness import purity, roughness_of
from swarmseg.colony.parameters import GrowParameters
from swarmseg.colony.presets.tissue.cells import Cells
from swarmseg.colony.presets.tissue.core import Core
from swarmseg.colony.presets.tissue.deposit import BandDeposit, denoised
from swarmseg.colony.presets.tissue.levels import Band, tissue_levels
from swarmseg.colony.site import Site
from swarmseg.colony.spreading import joined, widened
from swarmseg.colony.terrain import Terrain
from swarmseg.geometry import Array
from swarmseg.images.window import Voxel, Window, as_voxel

_FIRST_RADIUS, _WIDENING = 8, 10
"""In cells. The second survey takes in a whole head."""
_SHELL = 3
"""So many cells around a core hold the tissues next to it."""
_REACH = 6
"""How many cells from a core its thin parts may lie. Beyond them, ants would be leaking."""
_MIXED = 1.4
"""Cells that hold thin parts lie within this share of the way to the next tissue."""
_SLICES = 10
_DOUBT = 0.65
"""A click counts as in the main tissue up to this share of the way to the next."""
_BLUR_PER_NOISE, _MOST_BLUR = 0.6, 0.25
_BARREN = 0.4
_NOISE_RADIUS = 12


def survey(site: Site, parameters: GrowParameters) -> Terrain:
    """Survey ever farther, until the tissue ends within sight."""
    radius = _FIRST_RADIUS
    while True:
        cells = Cells.around(site, radius)
        terrain = _terrain(site, cells, parameters.rule)
        if cells.window == site.volume.frame or not _leads_out(terrain, cells.window, site):
            break
        radius *= _WIDENING
    if np.ptp(cells.means) == 0:
        site.contrast_range()
    return terrain


def _terrain(site: Site, cells: Cells, rule: str) -> Terrain:
    core, home = Core.of(cells), cells.at(site.anthill)
    levels = _levels(site, cells, core)
    noise = site.noise(site.around(_NOISE_RADIUS))
    main = Band.nearest(core.level, levels)
    blur = _blur(site, min(_BLUR_PER_NOISE * noise / main.gap, _MOST_BLUR))
    clicked = (denoised(site, site.around(0), blur).item() - cells.black) / core.field[home]
    band = _clicked_band(clicked, main, levels).under(rule)

    habitat = _habitat(cells, core, home, main, band)
    extent = cells.voxels(Window.of(habitat))
    deposit = BandDeposit(site, cells, habitat / core.field, band, blur)
    nest = site.around(1)
    best = np.unravel_index(deposit(nest).argmax(), nest.shape)
    return Terrain(
        deposit,
        band.in_words(core.field[home], cells.black),
        as_voxel(np.add(nest.start, best)),
        first=extent if band.level == main.level else None,
        extent=extent,
        barren=_BARREN,
        visits=1,
        keeps_islands=True,
    )


def _habitat(cells: Cells, core: Core, home: Voxel, main: Band, band: Band) -> Array:
    """The cells near a core, on this side of any gap such as that between brain and scalp."""
    corrected = cells.means / core.field
    is_like = band.holds(corrected)
    # Grey matter is too thin for a core of its own, but lines that of the white.
    if np.isclose(band.level, main).any():
        habitat = widened(core.mask, _REACH, within=is_like | main.holds(corrected, _MIXED))
        if (habitat := widened(habitat, 1))[home]:
            return habitat
    else:
        habitat = np.zeros_like(is_like)
    is_like[Window.around(home).grown(1).clipped(cells.frame).slices] = True
    return habitat | widened(joined(is_like, np.array([home])), _SHELL)


def _clicked_band(clicked: float, main: Band, levels: Array) -> Band:
    # Thin parts of the main tissue are mixed with what lines them, and so look more like that.
    if main.holds(clicked, _DOUBT):
        return main
    band = Band.nearest(clicked, levels)
    return band if band.holds(clicked) else Band.nearest(clicked, np.union1d(levels, [clicked]))


def _levels(site: Site, cells: Cells, core: Core) -> Array:
    """From a few slices at full resolution, since the cortex is too thin to fill a cell."""
    home = Window.around(cells.at(site.anthill))
    # Right beside the core lie its own thin parts, and mixtures with it.
    shell = widened(core.mask, _SHELL) & ~widened(core.mask, 1)
    shell[home.grown(_SHELL).clipped(cells.frame).slices] = True
    box = cells.voxels(Window.of(shell))
    gains, blur = shell / core.field, _blur(site, _MOST_BLUR)
    values, roughness = [], []
    for z in {site.anthill[0], *np.linspace(box.start[0], box.stop[0], _SLICES, False, dtype=int)}:
        window = Window.between((z, *box.start[1:]), (z + 1, *box.stop[1:]))
        smooth, gain = denoised(site, window, blur), cells.spread(gains, window)
        values.append(((smooth - cells.black) * gain)[gain > 0])
        roughness.append(roughness_of(smooth)[gain > 0])
    rough = np.concatenate(roughness)
    return tissue_levels(np.concatenate(values), purity(rough, rough), core.level)


def _blur(site: Site, strength: float) -> Array:
    """For each axis, the weight of either neighbour. Thick slices are hardly mixed."""
    sides = site.volume.voxel_sides
    return strength * np.minimum(sides[1:].min() / sides, 1) ** 2


def _leads_out(terrain: Terrain, surveyed: Window, site: Site) -> bool:
    """Whether ants could reach a side of the surveyed window beyond which the image goes on."""
    is_open = widened(terrain.deposit(surveyed) >= terrain.barren / 2, 1)
    start = np.subtract([terrain.anthill], surveyed.start)
    is_open[tuple(start.T)] = True
    reached = Window.of(joined(is_open, start)).shifted(surveyed.start)
    beyond = reached.grown(1).clipped(site.volume.frame)
    return beyond.clipped(surveyed) != beyond
