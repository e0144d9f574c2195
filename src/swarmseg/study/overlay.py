"""A picture by which to judge a result: the whole image, then each hippocampus enlarged."""

import io
import math
from importlib.metadata import distribution

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from swarmseg.geometry import Array, Box, affine, transform
from swarmseg.images.section import Patch, Section
from swarmseg.sections.results import Fit, Localization, box_around
from swarmseg.sections.stain import read_stain
from swarmseg.study.colours import colour_of
from swarmseg.study.wording import fit_in_words

_WIDTH, _HEIGHT, _CAPTION_HEIGHT = 720, 540, 30
_BACKGROUND, _INK = "#202020", "#FFFFFF"
_SUPERSAMPLING = 2
# Pillow's own font has only ASCII, and matplotlib is slow to import.
_FONT_FILE = str(
    distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf")
)


def overlay_png(localization: Localization, section: Section) -> bytes:
    picture = io.BytesIO()
    draw_overlay(localization, section).save(picture, "PNG", compress_level=1)
    return picture.getvalue()


def draw_overlay(localization: Localization, section: Section) -> Image.Image:
    panels = [_whole_image(localization, section)]
    for number, fit in enumerate(localization.fits, 1):
        if fit.lines:
            panel, _ = _panel(localization, section, surroundings(fit))
            prefix = f"Section {number}: " if len(localization.fits) > 1 else ""
            _caption(panel, prefix + fit_in_words(fit))
            _legend(panel, localization.layers)
            panels.append(panel)

    columns = math.ceil(math.sqrt(len(panels)))
    width, height = panels[0].size
    size = columns * width, math.ceil(len(panels) / columns) * height
    sheet = Image.new("RGB", size, _BACKGROUND)
    for index, panel in enumerate(panels):
        sheet.paste(panel, (index % columns * width, index // columns * height))
    return sheet


def _whole_image(localization: Localization, section: Section) -> Image.Image:
    panel, to_panel = _panel(localization, section, section.box)
    if len(localization.fits) > 1:
        for number, fit in enumerate(localization.fits, 1):
            corner = np.maximum(transform(to_panel, fit.box.corners[0]), 2).tolist()
            label = str(number) if fit.lines else f"{number}: {fit_in_words(fit)}"
            ImageDraw.Draw(panel).text(
                corner, label, _INK, _font(), stroke_width=2, stroke_fill=_BACKGROUND
            )
    name = localization.source.name.encode(errors="replace").decode()
    _caption(panel, name if localization.lines else f"{fit_in_words(localization.best)} ({name})")
    return panel


def surroundings(fit: Fit) -> Box:
    """The lines and their surroundings, in the panel's proportions."""
    around = box_around(fit.lines)
    half = np.array([_WIDTH, _HEIGHT]) / 2
    half *= 1.35 * max(around.width / _WIDTH, around.height / _HEIGHT, 0.02)
    return Box.around(np.array([around.centre - half, around.centre + half]))


def _panel(localization: Localization, section: Section, box: Box) -> tuple[Image.Image, Array]:
    """A part of the image with the lines on it, and the map from the image's pixels to its own."""
    step = 2 * max(box.width / _WIDTH, box.height / _HEIGHT)
    if step > 5 and max(section.box) > 8 * _WIDTH:
        # A big JPEG is already decoded at 1/8 size. A softer picture saves decoding it again.
        step = max(step, 8)
    box = section.box if box.clipped(section.box).is_empty else box
    patch = read_as_fitted(localization, section, box, step)
    extent = np.array([patch.box.width, patch.box.height])
    size = np.maximum(np.rint(extent * min([_WIDTH, _HEIGHT] / extent)), 1).astype(int)
    corner = ([_WIDTH, _HEIGHT] - size) // 2
    picture = stretched(patch.pixels, display_limits(patch.pixels))
    picture = picture.resize(size.tolist(), Image.Resampling.BICUBIC)

    to_picture = affine(np.diag(size / extent), patch.box[:2])
    for layer in localization.layers:
        lines = [line.points for line in localization.lines if line.layer == layer]
        mask = _stroke([transform(to_picture, line) for line in lines], picture.size)
        picture.paste(colour_of(layer), mask=mask)
    panel = Image.new("RGB", (_WIDTH, _HEIGHT + _CAPTION_HEIGHT), _BACKGROUND)
    panel.paste(picture, tuple(corner.tolist()))
    return panel, affine(np.eye(2), target=corner) @ to_picture


def read_as_fitted(localization: Localization, section: Section, box: Box, step: float) -> Patch:
    """The colours of a photograph, or else the channel in which the layers were sought."""
    if section.is_rgb and localization.parameters.channel is None:
        return section.read(box, step)
    return read_stain(section, localization.parameters.channel, box, step)


def display_limits(pixels: Array) -> tuple[float, float]:
    low, high = np.percentile(pixels[::2, ::2], [0.2, 99.8])
    return float(low), float(high)


def stretched(pixels: Array, limits: tuple[float, float]) -> Image.Image:
    low, high = limits
    shares = np.clip((pixels - low) / ((high - low) or 1), 0, 1)
    return Image.fromarray((shares * 255).astype(np.uint8)).convert("RGB")


def _stroke(lines: list[Array], size: tuple[int, int]) -> Image.Image:
    """A smooth mask of the lines, thin enough for the cell layer to show on both sides."""
    mask = Image.new("L", (size[0] * _SUPERSAMPLING, size[1] * _SUPERSAMPLING))
    for line in lines:
        points = (line * _SUPERSAMPLING).ravel().tolist()
        ImageDraw.Draw(mask).line(points, fill=255, width=5, joint="curve")
    return mask.reduce(_SUPERSAMPLING)


def _caption(panel: Image.Image, text: str) -> None:
    ImageDraw.Draw(panel).text((10, _HEIGHT + 6), text, _INK, _font())


def _legend(panel: Image.Image, layers: tuple[str, ...]) -> None:
    left = _WIDTH
    for layer in reversed(layers):
        left -= max(36, round(_font().getlength(layer)) + 12)
        ImageDraw.Draw(panel).text((left, _HEIGHT + 6), layer, colour_of(layer), _font())


def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_FONT_FILE, 15)
