"""The parameters of `measure`."""

from typing import Literal

from swarmseg.parameters import Parameters, parameter


class ScaleParameters(Parameters):
    """Keep these the same in all studies that are to be compared."""

    neuropil_gap: float = parameter(
        15.0, "Neuropil gap", "From a layer to its neuropil.", unit="µm", ge=0, le=60
    )
    neuropil_width: float = parameter(
        60.0, "Neuropil width", "Of the strip on each side.", unit="µm", ge=10, le=150
    )
    expressing_from: float = parameter(
        3.0,
        "Expressing from",
        "A pixel expresses from so many standard deviations above the neuropil's median.",
        ge=0,
        le=100,
    )
    texture_scale: float = parameter(
        8.0, "Texture scale", "The pixel size at which texture is judged.", unit="µm", ge=1, le=25
    )


class MeasureParameters(Parameters):
    """What to measure. The layers are outlined on the channel that they were fitted on."""

    pixel_size: float | None = parameter(
        None,
        "Pixel size",
        "For images that have none of their own. Without one, their sizes are in pixels only.",
        unit="µm",
        ge=0.01,
        le=200,
    )
    channels: tuple[str, ...] | None = parameter(
        None, "Channels", "Those to measure, by name or by number from 1. Left out, all of them."
    )
    signal: Literal["auto", "density", "intensity"] = parameter(
        "auto", "Signal", "Optical density, for bright field, or intensity, for fluorescence."
    )
    blades: bool = parameter(False, "Blades apart", "Give each blade of DG-sg rows of its own.")
    exclude_tears: bool = parameter(True, "Exclude tears", "Leave out where the slide shows.")
    scales: ScaleParameters = parameter(
        ScaleParameters(), "Scales", "The neuropil's strips, and the scales of the features."
    )
