"""What a user is told when an optional library is missing."""

from importlib.util import find_spec

from swarmseg.errors import InputError


def require(module: str, extra: str, purpose: str) -> None:
    """The project is on no registry, so the command must name its folder and not the project."""
    if find_spec(module) is None:
        raise InputError(
            f"{purpose} needs {module}; in your clone of napari-swarmseg, run: "
            f'pip install ".[{extra}]"'
        )
