"""A simulated section whose cell layers are known exactly."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import ndimage

from swarmseg.atlas.packaged import load_atlas
from swarmseg.atlas.plates import Plate
from swarmseg.geometry import Array, Box, affine, resample_every, rotation, transform
from swarmseg.images.section import Section
from swarmseg.sections.results import CentreLine

type Stain = Literal["ish", "nissl", "fluorescence"]

_MARGIN_UM = 600.0
_WARP_UM = 70.0
_WARP_WAVELENGTH_UM = 4500.0
_ANATOMY_GRID_UM = 40.0
_CELL_RADIUS_UM = 6.0
_LAYER_DENSITY = {"SP": 1.1, "SG": 1.5}
# The cortex's density of cells by depth in µm: a bare layer 1, dense layers, then white matter.
_CORTEX = {0: 0.05, 110: 0.05, 170: 0.45, 450: 0.34, 600: 0.22, 800: 0.32, 950: 0.1, 1100: 0.2}
# The colours of the slide, of tissue without cells, and of packed cells.
_COLOURS = {
    "ish": ((247, 246, 247), (226, 220, 226), (52, 36, 92)),
    "nissl": ((242, 241, 238), (208, 200, 226), (48, 30, 132)),
    "fluorescence": ((5,), (26,), (250,)),
}


@dataclass(frozen=True, eq=False)
class SimulatedSection:
    """An image and the truth about it, in its pixels."""

    section: Section
    lines: tuple[CentreLine, ...]
    half_widths: tuple[Array, ...]
    """For each line, the layer's half width at each of its points."""
    silhouette: Array
    """Which pixels are tissue."""
    to_section: Array
    """The affine map from the plate's µm, which leaves out the warp."""


def simulate_section(
    plate: int = 10,
    seed: int = 0,
    *,
    plane: str = "sagittal",
    pixel_size: float = 10.0,
    stain: Stain = "ish",
    angle: float = 0.0,
    mirrored: bool = False,
) -> SimulatedSection:
    """Warp an atlas plate and stain it.

    `pixel_size` is in µm and `angle` in radians, clockwise. The image has 8 bits: one channel for
    fluorescence, else red, green and blue.
    """
    rng = np.random.default_rng(seed)
    atlas = load_atlas(plane)
    warped = _warped((atlas.doubled if atlas.has_hemispheres else atlas).plate(plate), rng)
    linear = rotation(angle, mirrored=mirrored) / pixel_size
    frame = Box.around(np.concatenate(warped.outline) @ linear.T).grown(_MARGIN_UM / pixel_size)
    to_section = affine(linear, target=(-frame.left, -frame.top))
    shape = round(frame.height), round(frame.width)

    lines = tuple(
        CentreLine(curve.layer, transform(to_section, curve.points), curve.part)
        for curve in warped.curves
    )
    half_widths = tuple(curve.half_widths / pixel_size for curve in warped.curves)
    silhouette = warped.silhouette(to_section, shape)
    density = _background_density(warped, to_section, shape, pixel_size, rng)
    for line, widths in zip(lines, half_widths, strict=True):
        _paint_band(density, line.points, widths, _LAYER_DENSITY[line.layer])
    pixels = _photograph(density, silhouette, stain, pixel_size, rng)
    section = Section(pixels, pixel_size=pixel_size, name=f"Simulated section (plate {plate})")
    return SimulatedSection(section, lines, half_widths, silhouette, to_section)


def _warped(plate: Plate, rng: np.random.Generator) -> Plate:
    """The plate displaced by a few long waves."""
    waves = 6
    frequencies = rng.normal(0, 2 * np.pi / _WARP_WAVELENGTH_UM / np.sqrt(2), (2, waves))
    phases = rng.uniform(0, 2 * np.pi, waves)
    amplitudes = rng.normal(0, _WARP_UM / np.sqrt(waves), (waves, 2))

    def warp(points: Array) -> Array:
        return points + np.sin(points @ frequencies + phases) @ amplitudes

    curves = tuple(replace(c, points=warp(c.points)) for c in plate.curves)
    return Plate(plate.number, tuple(map(warp, plate.outline)), curves)


def _background_density(
    plate: Plate,
    to_section: Array,
    shape: tuple[int, int],
    pixel_size: float,
    rng: np.random.Generator,
) -> Array:
    """The density of cells outside the layers: a cortex, patchy nuclei and bare neuropil."""
    grid = _ANATOMY_GRID_UM
    coarse = tuple(max(2, round(side * pixel_size / grid)) for side in shape)
    to_grid = affine(np.diag(np.divide(coarse, shape)[::-1])) @ to_section
    depth = grid * ndimage.distance_transform_edt(plate.silhouette(to_grid, (coarse[0], coarse[1])))
    centres = np.moveaxis(np.indices(coarse)[::-1], 0, -1) + 0.5
    height = (
        plate.box.bottom - transform(np.linalg.inv(to_grid), centres)[..., 1]
    ) / plate.box.height
    cortical = np.interp(height, [0.35, 0.55], [0, 1])
    patches = ndimage.gaussian_filter(rng.normal(size=coarse), 250 / grid)
    density = cortical * np.interp(depth, list(_CORTEX), list(_CORTEX.values()))
    density += (1 - cortical) * 0.2
    density *= np.exp(0.2 * patches / patches.std())
    neuropil = np.zeros(coarse)
    for curve in plate.curves:
        reach = np.full(len(curve.points), 220 / grid)
        _paint_band(neuropil, transform(to_grid, curve.points), reach, 1.0)
    density *= 1 - 0.75 * ndimage.gaussian_filter(neuropil, 60 / grid)
    zoom = np.divide(shape, coarse)
    return ndimage.zoom(density, zoom, np.float32, order=1, mode="nearest", grid_mode=True)


def _paint_band(image: Array, points: Array, half_widths: Array, level: float) -> None:
    """Raise the image to `level` along a line, with smooth edges."""
    step = max(0.5, half_widths.mean() / 4)
    for x, y, radius in resample_every(np.column_stack([points, half_widths]), step):
        left, top = (max(0, int(centre - radius - 1)) for centre in (x, y))
        window = image[top : int(y + radius + 2), left : int(x + radius + 2)]
        rows, columns = np.ogrid[: window.shape[0], : window.shape[1]]
        distance = np.hypot(columns + left + 0.5 - x, rows + top + 0.5 - y)
        np.maximum(window, level * np.clip(radius + 0.5 - distance, 0, 1), out=window)


def _photograph(
    density: Array, silhouette: Array, stain: Stain, pixel_size: float, rng: np.random.Generator
) -> Array:
    cells_per_pixel = pixel_size**2 / (np.pi * _CELL_RADIUS_UM**2)
    cells = (rng.poisson(density * cells_per_pixel) / cells_per_pixel).astype(np.float32)
    stained = 1 - np.exp(-1.3 * ndimage.gaussian_filter(cells, _CELL_RADIUS_UM / pixel_size))
    slide, bare, packed = np.array(_COLOURS[stain], np.float32)
    pixels = np.where(silhouette[..., None], bare + stained[..., None] * (packed - bare), slide)
    pixels += 1.5 * rng.standard_normal((*density.shape, 1), np.float32)
    return pixels.round().clip(0, 255).astype(np.uint8)
