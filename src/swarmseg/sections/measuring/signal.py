"""What is measured: which channels, and whether as optical density or as intensity."""

from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from swarmseg.geometry import Array
from swarmseg.images.section import Section
from swarmseg.sections.measuring.parameters import MeasureParameters
from swarmseg.sections.stain import stain_channels

GREY = "grey"
"""The mean of red, green and blue."""

_LIGHT, _DARK = 0.55, 0.25
"""A median above or below these shares of white leaves no doubt about the kind of image."""
_DARKEST = 0.5 / 255
"""The share of white that black is taken for, since it has no finite density."""
_DEPTHS = 8, 10, 12, 14, 16


@dataclass(frozen=True)
class Signal:
    channels: dict[str, list[int]]
    """Each one's name, and the image's channels whose mean it is."""
    is_density: bool
    white: float
    """The highest value that the camera can give."""

    @classmethod
    def of(
        cls, section: Section, pixels: Array, layers_are_dark: bool, parameters: MeasureParameters
    ) -> Self:
        """`pixels` are those around the hippocampus: a slide's surround may be of any colour."""
        white = _white(section, float(pixels.max()))
        if parameters.signal != "auto":
            is_density = parameters.signal == "density"
        elif len(section.channels) > 1 and not section.is_rgb:
            is_density = False
        else:
            level = np.median(pixels) / white if section.dtype == np.uint8 else (_LIGHT + _DARK) / 2
            is_density = bool(level > (_DARK if layers_are_dark else _LIGHT))
        return cls(_chosen(section, parameters.channels), is_density, white)

    @property
    def unit(self) -> str:
        return "OD" if self.is_density else "intensity"

    @property
    def resolution(self) -> float:
        """A difference that means nothing, even in an image without noise."""
        return 0.005 if self.is_density else self.white * 2.0**-16

    def planes(self, pixels: Array) -> list[Array]:
        """The signal in each channel, of pixels whose last axis is the image's channels."""
        planes = [
            reduce(np.add, (pixels[..., index] for index in indices)) / len(indices)
            for indices in self.channels.values()
        ]
        if not self.is_density:
            return planes
        return [-np.log10(np.maximum(plane / self.white, _DARKEST)) for plane in planes]

    def saturated_shares(self, pixels: Array) -> list[float]:
        """For each channel, of (n, channels) pixels: those that more signal would not change."""
        is_clipped = pixels <= 0 if self.is_density else pixels == self.white
        return [
            np.count_nonzero(np.logical_or.reduce([is_clipped[:, index] for index in indices]))
            / max(1, len(pixels))
            for indices in self.channels.values()
        ]


def _white(section: Section, highest: float) -> float:
    """A 16-bit or float file may hold 12 bits, and does not say so."""
    if section.dtype.kind in "fb" and highest <= 1:
        return 1.0
    return next((2.0**depth - 1 for depth in _DEPTHS if highest < 2**depth), highest)


def _chosen(section: Section, names: tuple[str, ...] | None) -> dict[str, list[int]]:
    if names is None:
        numbers = map(str, range(1, len(section.channels) + 1))
        names = (GREY, *numbers) if section.is_rgb else tuple(numbers)
    chosen = {}
    for name in names:
        if section.is_rgb and name.strip().casefold() in (GREY, "gray"):
            chosen[GREY] = [0, 1, 2]
        else:
            (index,) = stain_channels(section, name)
            own = section.channels[index]
            chosen[own if section.channels.count(own) == 1 else f"{own} {index + 1}"] = [index]
    return chosen
