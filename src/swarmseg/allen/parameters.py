"""The parameters of a download."""

import re
from typing import Literal

from pydantic import field_validator

from swarmseg.parameters import Parameters, parameter


class AllenParameters(Parameters):
    plane: Literal["sagittal", "coronal"] = parameter("sagittal", "Plane", "The plane of section.")
    downsample: int = parameter(
        2,
        "Downsample",
        "How often both sides are halved. 0 gives about 1 µm a pixel, and 2 about 4 µm.",
        ge=0,
        le=6,
    )
    retries: int = parameter(5, "Retries", "How often a failed request is repeated.", ge=0, le=10)
    pause: float = parameter(
        1.0,
        "Pause",
        "The wait before the first retry. It doubles each time.",
        unit="s",
        ge=0,
        le=60,
    )
    server: str = parameter(
        "https://api.brain-map.org/api/v2", "Server", "The address of the API, or of a mirror."
    )

    @field_validator("server")
    @classmethod
    def _is_an_address(cls, server: str) -> str:
        if not re.match(r"https?://[^/]", server):
            raise ValueError("it must begin with https:// or http://")
        return server.rstrip("/")
