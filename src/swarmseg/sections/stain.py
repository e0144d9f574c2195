"""Reduce a section's channels to the one grey image in which the cell layers are sought."""

import re

import numpy as np

from swarmseg.errors import InputError
from swarmseg.geometry import Box
from swarmseg.images.section import Patch, Section

_NUCLEAR_STAIN = re.compile(r"dapi|hoechst|nissl|neurotrace|neun|to-?pro|draq|sytox|nucle", re.I)


def read_stain(
    section: Section, channel: str | None, box: Box | None = None, step: float = 1.0
) -> Patch:
    """The mean of the chosen channels as float32 of shape (rows, columns), in the file's units.

    `box` and `step` are those of `Section.read`.
    """
    patch = section.read(box, step)
    grey = patch.pixels[..., stain_channels(section, channel)].mean(axis=-1, dtype=np.float32)
    return Patch(grey, patch.box)


def stain_channels(section: Section, channel: str | None) -> list[int]:
    """The channel given by name or by number from 1; else a nuclear stain; else all not empty."""
    names = [name.casefold() for name in section.channels]
    if channel is None:
        shown = [index for index in range(len(names)) if index not in section.empty_channels]
        return [index for index in shown if _NUCLEAR_STAIN.search(names[index])][:1] or shown
    for choices in (names, [str(number + 1) for number in range(len(names))]):
        if channel.strip().casefold() in choices:
            return [choices.index(channel.strip().casefold())]
    listed = ", ".join(f"{number} ({name})" for number, name in enumerate(section.channels, 1))
    raise InputError(f"there is no channel {channel!r}; the channels are {listed}")
