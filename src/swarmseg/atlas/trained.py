"""An atlas that a user has trained, and its file. See docs/templates.md.

Each matrix has a row (ρ, θ) for each point: µm, and degrees from x towards y.
"""

import json
import os
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from swarmseg.atlas.chains import to_points
from swarmseg.atomic import write_atomically
from swarmseg.errors import InputError
from swarmseg.geometry import Array, arc_lengths
from swarmseg.parameters import Parameters

FORMAT, FORMAT_VERSION = "swarmseg atlas", 1
MOST_CURVES = 6

_LONGEST_NAME = 40
_LENGTH_IN_WIDTHS = 3, 400


def checked_curve_name(name: str) -> str:
    name = " ".join(name.split())
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise InputError(f"a curve's name must have 1 to {_LONGEST_NAME} printable characters")
    return name


_Number = Annotated[float, Field(ge=-1e6, le=1e6)]
_Matrix = Annotated[tuple[tuple[_Number, _Number], ...], Field(min_length=3, max_length=40)]
_Ring = Annotated[tuple[tuple[_Number, _Number], ...], Field(min_length=4)]


def in_radians(matrix: _Matrix) -> Array:
    return np.array(matrix) * [1, np.pi / 180]


class TrainedCurve(Parameters):
    """The paper's template model of one band."""

    name: Annotated[str, AfterValidator(checked_curve_name)]
    part: Literal["dorsal", "ventral", "whole"] = "whole"
    model: _Matrix
    """M. Its first row is a position on the plate, and each later one a shift."""
    lower: _Matrix
    """L."""
    upper: _Matrix
    """U."""
    displacement: _Matrix
    """Δ."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if len({len(m) for m in (self.model, self.lower, self.upper, self.displacement)}) > 1:
            raise ValueError(f"M, L, U and Δ of {self.name} must have as many rows")
        rows = zip(self.lower, self.model, self.upper, self.displacement, strict=True)
        for point, (low, middle, high, outward) in enumerate(rows, 1):
            if not (low[0] <= middle[0] <= high[0] and low[1] <= middle[1] <= high[1]):
                raise ValueError(f"point {point} of {self.name}: M must lie between L and U")
            if low[0] < 0 or middle[0] <= 0 or outward[0] <= 0:
                raise ValueError(f"point {point} of {self.name}: each ρ must be above 0")
        return self

    @property
    def points(self) -> Array:
        """The (x, y) of M on the plate."""
        return to_points(in_radians(self.model))


class TrainedPlate(Parameters):
    """The structure at one level."""

    number: int = Field(ge=1, le=132)
    curves: tuple[TrainedCurve, ...] = Field(min_length=1, max_length=MOST_CURVES)
    outline: tuple[_Ring, ...] = ()
    """The tissue around it in a typical section, as closed lines of (x, y)."""
    tracings: int = Field(0, ge=0)
    """How many it was trained on."""

    @model_validator(mode="after")
    def _outline_has_an_area(self) -> Self:
        for ring in map(np.array, self.outline):
            x, y = ring.T
            if (ring[0] != ring[-1]).any() or abs(x[:-1] @ y[1:] - y[:-1] @ x[1:]) < 1:
                raise ValueError("each line of an outline must be closed, and enclose an area")
        return self


class TrainedAtlas(Parameters):
    """Two are equal if they fit alike and have the same name, wherever their files lie."""

    name: str = Field(min_length=1, max_length=200)
    plane: Literal["sagittal", "coronal"] | None = None
    """In a coronal section the structure is sought in both hemispheres."""
    width: float = Field(ge=1, le=5000)
    """Of its bands, in µm."""
    shade: Literal["denser", "paler", "either"] = "either"
    """Whether they hold more stain than their surroundings, or less."""
    plates: tuple[TrainedPlate, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _can_be_fitted(self) -> Self:
        if len({plate.number for plate in self.plates}) < len(self.plates):
            raise ValueError("two plates have the same number")
        least, most = _LENGTH_IN_WIDTHS
        for plate in self.plates:
            length = max(arc_lengths(curve.points)[-1] for curve in plate.curves)
            extent = np.ptp(np.concatenate([curve.points for curve in plate.curves]), axis=0).max()
            if length < least * self.width or max(length, extent) > most * self.width:
                raise ValueError(
                    f"a band must be {least} to {most} times as long as wide, but this one is "
                    f"{max(length, extent):.0f} by {self.width:g} µm: "
                    "check the pixel size and the width"
                )
        return self

    @property
    def layers(self) -> tuple[str, ...]:
        """The names of its curves."""
        return tuple(dict.fromkeys(c.name for plate in self.plates for c in plate.curves))

    def adjusted(
        self, plate: int, curve: int, matrix: str, point: int, axis: int, value: float
    ) -> Self:
        """A checked copy with one entry changed. Indices are from 0. M takes L or U along."""
        record = self.model_dump(mode="json")
        own = record["plates"][plate]["curves"][curve]
        own[matrix][point][axis] = value
        if matrix == "model":
            for bound, extreme in (("lower", min), ("upper", max)):
                own[bound][point][axis] = extreme(own[bound][point][axis], value)
        try:
            return self.checked(**record)
        except InputError as error:
            raise InputError(_first_fault(error).partition(": ")[2] or str(error)) from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file. It replaces an atlas, but no other kind of file."""
        path = Path(path).expanduser()
        if path.is_file() and path.stat().st_size and FORMAT.encode() not in _opening(path):
            raise InputError(f"{path} is not an atlas, so it is left as it is; choose another name")
        record = {"format": FORMAT, "format_version": FORMAT_VERSION} | self.model_dump()
        write_atomically(path, f"{json.dumps(record, ensure_ascii=False)}\n".encode())


def read_trained_atlas(path: str | os.PathLike[str]) -> TrainedAtlas:
    """Read an atlas file, or raise an `InputError` that says what is wrong with it."""
    path = Path(path).expanduser()
    try:
        record = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: not an atlas: bad JSON in line {error.lineno}") from None
    except ValueError:
        record = None
    if not isinstance(record, dict) or record.pop("format", None) != FORMAT:
        raise InputError(f"{path}: not an atlas. The Template dock and swarmseg train make one")
    if (version := record.pop("format_version", None)) != FORMAT_VERSION:
        raise InputError(f"{path}: its format_version is {version}, and not {FORMAT_VERSION}")
    try:
        return TrainedAtlas.checked(**record)
    except InputError as error:
        raise InputError(f"{path}: {_first_fault(error)}") from None


def _first_fault(error: InputError) -> str:
    """pydantic goes on to call each list too short that held the faulty item."""
    return str(error).split("; ")[0]


def _opening(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(200)
