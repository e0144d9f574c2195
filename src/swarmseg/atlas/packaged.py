"""The measurements of the Allen Reference Atlas that ship with the package (see NOTICE)."""

from functools import cache
from pathlib import Path

from swarmseg.atlas.files import read_atlas
from swarmseg.atlas.plates import Atlas

PLANES = "sagittal", "coronal"


def packaged_path(plane: str) -> Path:
    return Path(__file__).with_name(f"allen_{plane}.json")


@cache
def load_atlas(plane: str = "sagittal") -> Atlas:
    return read_atlas(packaged_path(plane))
