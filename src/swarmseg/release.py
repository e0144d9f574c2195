"""The version that results and reports carry."""

from functools import cache
from importlib.metadata import version


@cache
def package_version() -> str:
    return version("napari-swarmseg")
