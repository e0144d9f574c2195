"""The parameters of `locate`."""

from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from swarmseg.parameters import Parameters, parameter
from swarmseg.sections.default.parameters import FitParameters
from swarmseg.sections.published.parameters import PublishedParameters


class LocateParameters(Parameters):
    """What can be said about a section. Whatever is left out is found from the image."""

    method: Literal["default", "published"] = parameter(
        "default", "Method", "The default method, or that of Ugolotti et al. 2011."
    )
    plane: Literal["auto", "sagittal", "coronal"] = parameter(
        "auto", "Plane", "The plane of section. Given one, a section of the other is not fitted."
    )
    pixel_size: float | None = parameter(
        None,
        "Pixel size",
        "The side of a pixel. Left out, it is read from the file or estimated.",
        unit="µm",
        ge=0.01,
        le=200,
    )
    channel: str | None = parameter(
        None,
        "Channel",
        "The channel that shows the cell layers, by name or by number from 1. "
        "Left out, a nuclear stain is taken if one is named, or else all channels together.",
    )
    polarity: Literal["auto", "dark", "bright"] = parameter(
        "auto", "Layers are", "Whether the cell layers are darker or brighter than the neuropil."
    )
    plate: int | None = parameter(
        None,
        "Plate",
        "The atlas plate to fit: sagittal 1 to 21, or coronal 64 to 91. Left out, all compete.",
        ge=1,
        le=132,
    )
    region: tuple[float, float, float, float] | None = parameter(
        None,
        "Region",
        "A rectangle around the hippocampus: left, top, right, bottom.",
        unit="px",
    )
    atlas: Path | None = parameter(
        None,
        "Atlas",
        "A file of your own templates, from the Template dock or swarmseg train. "
        "Left out, the hippocampus of the Allen atlas is fitted.",
    )
    fit: FitParameters = parameter(
        FitParameters(), "Default method", "Expert parameters of the default method."
    )
    published: PublishedParameters = parameter(
        PublishedParameters(), "Published method", "Expert parameters of the published method."
    )

    @model_validator(mode="after")
    def _region_has_an_area(self) -> Self:
        if self.region and not (
            self.region[0] < self.region[2] and self.region[1] < self.region[3]
        ):
            raise ValueError("region: left must be less than right, and top less than bottom")
        return self
