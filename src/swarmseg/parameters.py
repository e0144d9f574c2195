"""How a parameter is declared: once, with its default, bounds, unit and help.

Forms, command-line options, saved records and the reference page all derive from the models
built on this. Modules that declare parameters import nothing heavy, so that `--help` is quick.
"""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from swarmseg.errors import InputError

_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


class Parameters(BaseModel):
    """A frozen set of parameters. A field that is itself a `Parameters` is an expert group."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Build the set, or raise an `InputError` that names each bad value."""
        try:
            return cls(**values)
        except ValidationError as error:
            faults = [
                f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
                for fault in error.errors()
            ]
            raise InputError("; ".join(fault.removeprefix(": ") for fault in faults)) from None

    def changed(self, **values: Any) -> Self:
        """A checked copy with some values replaced."""
        return self.checked(**(dict(self) | values))


def parameter(default: Any, title: str, help: str, *, unit: str = "", **bounds: Any) -> Any:
    """Declare a field. `bounds` are pydantic's: `ge`, `gt`, `le` and `lt`."""
    return Field(default, title=title, description=help, json_schema_extra={"unit": unit}, **bounds)


def unit_of(field: FieldInfo) -> str:
    """The unit that a field was declared with, or an empty string."""
    extra = field.json_schema_extra
    return str(extra["unit"]) if isinstance(extra, dict) else ""


def bounds_of(field: FieldInfo) -> str:
    """For example `at least 5, at most 500`, or an empty string."""
    return ", ".join(
        f"{words} {getattr(bound, key):g}"
        for bound in field.metadata
        for key, words in _BOUNDS.items()
        if hasattr(bound, key)
    )


def check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError("the seed must not be negative")
