"""The parameters of `train_atlas`."""

from typing import Literal

from swarmseg.parameters import Parameters, parameter


class TrainParameters(Parameters):
    width: float = parameter(
        80.0,
        "Band width",
        "How thick the structure is. It sets Δ, and the scale at which images are searched.",
        unit="µm",
        ge=1,
        le=5000,
    )
    points: int = parameter(
        12,
        "Points",
        "How many points each curve's template has. A winding one needs more.",
        ge=3,
        le=40,
    )
    shade: Literal["auto", "denser", "paler", "either"] = parameter(
        "auto",
        "Band is",
        "Whether the structure holds more stain than its surroundings, or less. "
        "With auto, the traced images tell, if they are at hand and agree.",
    )
    plane: Literal["auto", "sagittal", "coronal"] = parameter(
        "auto",
        "Plane",
        "A coronal structure is sought in both hemispheres. "
        "With auto, that is so if it was traced in both.",
    )
    pixel_size: float | None = parameter(
        None,
        "Pixel size",
        "For tracings that do not tell theirs. One tracing with a known size is enough.",
        unit="µm",
        ge=0.01,
        le=200,
    )
